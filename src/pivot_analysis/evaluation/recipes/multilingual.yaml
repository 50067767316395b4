# The default for text that is not English.
style: {kind: panel, judge: panel}
similarity: {kind: content, model: sentence-transformers/LaBSE, max_tokens: 512}
fluency: {kind: perplexity, text: characters}
