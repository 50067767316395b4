title: Formality
order: 10
classes: [informal, formal]
credit: Pavlick and Tetreault 2016
evaluation_only: true
notes:
  - Sentences rated between -0.5 and 0.5, on a scale from -3 to 3, are left out.
  - The file test.csv beside these holds other sentences, which a judge of these gets right in 54%,
    so test is cut from train.

editions:
  full:
    kind: full
    train:
      <<: &rated
        table: xformal:best-practices/Formality/PT16_for_huggingface/train.csv
        text: sentence
        label: label
        ranges: {informal: [-3, -0.5], formal: [0.5, 3]}
      share: [0, 0.85]
    dev:
      <<: *rated
      table: xformal:best-practices/Formality/PT16_for_huggingface/tune.csv
    test: {<<: *rated, share: [0.85, 1]}
