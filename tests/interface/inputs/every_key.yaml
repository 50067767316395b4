# Every config key of release 0.1.0. No job runs with it, so many values are arbitrary.
results: results
seed: 0
device: auto
conda_cuda: false
include: []
mirror: null
offline: false
cache: resources
bundle: null
archives: {gender: null, politics: null}
download: {connect_timeout: 5, read_timeout: 30, retries: 3}
registry: null
stop_words: authors
datasets:
  yelp:
    evaluation: {scorers: sentiment, style_words: sentiment}
  amazon:
    evaluation: {scorers: sentiment, style_words: sentiment}
  caption: {edition: null}
  gender: {}
  paper: {}
  politics: {}
  reddit:
    pivots:
      released: {balance: down}
  twitter:
    pivots:
      released: {balance: down}
  shakespeare:
    evaluation: {style_words: archaic}
  reviews:
    path: reviews.csv
    text_column: text
    label_column: label
    split_column: split
    classes: [negative, positive]
    encoding: utf-8
    sheet: null
    tokenizer: default
    synthetic: true
    offensive: false
    title: Reviews
    about: generated
    credit: nobody
    seed: 1
    systems:
      good:
        path: good.csv
        sources: poor.csv
        target: positive
        labels: {'0': negative}
        source_column: source
        output_column: output
        target_column: target
        id_column: id
        encoding: utf-8
        sheet: first
        role: CG
        kind: model
        credit: nobody
    pivots:
      f0: [5]
    baselines: {recipe: authors}
    audit:
      swap: {f0: 1}
    study: {seeds: 2}
    transfer: {ablation: false}
    evaluation: {scorers: local}
pivots:
  p0: [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]
  f0: [1, 3, 5, 10, 20, 50, 100]
  paper: {balance: down, count: sentences, frequency_test: total, drop_stop_words: true, tie: random,
    histogram_bar: vote, histogram_bins: even, normalize: true, hold_out_sources: true, unknown_words: keep,
    mask: modified, distance: words, audit_thresholds: dev}
  released: {balance: down, count: sentences, frequency_test: total, drop_stop_words: true, tie: random,
    histogram_bar: vote, histogram_bins: even, normalize: true, hold_out_sources: true, unknown_words: keep,
    mask: modified, distance: words, audit_thresholds: dev}
baselines:
  recipe: converged
  logistic: {epochs: 2, patience: 2, batch_size: 2, learning_rate: 0.5, max_sentences: 100, min_count: 2,
    l2: 0.5}
  cnn:
    epochs: 2
    patience: 2
    batch_size: 2
    learning_rate: 0.5
    max_sentences: 100
    min_count: 2
    dimensions: 2
    widths: [2]
    filters: 2
    dropout: 0.5
    max_length: 2
audit:
  sweep:
    p0: [0.5, 0.6, 0.7, 0.8, 0.9]
    f0: [1, 10, 100]
  swap: {p0: 0.7, f0: 5, sentences: 1000}
  examples: {p0: 0.7, f0: 10}
study: {seeds: 5, ngram_sentences: 1000000}
transfer:
  enabled: false
  size: small
  datasets: null
  ablation: true
  cg:
    seed: 2
    min_count: 2
    max_words: 2
    max_length: 2
    batch_size: 2
    reshuffle: true
    word_shuffle: 2
    word_dropout: 0.5
    embedding_size: 2
    style_size: 2
    content_size: 2
    dropout: 0.5
    content_noise: 0.5
    tied_output: true
    shortlist: 2
    filter_widths: [2]
    filters: 2
    critic_dropout: 0.5
    critic_learning_rate: 0.5
    epochs: 4
    warmup_epochs: 2
    epoch_steps: 2
    learning_rate: 0.5
    beta1: 0.5
    clip_norm: 0.5
    mixed_precision: true
    style_weight: 0.5
    temperature: 0.5
    temperature_decay: 0.5
    rate_start: 0.5
    rate_end: 0.5
    single_pass: true
    checks_per_epoch: 2
    dev_sentences: 2
    min_success: 0.5
    beam: 2
    test_sentences: 2
    batching: shuffled
    attention_size: 2
  ca:
    seed: 2
    min_count: 2
    max_words: 2
    max_length: 2
    batch_size: 2
    reshuffle: true
    word_shuffle: 2
    word_dropout: 0.5
    embedding_size: 2
    style_size: 2
    content_size: 2
    dropout: 0.5
    content_noise: 0.5
    tied_output: true
    shortlist: 2
    filter_widths: [2]
    filters: 2
    critic_dropout: 0.5
    critic_learning_rate: 0.5
    epochs: 4
    warmup_epochs: 2
    epoch_steps: 2
    learning_rate: 0.5
    beta1: 0.5
    clip_norm: 0.5
    mixed_precision: true
    style_weight: 0.5
    temperature: 0.5
    temperature_decay: 0.5
    rate_start: 0.5
    rate_end: 0.5
    single_pass: true
    checks_per_epoch: 2
    dev_sentences: 2
    min_success: 0.5
    beam: 2
    test_sentences: 2
    batching: paired
    gate: 0.5
evaluation:
  enabled: true
  scorers: pretrained
  sources: 400
  ratings: true
  mask: none
  style_words: null
  protected: null
  encoder: null
  language_model: null
  style_model: null
  vectors: null
  fit: null
  scores: []
