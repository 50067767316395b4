type: object
additionalProperties: false
properties:
  sweep:
    type: object
    additionalProperties: false
    properties:
      p0: {type: array, minItems: 1, items: &p0 {type: number, minimum: 0, exclusiveMaximum: 1}}
      f0: {type: array, minItems: 1, items: &f0 {type: integer, minimum: 0}}
  swap:
    type: object
    additionalProperties: false
    properties:
      p0: *p0
      f0: *f0
      sentences: {type: integer, minimum: 1}
  examples:
    type: object
    additionalProperties: false
    properties:
      p0: *p0
      f0: *f0
  parser: {type: [string, "null"]}
  parsed_pairs: &size {type: integer, minimum: 1}
  rejudged_pairs:
    type: object
    additionalProperties: false
    properties: {human: *size, llm: *size, other: *size}
