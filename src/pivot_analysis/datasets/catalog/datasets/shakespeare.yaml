title: Shakespeare
order: 9
classes: [original, modern]
credit: >-
  the parallel plays of Xu et al. 2012, as released by Jhamtani et al. 2017
  (harsh19/Shakespearizing-Modern-English)
evaluation_only: true

editions:
  full:
    kind: full
    tokenizer: default
    document_lines: 200  # the files name no plays
    train: harsh19:data/train.{original,modern}.nltktok
    dev: harsh19:data/valid.{original,modern}.nltktok
    test: harsh19:data/test.{original,modern}.nltktok

systems:
  Human:
    <<: &test
      sources: harsh19:data/test.{original,modern}.nltktok
      targets: [modern, original]
      tokenized: false
    outputs: harsh19:data/test.{modern,original}.nltktok
    kind: human
    notes: [The other side of the parallel test set.]
  ChatGPT:
    <<: *test
    outputs: fayexxx:Algorithms/CHATGPT/outputs/shakespeare/output_cleaned.{0,1}
    kind: llm
