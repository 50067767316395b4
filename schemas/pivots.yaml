# The keys of `paper` and `released` are the fields of pivots/protocol.py.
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
