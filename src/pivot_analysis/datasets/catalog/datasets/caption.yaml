title: Caption
order: 3
classes: [humorous, romantic]
credit: Li et al. 2018
sizes: {train: 12K, test: 1K}

editions:
  full:
    kind: full
    about: the paper's test set is the released dev pair, so dev is cut from train
    train: li:data/imagecaption/sentiment.train.{0,1}
    # The files named test hold neutral captions, which serve only as inputs for transfer.
    test: li:data/imagecaption/sentiment.dev.{0,1}
    cut: {from: train, dev: 0.1}
    refit: true
  full-bundle:
    kind: full
    train: bundle:caption/train.{0,1}
    test: bundle:caption/test.{0,1}
    cut: {from: train, dev: 0.1}
    refit: true

systems:
  CA:
    <<: &li {targets: [romantic, humorous], neutral: true, credit: Li et al. 2018}
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.mit
    role: CA
    notes: [The romantic half repeats a few outputs many times.]
  StyleEmbedding:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.fader
  MultiDecoder:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.multi_decoder
  TemplateBased:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.rule_base
  RetrieveOnly:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.retrieval
  DeleteOnly:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.label
  DeleteAndRetrieve:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.orgin
  Human:
    <<: *li
    tabs: li:evaluation/outputs/captions/sentiment.test.{0,1}.target
    kind: human
    tokenized: false
  GPT-4:
    <<: &llm {kind: llm, tokenized: false, codes: {0: humorous, 1: romantic, 2: null}}
    csv: silverbeats:human/imagecaption/gpt-4-common.csv
  Llama-2-7B:
    <<: *llm
    csv: silverbeats:human/imagecaption/llama2-7b-chat-hf-common.csv
    notes: [The released file lacks some of the test sentences.]
