"""Turning text into word ids, in chunks and with no Python loop over tokens."""

import string
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.sentences import Sentences, offsets_of
from pivot_analysis.corpus.tokenize import fix_mojibake, get_tokenizer
from pivot_analysis.parallel import thread_map

CHUNK_BYTES = 8 << 20
CHUNKS_PER_MERGE = 10  # a merge costs a pass over the vocabulary
Texts: TypeAlias = Iterable[str] | pa.Array | pa.ChunkedArray
#: A text of several words with more capitalised ones than this is a headline.
HEADLINE_SHARE = 0.6
HEADLINE_WORDS = 4
MIN_SHARE = 0.5
MIN_USES = 2
_PUNCTUATION = string.punctuation + "“”‘’«»…"


def string_array(texts: Texts) -> pa.Array:
    """`texts` as one Arrow array, with missing values as empty strings."""
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        values = texts if isinstance(texts, list) or hasattr(texts, "dtype") else list(texts)
        texts = pa.array(values, pa.large_string(), from_pandas=True)
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.cast(pa.large_string()).combine_chunks()
    if texts.type not in (pa.string(), pa.large_string()):
        texts = texts.cast(pa.large_string())
    return texts.fill_null("") if texts.null_count else texts


def _sized_chunks(chunks: Iterable[Texts]) -> Iterator[pa.Array]:
    """Rechunk to about `CHUNK_BYTES`: split large arrays and concatenate small ones."""
    pending: list[pa.Array] = []
    for chunk in map(string_array, chunks):
        rows = max(1, -(-len(chunk) // max(1, round(chunk.nbytes / CHUNK_BYTES))))
        for start in range(0, len(chunk), rows):
            pending.append(chunk.slice(start, rows))
            if sum(part.nbytes for part in pending) >= CHUNK_BYTES // 2:
                yield _concat(pending)
                pending = []
    if pending:
        yield _concat(pending)


def _concat(parts: Sequence[pa.Array]) -> pa.Array:
    if len(parts) == 1:
        return parts[0]
    return pa.concat_arrays([part.cast(pa.large_string()) for part in parts])


def _extend(known: pa.Array, *values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """`known` followed by the new ones among `values`, and the position of each value in that."""
    merged = pa.concat_arrays([known, *(v.cast(pa.string()) for v in values)]).dictionary_encode()
    return merged.dictionary, merged.indices.to_numpy()[len(known) :]


def _append(array: np.ndarray, values: np.ndarray) -> None:
    """Grow `array` in place, which unlike concatenating never holds two copies."""
    size = len(array)
    array.resize(size + len(values), refcheck=False)
    array[size:] = values


class Encoder:
    """Gives each word an id, in order of first occurrence, after any `words` it starts with."""

    def __init__(self, tokenizer: str = "default", words: Texts | None = None) -> None:
        self.tokenizer = tokenizer
        self.words: pa.Array = string_array([] if words is None else words).cast(pa.string())
        self._rules = get_tokenizer(tokenizer)
        self._pieces = pa.array([], pa.string())
        self._piece_words = Sentences.from_lists([])
        self._capitals = Capitals()

    def capitals(self) -> dict[str, float]:
        """`CorpusInfo.capitals` of all that has been encoded."""
        return self._capitals.shares(self._pieces)

    def encode(self, texts: Texts) -> Sentences:
        """One sentence of ids for each text. A blank text gives an empty sentence."""
        return self.encode_chunks([texts])

    def encode_chunks(self, chunks: Iterable[Texts]) -> Sentences:
        """Encode a stream of texts on threads, holding only a few chunks of text at a time."""
        ids, offsets = np.empty(0, np.int32), np.zeros(1, np.int64)
        cuts = thread_map(self._split_pieces, _sized_chunks(chunks))
        while group := list(islice(cuts, CHUNKS_PER_MERGE)):
            for sentences in self._expand(group):
                _append(offsets, sentences.offsets[1:] + len(ids))
                _append(ids, sentences.ids)
        if len(offsets) > 1_000_000:  # Arrow keeps freed memory, which NumPy cannot reuse.
            pa.default_memory_pool().release_unused()
        return Sentences(ids, offsets)

    def _split_pieces(self, texts: pa.Array) -> tuple[pa.Array, Sentences]:
        """The distinct pieces between white space, and the texts as positions in them."""
        if self._rules.trigger:
            texts = self._joined(texts)
        lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))
        pieces = lists.flatten().dictionary_encode()
        offsets = lists.offsets.to_numpy().astype(np.int64)
        return pieces.dictionary, Sentences(pieces.indices.to_numpy(), offsets)

    def _joined(self, texts: pa.Array) -> pa.Array:
        """The texts after the repairs that span white space, which most texts do not need."""
        needed = pc.match_substring_regex(texts, self._rules.trigger)
        if not needed.true_count:
            return texts
        joined = texts.filter(needed)
        garbled = pc.match_substring_regex(joined, self._rules.in_context)
        fixed = pa.array(map(fix_mojibake, joined.filter(garbled).to_pylist()), joined.type)
        joined = pc.replace_with_mask(joined, garbled, fixed)
        for pattern, replacement in self._rules.joins:
            joined = pc.replace_substring_regex(joined, pattern, replacement)
        return pc.replace_with_mask(texts, needed, joined)

    def _expand(self, group: list[tuple[pa.Array, Sentences]]) -> Iterator[Sentences]:
        """Replace each piece of each chunk by the ids of its tokens."""
        seen, ends = len(self._pieces), np.cumsum([len(pieces) for pieces, _ in group])
        self._pieces, positions = _extend(self._pieces, *(pieces for pieces, _ in group))
        if len(self._pieces) > seen:
            added = self._tokenize(self._pieces.slice(seen))
            self._piece_words = Sentences.concat([self._piece_words, added])
        for own in np.split(positions, ends[:-1]):
            pieces, cut = group.pop(0)
            self._capitals.add(pieces, cut, own)
            words = self._piece_words.take(own)
            if (words.lengths == 1).all():
                yield cut.with_ids(words.ids.take(cut.ids))
            else:
                tokens = words.take(cut.ids)
                yield Sentences(tokens.ids, tokens.offsets[cut.offsets])

    def _tokenize(self, pieces: pa.Array) -> Sentences:
        """The word ids of pieces that have not been seen before."""
        single = pc.match_substring_regex(pieces, self._rules.single).to_numpy(zero_copy_only=False)
        single &= ~np.asarray(pc.is_in(pieces, pa.array(self._rules.compounds, pa.string())))
        split = [self._rules.split_piece(piece) for piece in pieces.filter(~single).to_pylist()]
        lengths = np.ones(len(pieces), np.int64)
        lengths[~single] = [len(tokens) for tokens in split]
        others = pa.array([token for tokens in split for token in tokens], pa.string())
        from_single = np.repeat(single, lengths)
        order = np.empty(len(from_single), np.int64)
        order[from_single] = np.flatnonzero(single)
        order[~from_single] = len(pieces) + np.arange(len(others))
        self.words, ids = _extend(self.words, pa.concat_arrays([pieces, others]).take(order))
        return Sentences(ids, offsets_of(lengths))


def join_words(words: pa.Array, sentences: Sentences) -> pa.Array:
    """Each sentence as its words joined by spaces."""
    tokens = words.cast(pa.large_string()).take(pa.array(np.asarray(sentences.ids)))
    lists = pa.LargeListArray.from_arrays(pa.array(np.asarray(sentences.offsets)), tokens)
    return pc.binary_join(lists, pa.scalar(" ", pa.large_string()))


class Capitals:
    """Finds names: counts an encoder's pieces where they follow a word, in texts with capitals."""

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
