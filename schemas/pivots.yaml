type: object
additionalProperties: false
properties:
  p0:
    type: [array, number]
    minItems: 1
    items: {type: number, minimum: 0, exclusiveMaximum: 1}
  f0:
    type: [array, integer]
    minItems: 1
    items: {type: integer, minimum: 0}
  paper: &settings
    type: object
    additionalProperties: false
    properties:
      balance: {enum: [down, up, weight, none]}
      count: {enum: [sentences, occurrences]}
      frequency_test: {enum: [total, class]}
      drop_stop_words: {type: boolean}
      tie: {enum: [random, last]}
      histogram_bar: {enum: [vote, presence]}
      histogram_bins: {enum: [even, released]}
      normalize: {type: boolean}
      hold_out_sources: {type: boolean}
      unknown_words: {enum: [keep, merge]}
      mask: {enum: [modified, pivots, modified_pivots]}
      distance: {enum: [words, characters]}
      audit_thresholds: {enum: [dev, lowest]}
  released: *settings
