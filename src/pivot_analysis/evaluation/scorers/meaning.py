"""Whether a change of style is a change of meaning, as it is for sentiment and political slant."""

from collections.abc import Callable, Sequence

import numpy as np

from pivot_analysis.corpus.language import shipped_list
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.style import Judging

#: Sentences, the opposites that fill them, and by how much a verdict must move between those.
_PROBES = [
    (
        ("it was {} .", "this is really {} .", "they are {} ."),
        "good:bad great:terrible excellent:poor wonderful:disappointing amazing:awful",
        0.6,
    ),
    (
        ("i support the {} .", "the {} are right ."),
        "democrats:republicans liberals:conservatives",
        0.35,
    ),
]
_MAIN_PIVOTS, _CANDIDATES = 12, 100
_NEAR = 0.6
_OPPOSED_SHARE = 0.15

Texts = Sequence[str]


def reverses(judge: Judging) -> bool:
    """Whether a judge's verdict turns when only praise turns into blame, or one side the other."""
    for frames, opposites, least in _PROBES:
        pairs = [pair.split(":") for pair in opposites.split()]
        one, other = (
            judge([frame.format(pair[side]) for frame in frames for pair in pairs]).probabilities
            for side in (0, 1)
        )
        if np.abs(one - other).sum(axis=1).mean() / 2 >= least:
            return True
    return False


def has_opposed_pivots(
    models: CorpusModels,
    embed: Callable[[Texts], np.ndarray],
    contradicts: Callable[[Texts, Texts], np.ndarray],
) -> bool:
    """Whether the classes' main pivots are opposites, as `republican` and `democrat` are.

    Each is replaced, in a real sentence, by the nearest pivot of another class. `has` for `hast`
    contradicts nothing, and the pivots of unrelated subjects have no near ones.
    """
    if models.lexicon is None:
        return False
    table = models.lexicon.table
    table = table[table["word"].str.isalpha() & (table["low"] > 0.6)]
    table = table.assign(weight=table["count"] * (table["low"] - 0.5))
    table = table.sort_values("weight", ascending=False, kind="stable")
    table = table.groupby("class").head(_CANDIDATES).reset_index(drop=True)
    if table["class"].nunique() < 2:
        return False
    words, classes = table["word"].tolist(), table["class"].to_numpy()
    is_content = ~table["word"].isin(shipped_list("function")).to_numpy()
    vectors = embed(words) * is_content[:, None]
    cosines = vectors @ vectors.T * (classes[:, None] != classes)
    main = table.groupby("class").head(_MAIN_PIVOTS)
    sentences = sorted((text.split() for text in models.training.texts), key=len)
    found = {}
    for row in main.index[cosines.max(axis=1)[main.index] > _NEAR]:
        word, nearest = words[row], words[cosines[row].argmax()]
        if sentence := next((s for s in sentences if word in s and len(s) > 4), None):
            swapped = [nearest if each == word else each for each in sentence]
            found[row] = " ".join(sentence), " ".join(swapped)
    if len(found) < 2:
        return False
    opposed = main["weight"][list(found)][
        contradicts(*map(list, zip(*found.values(), strict=True)))
    ]
    return len(opposed) > 1 and opposed.sum() >= _OPPOSED_SHARE * main["weight"].sum()
