title: Politics
order: 6
classes: [democratic, republican]
credit: Prabhumoye et al. 2018
sizes: {train: 537K, dev: 4K, test: 56K}
unescape: true
strip_label: true  # every line of the dev files begins with its class

editions:
  full:
    kind: full
    about: a third party's copy of the official files
    train: jaxonwht:data/{democratic,republican}_only.train.en
    dev: jaxonwht:data/{democratic,republican}_only.dev.en
    test: jaxonwht:data/{democratic,republican}_only.test.en
  full-official:
    kind: full
    train: politics:political_data/{democratic,republican}_only.train.en
    dev: politics:political_data/{democratic,republican}_only.dev.en
    test: politics:political_data/{democratic,republican}_only.test.en
  full-bundle:
    kind: full
    train: bundle:politics/train.{0,1}
    dev: bundle:politics/dev.{0,1}
    test: bundle:politics/test.{0,1}
  reduced:
    kind: reduced
    about: trained on the official test set; dev and test are halves of the official dev set
    train: jaxonwht:data/{democratic,republican}_only.test.en
    test: jaxonwht:data/{democratic,republican}_only.dev.en
    cut: {from: test, dev: 0.5}

systems:
  CA:
    sources: senzhang-outputs:eval/eval_results/political/CAAE/ori.text
    outputs: senzhang-outputs:eval/eval_results/political/CAAE/trans.text
    targets: [democratic, republican]
    role: CA
    notes:
      - Rare words are <UNK> in sources and outputs.
      - Most sources are in the training set of the reduced edition.
  GPT-4:
    <<: &llm {kind: llm, tokenized: false, codes: {0: republican, 1: democratic}}
    csv: silverbeats:human/political/gpt-4-common.csv
  Llama-2-7B:
    <<: *llm
    csv: silverbeats:human/political/llama2-7b-chat-hf-common.csv
    notes: [The released file lacks some of the test sentences.]
