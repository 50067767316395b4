"""The `pivots` command."""
