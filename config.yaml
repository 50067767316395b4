# Settings of the workflow. Change them here, in a config.yaml of your own folder (only the keys
# that differ), or for one run: snakemake --cores 8 --config device=cuda include=yelp,caption

# The folder that a run writes to.
results: results
# Seeds the intervals, the models, and the paper's samples and ties. `datasets.<name>.seed` overrides it.
seed: 0
# Where torch runs. auto takes a GPU if one works; cuda without one is an error. mps is Apple's.
device: auto
# With --sdm conda: build the torch environments for CUDA. `device: cuda` implies it.
conda_cuda: false
# On Slurm: the partitions of jobs without and with a GPU. null is the cluster's default.
slurm: {cpu_partition: null, gpu_partition: null}
# The datasets to run, such as [yelp, caption]. Empty means all of those below.
include: []

# Where data comes from (docs/datasets.md). PIVOT_MIRROR, PIVOT_OFFLINE, PIVOT_CACHE override.
mirror: null  # a folder or URL that is tried before the network
offline: false  # true: only the cache, the mirror and local files
cache: resources  # verified downloads; several runs may share one folder
bundle: null  # your copy of the authors' data bundle: a folder, zip or tar
archives:  # your copies of the official gender_data.tar and political_data.tar
  gender: null
  politics: null
download:
  connect_timeout: 5  # seconds to wait for a connection
  read_timeout: 30  # seconds without a byte until a download is tried again
  retries: 3
  max_wait: 300  # the longest Retry-After, in seconds, that a run waits for
registry: null  # a folder of further dataset declarations
stop_words: authors  # for the released protocol; "project" is a list that needs no download

# Each dataset gets its most faithful available edition, and keeps it until a `refresh`.
# An entry's sections override those below. Its `defaults` apply where those below say nothing.
datasets:
  yelp:
    defaults: &study
      pivots: {paper: {balance: down}}
      audit: {parser: en_core_web_sm, parsed_pairs: 500}
      evaluation: {scorers: pretrained, sources: 400}
    evaluation: {scorers: sentiment, style_words: sentiment}
  amazon: {defaults: *study, evaluation: {scorers: sentiment, style_words: sentiment}}
  caption: {defaults: *study}
  gender: {defaults: *study}
  paper: {defaults: *study}
  politics: {defaults: *study}
  # The released code down-samples these two.
  reddit: {defaults: *study, pivots: {released: {balance: down}}}
  twitter: {defaults: *study, pivots: {released: {balance: down}}}
  shakespeare: {defaults: *study, evaluation: {style_words: archaic}}  # for the evaluation only
  # To pin an edition or add a system:
  # yelp: {edition: full, systems: {mine: {path: outputs/mine.csv}}}
  # To add a corpus of your own, which then gets the defaults of the commands:
  # reviews: {path: data/reviews.csv, text_column: text, label_column: stars}

pivots:
  # The grid of thresholds. The pair with the best dev accuracy is used.
  p0: [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]
  f0: [1, 3, 5, 10, 20, 50, 100]
  # Changes to single settings of each protocol (docs/method.md), such as {tie: last}.
  paper: {}
  released: {}

baselines:
  # converged: all the training data, stopped on dev. authors: 80,000 sentences for five epochs.
  recipe: converged
  # Changes to the recipe, such as {epochs: 3, learning_rate: 0.01}. See docs/baselines.md.
  logistic: {}
  cnn: {}

audit:
  # Audits are repeated at these thresholds, under each of the three masks.
  sweep: {p0: [0.5, 0.6, 0.7, 0.8, 0.9], f0: [1, 10, 100]}
  # The pivot-swap baseline: its thresholds, and how many test sentences of a class it rewrites.
  swap: {p0: 0.7, f0: 5, sentences: 1000}
  # The pivots that are coloured in example sentences and pairs.
  examples: {p0: 0.7, f0: 10}
  # A spaCy pipeline's name or folder, used if it is installed (docs/structure.md), and how many
  # pairs of each system it parses. Without one, there are no trees.
  # parser: en_core_web_sm
  # parsed_pairs: 2000
  # How many of a system's evaluated pairs a pretrained style classifier judges, by its kind.
  rejudged_pairs: {human: 400, llm: 400, other: 100}

study:
  # How many balancing seeds the spread of the pivot classifier is measured over.
  seeds: 5
  # N-gram pivots are mined from at most this many training sentences.
  ngram_sentences: 1000000

transfer:
  # Whether to train CG and CA. The target `transfer` does either way.
  enabled: true
  # small: minutes a model on one core. paper: the published settings. auto: paper on a GPU.
  size: auto
  # Such as [yelp]. null means Yelp, Amazon and Gender, and for the target `transfer` also every
  # corpus of your own.
  datasets: null
  # Also train CA without its adversary, to show what the adversary adds.
  ablation: true
  # Changes to single settings (docs/transfer.md), such as {epochs: 30, beam: 8}.
  cg: {}
  ca: {}

evaluation:
  enabled: true
  # A recipe's name or file (docs/recipes.md). local needs no download. The default is universal
  # for English, and otherwise multilingual. Name that one if jobs have no network.
  # scorers: universal
  # For universal: whether a rewrite's meaning is kept or changed. auto asks the judge.
  meaning: auto
  # Each system is scored on a sample of this many sources, or else on all.
  # sources: 400
  # Whether the target `agreement` scores the dataset's public ratings.
  ratings: true
  # What similarity ignores: none, corpus (the pivots) or outside (style_words).
  mask: none
  style_words: null  # sentiment, archaic, a file or a list
  protected: null  # content words, as a file or a list
  # Other models, by Hugging Face name or folder, and a GloVe or word2vec file.
  encoder: null
  language_model: null
  style_model: null  # it then judges style accuracy
  style_labels: null  # the class of each of its labels, such as {LABEL_0: negative}
  vectors: null
  fit: null  # from `pivots preferences fit`
  scores: []  # tables of source, output and your own scores
