"""Which words are written with a capital inside a sentence, as names are."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.sentences import Sentences, offsets_of

#: A text of several words with more capitalised ones than this is a headline.
HEADLINE_SHARE = 0.6
HEADLINE_WORDS = 4
MIN_SHARE = 0.5
MIN_USES = 2
_PUNCTUATION = string.punctuation + "“”‘’«»…"


class Capitals:
    """Counts an encoder's pieces of text where they follow a word, in texts that have capitals."""

    def __init__(self) -> None:
        self._uses = np.zeros(0)
        self._title_lead = 0  # Where most words have a capital, it marks no name.

    def add(self, pieces: pa.Array, texts: Sentences, numbers: np.ndarray) -> None:
        """Count `texts`, which are positions in `pieces`. The encoder knows those by `numbers`."""
        is_title = np.asarray(pc.utf8_is_title(pieces))
        if not is_title.any():
            return
        lengths = texts.lengths
        titled = is_title[texts.ids]
        titles = np.diff(offsets_of(titled)[texts.offsets])
        inside = np.repeat(titles > 0, lengths)
        inside[1:] &= np.asarray(pc.utf8_is_alnum(pieces))[texts.ids[:-1]]
        inside[texts.offsets[:-1][lengths > 0]] = False
        self._title_lead += int(2 * np.count_nonzero(inside & titled) - np.count_nonzero(inside))
        is_headline = (titles > HEADLINE_SHARE * lengths) & (lengths >= HEADLINE_WORDS)
        if is_headline.any():
            inside &= ~np.repeat(is_headline, lengths)
        self._uses = np.pad(self._uses, (0, max(numbers.max() + 1 - len(self._uses), 0)))
        self._uses[numbers] += np.bincount(texts.ids[inside], minlength=len(pieces))

    def shares(self, pieces: pa.Array) -> dict[str, float]:
        """The share of capitalised uses of each word that mostly has them, in lower case."""
        pieces = pieces.slice(0, len(self._uses))
        titled = self._uses * np.asarray(pc.utf8_is_title(pieces))
        if self._title_lead > 0 or not titled.any():
            return {}
        words = pc.utf8_lower(pc.utf8_trim(pieces, _PUNCTUATION)).dictionary_encode()
        counts = np.bincount(words.indices, titled)
        shares = counts / np.maximum(np.bincount(words.indices, self._uses), 1)
        is_name = (counts >= MIN_USES) & (shares >= MIN_SHARE)
        is_name &= np.asarray(pc.utf8_length(words.dictionary)) > 1
        names = words.dictionary.filter(is_name).to_pylist()
        return dict(zip(names, shares[is_name].round(3).tolist(), strict=True))
