title: Paper
order: 4
classes: [academic, journalism]
credit: Fu et al. 2018
sizes: {train: 392K, dev: 20K, test: 20K}

editions:
  full-bundle:
    kind: full
    train: bundle:paper/train.{0,1}
    dev: bundle:paper/dev.{0,1}
    test: bundle:paper/test.{0,1}
  variant:
    kind: variant
    about: 205,006 training titles where the paper has 392K; dev and test are halves of one file
    train:
      lines: fu:eval/train/q_train.txt
      labels: fu:eval/train/s_train.txt
      codes: {0: academic, 1: journalism}
    test: &test
      lines: fu:eval/train/q_test.txt
      labels: fu:eval/train/s_test.txt
      codes: {0: academic, 1: journalism}
    cut: {from: test, dev: 0.5}
  reduced:
    kind: reduced
    about: 3,000 training titles; dev and test are halves of one file
    train:
      lines: senzhang:data/title/title.{dev,test}.text
      labels: senzhang:data/title/title.{dev,test}.labels
      codes: {0: journalism, 1: academic}  # the reverse of the test file's
    test: *test
    cut: {from: test, dev: 0.5}

systems:
  CA:
    sources: senzhang-outputs:eval/eval_results/title/CAAE/ori.text
    outputs: senzhang-outputs:eval/eval_results/title/CAAE/trans.text
    targets: [academic, journalism]
    role: CA
    notes:
      - Rare words are <UNK> in sources and outputs.
      - Most sources are in the training set of the reduced edition.
