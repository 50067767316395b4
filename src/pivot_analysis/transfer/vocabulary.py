"""The words that a model knows."""

from collections.abc import Iterable, Sequence

import numpy as np

SPECIALS = ("<pad>", "<go>", "<eos>", "<unk>")
PAD, GO, EOS, UNK = range(len(SPECIALS))


class Vocabulary:
    """Four special symbols, then the training words from the most frequent down."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._symbols = [*SPECIALS, *self.words]
        self._ids = {word: i for i, word in enumerate(self.words, len(SPECIALS))}

    @classmethod
    def fit(
        cls, words: Sequence[str], counts: np.ndarray, min_count: int, max_words: int | None
    ) -> "Vocabulary":
        """Keep the words seen `min_count` times, at most `max_words` of them."""
        ranked = sorted(
            (-int(counts[i]), words[i]) for i in np.flatnonzero(counts >= min_count).tolist()
        )
        return cls([word for _, word in ranked if word not in SPECIALS][:max_words])

    def __len__(self) -> int:
        return len(self._symbols)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self._ids.get(token, UNK) for token in tokens]

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self._symbols[i] for i in ids]
