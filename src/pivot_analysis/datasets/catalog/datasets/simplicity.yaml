title: Simplicity
order: 12
classes: [complex, simple]
credit: ASSET, Alva-Manchego et al. 2020
evaluation_only: true

editions:
  full:
    kind: full
    tokenizer: default
    train:
      <<: &files
        by_class: ["asset:dataset/asset.valid.orig", "asset:dataset/asset.valid.simp.{0,1,2}"]
      share: [0, 0.8]
    dev: {<<: *files, share: [0.8, 0.9]}
    test: {<<: *files, share: [0.9, 1]}
