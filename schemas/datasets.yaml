type: object
propertyNames: {type: string, pattern: "^[A-Za-z][A-Za-z0-9_-]*$"}
additionalProperties:
  type: [object, "null"]
  additionalProperties: false
  properties:
    edition: {type: [string, "null"]}
    seed: {type: integer, minimum: 0}
    systems:
      type: [object, "null"]
      propertyNames: {type: string, minLength: 1}
      additionalProperties:
        type: object
        additionalProperties: false
        required: [path]
        properties:
          path: &files {type: [string, array], minLength: 1, minItems: 1, items: {type: string}}
          sources: *files
          target: {type: [string, integer]}
          labels: {type: object}
          source_column: {type: string}
          output_column: {type: string}
          target_column: {type: string}
          source_class_column: {type: string}
          id_column: {type: string}
          encoding: {type: string}
          sheet: {type: string}
          role: {enum: [CG, CA, null]}
          kind: {enum: [model, llm, human]}
          credit: {type: string}
    # A user's own dataset.
    path: {type: [string, "null"], minLength: 1}
    text_column: {type: [string, "null"]}
    label_column: {type: [string, "null"]}
    split_column: {type: [string, "null"]}
    document_column: {type: [string, "null"]}
    id_column: {type: [string, "null"]}
    class_columns: {type: [array, "null"], minItems: 2, items: {type: string}}
    classes: {type: [array, "null"], minItems: 2, items: {type: [string, integer]}}
    encoding: {type: [string, "null"]}
    sheet: {type: [string, "null"]}
    tokenizer: {type: string}
    synthetic: {type: boolean}
    offensive: {type: boolean}
    title: {type: string}
    about: {type: string}
    credit: {type: string}
    # Settings of a section that apply where the top level has none.
    defaults:
      type: object
      propertyNames: {enum: [pivots, baselines, audit, study, transfer, evaluation]}
      additionalProperties: {type: object}
    # Overrides of a section, which its own schema checks.
    pivots: {type: object}
    baselines: {type: object}
    audit: {type: object}
    study: {type: object}
    transfer: {type: object}
    evaluation: {type: object}
