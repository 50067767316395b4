title: Gender
order: 5
classes: [male, female]
credit: Prabhumoye et al. 2018
sizes: {train: 2M, dev: 4K, test: 534K}
unescape: true
strip_label: true

editions:
  full-official:
    kind: full
    train: gender:gender_data/{male,female}_only.train.en
    dev: gender:gender_data/{male,female}_only.dev.en
    test: gender:gender_data/{male,female}_only.test.en
  full-bundle:
    kind: full
    train: bundle:gender/train.{0,1}
    dev: bundle:gender/dev.{0,1}
    test: bundle:gender/test.{0,1}
  # In barrypr14's files neg is female. That is inferred from word counts.
  variant:
    kind: variant
    about: tokenised again by a third party, with rare words replaced by <UNK>
    train: barrypr14:data/gender/train.{pos,neg}
    dev: barrypr14:data/gender/dev.{pos,neg}
    test: barrypr14:data/gender/test_original.{pos,neg}
  reduced:
    kind: reduced
    about: a few thousand sentences of the variant; dev and test are halves of one small set
    train: barrypr14:data/gender/dev.{pos,neg}
    test: barrypr14:data/gender/test.{pos,neg}
    cut: {from: test, dev: 0.5}
    disjoint: true  # every line of the test files is also in the dev files

systems:
  GPT-4:
    <<: &llm {kind: llm, tokenized: false, codes: {0: male, 1: female}}
    csv: silverbeats:human/gender/gpt-4-common.csv
  Llama-2-7B:
    <<: *llm
    csv: silverbeats:human/gender/llama2-7b-chat-hf-common.csv
    notes: [The released file lacks some of the test sentences.]
