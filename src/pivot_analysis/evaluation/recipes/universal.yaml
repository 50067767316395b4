style: {kind: panel, text: written, judge: panel}
similarity:
  kind: blend
  model: sentence-transformers/all-MiniLM-L6-v2
  max_tokens: 512
  sts: cross-encoder/stsb-roberta-base
  nli: cross-encoder/nli-MiniLM2-L6-H768
  # Fitted to people's ratings of content by the target `agreement`.
  weights:
    changed: {chrf: 0.221, cosine: 0.465, facts: 0.314}
    kept: {cosine: 0.135, sts: 0.213, facts: 0.101, length: 0.17, entails: 0.222, entailed: 0.159}
fluency: {kind: perplexity, model: distilbert/distilgpt2, text: normalised}
