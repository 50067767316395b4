title: Reddit
order: 7
classes: [impolite, polite]
credit: dos Santos et al. 2018
sizes: {train: 10M, dev: 19K, test: 47K}
offensive: true

editions:
  full-bundle:
    kind: full
    train: bundle:reddit/train.{0,1}
    dev: bundle:reddit/dev.{0,1}
    test: bundle:reddit/test.{0,1}
  stand-in:
    kind: stand-in
    about: "another corpus: APPDIA's offensive Reddit comments against their polite rewrites"
    credit: the APPDIA corpus
    tokenizer: default
    unescape: true
    train:
      <<: &appdia
        columns: {offensive-text: impolite, style-transferred-text: polite}
      table: appdia:data/original-annotated-data/original-train.tsv
    dev:
      <<: *appdia
      table: appdia:data/original-annotated-data/original-dev.tsv
    test:
      <<: *appdia
      table: appdia:data/original-annotated-data/original-test.tsv
