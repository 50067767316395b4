title: Amazon
order: 2
classes: [negative, positive]
credit: Li et al. 2018
sizes: {train: 554K, dev: 2K, test: 1K}
resources: [li_ratings]

editions:
  full:
    kind: full
    train: li:data/amazon/sentiment.train.{0,1}
    dev: li:data/amazon/sentiment.dev.{0,1}
    test: li:data/amazon/sentiment.test.{0,1}
  full-bundle:
    kind: full
    train: bundle:amazon/train.{0,1}
    dev: bundle:amazon/dev.{0,1}
    test: bundle:amazon/test.{0,1}
  reduced:
    kind: reduced
    about: a biased sample of the training set, with the full dev and test sets
    train:
      - seq-to-mind:pseudo_paired_data_Amazon/lexical_based/merged_0_{A_0,B_1}
      - seq-to-mind:pseudo_paired_data_Amazon/semantic_based/merged_0_{A_0,B_1}
    unique: [train]
    dev: li:data/amazon/sentiment.dev.{0,1}
    test: li:data/amazon/sentiment.test.{0,1}

systems:
  CG:
    tabs: dast:samples/imdb_amazon/ControlGen/amazon1e0_rho10_step49000_transfer.txt
    output_column: 2
    targets: [negative, positive]
    role: CG
    notes: ["A re-implementation, not the run that the paper analysed."]
  CA:
    <<: &li {targets: [positive, negative], credit: Li et al. 2018}
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.mit
    role: CA
  StyleEmbedding:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.fader
  MultiDecoder:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.multi_decoder
  TemplateBased:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.rule_base
  RetrieveOnly:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.retrieval
  DeleteOnly:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.label
    notes: [One test sentence of each class is missing.]
  DeleteAndRetrieve:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.orgin
  Human:
    <<: *li
    tabs: li:evaluation/outputs/amazon/sentiment.test.{0,1}.human
    kind: human
    tokenized: false
    notes: [One rewrite is the text "n/a".]
  GPT-4:
    <<: &llm {kind: llm, tokenized: false, codes: {0: negative, 1: positive}}
    csv: silverbeats:human/amazon/gpt-4-common.csv
  Llama-2-7B:
    <<: *llm
    csv: silverbeats:human/amazon/llama2-7b-chat-hf-common.csv
    notes: [The released file lacks some of the test sentences.]
