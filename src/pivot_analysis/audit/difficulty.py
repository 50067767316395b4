"""Hard cases: success on sources with and without strong pivots, and the pivots that survive."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import Levenshtein
import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.pivots.lexicon import Lexicon

STRONG_P0, STRONG_F0 = 0.9, 10
#: Replacements are the commonest three in a sample of this many pairs.
ALIGNED_PAIRS, SHOWN_REPLACEMENTS = 5000, 3
DELETED, REWRITTEN = "(deleted)", "(rewritten)"
_MAX_PHRASE = 3


def strong_lexicon(lexicon: Lexicon) -> Lexicon:
    """Those pivots that are significant, and pass the strong thresholds too."""
    table = lexicon.table.query("significant and precision > @STRONG_P0 and count > @STRONG_F0")
    return replace(lexicon, table=table)


def _to_remove(pairs: Pairs, strong: Lexicon) -> Sentences:
    """Each source's strong pivots of its stated class, or else of any but its target."""
    rows = pd.Index(strong.table["word"]).get_indexer(pd.Index(pairs.words))
    classes = pd.Index(strong.classes).get_indexer(pd.Index(strong.table["class"]))
    of_token = np.append(classes, -1)[rows][pairs.source.ids]
    target = pairs.target[pairs.source.rows]
    keep = (of_token >= 0) & (target >= 0) & (of_token != target)
    if pairs.origin is not None:
        origin = pairs.origin[pairs.source.rows]
        keep &= (origin < 0) | (of_token == origin)
    return pairs.source.keep_tokens(keep)


def difficulty_columns(
    pairs: Pairs, strong: Lexicon, before: np.ndarray, after: np.ndarray
) -> pd.DataFrame:
    """The columns behind the measures of `DIFFICULTY`, with a row for each pair.

    `before` is the class that a judge gives each source, and `after` whether it gives the output
    its target. A source that it has wrong would make the hard cases look easy.
    """
    has_pivots, counts = _to_remove(pairs, strong).lengths > 0, before != pairs.target
    if pairs.origin is not None:
        counts &= (pairs.origin < 0) | (before == pairs.origin)
    success = after & (before != pairs.target) & (pairs.output.lengths > 0)
    groups = {"with_pivots": has_pivots & counts, "without_pivots": ~has_pivots & counts}
    return pd.DataFrame({"success": success, **groups})


def surviving_pivots(pairs: Pairs, strong: Lexicon) -> pd.DataFrame:
    """For each strong pivot that a source should lose: `word`, `class`, `met`, `left` and what it
    was `replaced_by`. Those that are left most often come first. Empty outputs do not count.
    """
    pairs = pairs.take(np.flatnonzero(pairs.output.lengths > 0))
    met = _to_remove(pairs, strong).bag(len(pairs.words))
    counts = np.array([met.sum(axis=0), met.multiply(pairs.output.bag(met.shape[1])).sum(axis=0)])
    ids = np.flatnonzero(counts[0])
    words = pairs.words.take(ids).to_pylist()
    found: dict[str, Counter[str]] = defaultdict(Counter)
    if len(ids):
        for word, replacement in _replacements(pairs.take(pairs.first_rows(ALIGNED_PAIRS)), strong):
            found[word][replacement] += 1
    table = pd.DataFrame(
        {
            "word": words,
            "class": strong.table.set_index("word")["class"][words].array,
            "met": counts[0, ids].astype(int),
            "left": counts[1, ids].astype(int),
            "replaced_by": [_commonest(found[word]) for word in words],
        }
    )
    return table.sort_values(["left", "met", "word"], ascending=[False, False, True])


def _commonest(counts: Counter[str]) -> str:
    ranked = sorted(counts, key=lambda text: (-counts[text], text))
    return "; ".join(ranked[:SHOWN_REPLACEMENTS])


def _replacements(pairs: Pairs, strong: Lexicon) -> Iterator[tuple[str, str]]:
    """Each pivot that is gone, with what stands between the same neighbours in the output."""
    words, pivots = pairs.words.to_numpy(zero_copy_only=False), _to_remove(pairs, strong)
    for row in np.flatnonzero(pivots.lengths).tolist():
        source, output = pairs.source[row].tolist(), pairs.output[row].tolist()
        gone, i, j = set(pivots[row].tolist()) - set(output), 0, 0
        blocks = Levenshtein.matching_blocks(Levenshtein.editops(source, output), source, output)
        for here, there, size in blocks:
            removed, added = source[i:here], output[j:there]
            is_short = max(len(removed), len(added)) <= _MAX_PHRASE
            phrase = " ".join(words[added]) if is_short else REWRITTEN
            yield from ((words[word], phrase if added else DELETED) for word in gone & set(removed))
            i, j = here + size, there + size
