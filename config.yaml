# Settings of the workflow. Change them here, in a config.yaml of your own folder (only the keys
# that differ), or for one run: snakemake --cores 8 --config device=cuda include=yelp,caption

# The folder that a run writes to.
results: results
# Seeds every split, sample, tie and model. `datasets.<name>.seed` overrides it.
seed: 0
# Where torch runs. auto takes a GPU if there is one; cuda without one is an error.
device: auto
# With --sdm conda: build the torch environments for CUDA.
conda_cuda: false
# The datasets to run, such as [yelp, caption]. Empty means all of those below.
include: []

datasets:
  yelp: {}
  amazon: {}
  caption: {}
  gender: {}
  paper: {}
  politics: {}
  # The released code down-samples these two.
  reddit: {pivots: {released: {balance: down}}}
  twitter: {pivots: {released: {balance: down}}}
  shakespeare: {}

pivots:
  # The grid of thresholds. The pair with the best dev accuracy is used.
  p0: [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]
  f0: [1, 3, 5, 10, 20, 50, 100]
  # Changes to single settings of each protocol (docs/method.md), such as {balance: weight}.
  paper: {}
  released: {}

baselines:
  # converged: all the training data, stopped on dev. authors: 80,000 sentences for five epochs.
  recipe: converged
  # Changes to the recipe, such as {epochs: 3, learning_rate: 0.01}. See docs/baselines.md.
  logistic: {}
  cnn: {}
