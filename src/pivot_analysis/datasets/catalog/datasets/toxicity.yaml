title: Toxicity
order: 11
classes: [toxic, neutral]
credit: ParaDetox, Logacheva et al. 2022
offensive: true
evaluation_only: true

editions:
  full:
    kind: full
    tokenizer: default  # It lower-cases. Only the rewrites have capitals, which would leak the class.
    train:
      <<: &rows
        table: paradetox:paradetox/paradetox.tsv
        columns: {toxic: toxic, neutral1: neutral}
      share: [0, 0.8]
    dev: {<<: *rows, share: [0.8, 0.9]}
    test: {<<: *rows, share: [0.9, 1]}
