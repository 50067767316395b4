"""What the Snakefile needs: config, code digests and the launcher."""
