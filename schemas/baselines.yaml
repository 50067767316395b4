# The keys of `logistic` and `cnn` are the fields of classifiers/settings.py.
type: object
additionalProperties: false
required: [recipe, logistic, cnn]
properties:
  recipe: {enum: [converged, authors]}
