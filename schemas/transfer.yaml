type: object
additionalProperties: false
required: [enabled, size, datasets, ablation, cg, ca]
properties:
  enabled: {type: boolean}
  size: {enum: [small, paper]}
  datasets: {type: [array, "null"], items: {type: string}}
  ablation: {type: boolean}
  cg:
    type: [object, "null"]
    additionalProperties: false
    properties:
      <<: &shared
        seed: &whole {type: integer, minimum: 0}
        min_count: &count {type: integer, minimum: 1}
        max_words: &limit {type: [integer, "null"], minimum: 1}
        max_length: *limit
        batch_size: {type: integer, minimum: 2}
        reshuffle: {type: boolean}
        word_shuffle: *whole
        word_dropout: &rate {type: number, minimum: 0, exclusiveMaximum: 1}
        embedding_size: *count
        style_size: *count
        content_size: *count
        dropout: *rate
        content_noise: &weight {type: number, minimum: 0}
        tied_output: {type: boolean}
        shortlist: *limit
        filter_widths: {type: array, minItems: 1, items: *count}
        filters: *count
        critic_dropout: *rate
        critic_learning_rate: &positive {type: number, exclusiveMinimum: 0}
        epochs: *count
        warmup_epochs: *whole
        epoch_steps: *limit
        learning_rate: *positive
        beta1: *rate
        clip_norm: {type: [number, "null"], exclusiveMinimum: 0}
        mixed_precision: {type: boolean}
        style_weight: *weight
        temperature: *positive
        temperature_decay: {type: number, exclusiveMinimum: 0, maximum: 1}
        rate_start: *weight
        rate_end: *weight
        single_pass: {type: boolean}
        checks_per_epoch: *count
        dev_sentences: *count
        min_success: {type: number, minimum: 0, maximum: 1}
        beam: {type: integer, minimum: 1, maximum: 64}
        test_sentences: *limit
      batching: {enum: [shuffled, paired, matched]}
      attention_size: *count
  ca:
    type: [object, "null"]
    additionalProperties: false
    properties:
      <<: *shared
      batching: {enum: [paired, matched]}
      gate: *weight
