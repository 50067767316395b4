properties:
  mirror: {type: [string, "null"]}
  offline: {enum: [true, false, 1, 0]}
  cache: {type: [string, "null"]}
  bundle: {type: [string, "null"]}
  archives:
    type: [object, "null"]
    additionalProperties: false
    properties:
      gender: {type: [string, "null"]}
      politics: {type: [string, "null"]}
  download:
    type: object
    additionalProperties: false
    properties:
      connect_timeout: {type: number, exclusiveMinimum: 0}
      read_timeout: {type: number, exclusiveMinimum: 0}
      max_wait: {type: number, minimum: 0}
      retries: {type: integer, minimum: 0}
  registry: {type: [string, "null"]}
  stop_words: {enum: [authors, project]}
