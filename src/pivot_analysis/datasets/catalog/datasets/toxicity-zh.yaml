title: Toxicity, Chinese
order: 22
classes: [toxic, neutral]
credit: the TextDetox 2024 shared task, Dementieva et al. 2024, in a third party's copy
offensive: true
evaluation_only: true

editions:
  full:
    kind: full
    tokenizer: default
    train:
      <<: &rows
        table: textdetox-pairs:data/zh.csv
        columns: {toxic_sentence: toxic, neutral_sentence: neutral}
      share: [0, 0.8]
    dev: {<<: *rows, share: [0.8, 0.9]}
    test: {<<: *rows, share: [0.9, 1]}
