# Snakemake reads this profile by itself.

# Code is tracked by the digest in each rule's `params.code`. Snakemake's own `code` trigger goes
# by file times, and would rerun everything after a reinstall or a checkout.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
scheduler: greedy
