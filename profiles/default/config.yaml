# Snakemake reads this profile by itself.

# Code is tracked by the digest in each rule's `params.code`. Snakemake's own `code` trigger goes
# by file times, and would rerun everything after a reinstall or a checkout.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
scheduler: greedy

# Snakemake believes `--cores 8` on any machine. More computing jobs than processors would gain
# nothing and hold their memory all at once, so each takes one of the real `processors`.
__use_yte__: true
__definitions__: [import os]
resources:
  processors: ?os.cpu_count() or 1
set-resource-scopes:
  processors: local
