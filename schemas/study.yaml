type: object
additionalProperties: false
properties:
  seeds: {type: integer, minimum: 1}
  ngram_sentences: {type: integer, minimum: 100}
