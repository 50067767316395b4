# snakemake --profile profiles/slurm (docs/cluster.md). Add your account and partition here, or
# pass --default-resources slurm_account=NAME slurm_partition=NAME.

executor: slurm
jobs: 50
software-deployment-method: conda
# Each attempt multiplies a job's memory and time.
retries: 2
# Network file systems show new files late.
latency-wait: 60

# A --config on the command line replaces this one, so repeat the switch there.
config: ["transfer={enabled: true}"]

set-resources:
  baseline_cnn: {gpu: 1}
  baseline_logistic: {gpu: 1}
  baseline_logistic_capped: {gpu: 1}
  transfer_train: {gpu: 1}
