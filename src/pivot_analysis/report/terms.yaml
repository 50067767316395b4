# The words of the pages: the terms that they define, and readers' names for keys.
terms:
  Pairs: How many outputs were scored. A control answers a sample of the systems' sources.
  Controls: Copy hands the source back. With training data, Copy + pivots adds three words of the target class. Random
    is a real sentence of the target class. A useful system scores above them.
  Pivot: A word that mostly occurs in one class, as “delicious” does in positive reviews.
  p0: 'The least precision of a pivot: the share of its occurrences that fall in its class.'
  f0: A pivot must occur more often than this.
  Protocol: 'A version of the method: `paper` is as Fu et al. print it, and `released` is what their
    code does. Both are run here, so neither is a published number.'
  Edition: Which copy of a dataset was used. Of the paper's datasets, only `full` is its data.
    A `variant` is split or tokenised otherwise, `reduced` is a part of it, and a `stand-in` is another corpus.
  Indicative: Measured on other data or on other outputs than the paper's, so it can neither confirm
    nor refute the published value.
  CG: Controlled generation (Hu et al. 2017), a transfer model that the paper analyses.
  CA: The cross-aligned autoencoder (Shen et al. 2017), the paper's other transfer model.
  PivotSwap: 'A baseline added by us: it replaces each pivot with one of the target class,
    and changes nothing else. It mines pivots of its own, from half of the training data, so an
    audit does not call all its edits pivot swaps. A ranking lists it with the controls.'
  Masking: Masked distance is the edit distance that is left once the modified words are hidden. It shows
    kept structure only if it is below chance.
  Holds: A claim holds if as many cases pass as its test asks for, and in part if fewer do but at
    least one.
  Balanced accuracy: The mean over the classes of the share of sentences labelled rightly.
  Chance: The same measure with a random sentence of the target class as each output.
verdicts:
  reproduced: the paper's data, within tolerance
  differs: the paper's data, outside it
  indicative: other data, or other outputs
  not measured: with the reason
settings:
  normalize: tokenising corpus and pairs alike
  hold_out_sources: mining pivots without the sources
  unknown_words: treatment of rare words
  mask: words that are masked
  distance: unit of the edit distance
  audit_thresholds: choice of p0 and f0
metrics:
  sentence_length: words in a sentence
  modified: modified words
  modified_percent: modified words (% of length)
  pivot_percent: pivot share (%)
  masked_distance_percent: masked distance (% of length)
  p_value: p-value
systems:
  cnn: CNN
  logistic_capped: logistic, by the authors' recipe
  pivot paper: pivots (paper protocol)
  pivot released: pivots (released protocol)
