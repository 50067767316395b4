type: object
additionalProperties: false
required: [recipe, logistic, cnn]
properties:
  recipe: {enum: [converged, authors]}
  logistic:
    type: [object, "null"]
    additionalProperties: false
    properties:
      <<: &training
        epochs: {type: integer, minimum: 1}
        patience: {type: [integer, "null"], minimum: 1}
        batch_size: {type: integer, minimum: 1}
        learning_rate: {type: number, exclusiveMinimum: 0}
        max_sentences: {type: [integer, "null"], minimum: 100}
        min_count: {type: integer, minimum: 1}
      l2: {type: number, minimum: 0}
  cnn:
    type: [object, "null"]
    additionalProperties: false
    properties:
      <<: *training
      dimensions: {type: integer, minimum: 1}
      widths: {type: array, minItems: 1, items: {type: integer, minimum: 1}}
      filters: {type: integer, minimum: 1}
      dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
      max_length: {type: integer, minimum: 1}
