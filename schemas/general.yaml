properties:
  results: {type: string, minLength: 1}
  seed: {type: integer, minimum: 0}
  device: {enum: [auto, cpu, cuda]}
  include:
    type: [array, string, "null"]
    items: {type: string}
  conda_cuda: {type: boolean}
