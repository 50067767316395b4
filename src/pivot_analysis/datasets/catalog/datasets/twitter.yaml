title: Twitter
order: 8
classes: [impolite, polite]
credit: dos Santos et al. 2018
sizes: {train: 3M, dev: 18K, test: 18K}
offensive: true

editions:
  full-bundle:
    kind: full
    train: bundle:twitter/train.{0,1}
    dev: bundle:twitter/dev.{0,1}
    test: bundle:twitter/test.{0,1}
  stand-in:
    kind: stand-in
    about: "another corpus: tweets labelled hateful or offensive against those labelled neither"
    credit: Davidson et al. 2017
    tokenizer: default
    unescape: true
    train:
      table: davidson:data/labeled_data.csv
      text: tweet
      label: class
      codes: {0: impolite, 1: impolite, 2: polite}
    cut: {from: train, dev: 0.1, test: 0.1}
