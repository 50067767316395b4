"""Which pivots are style and which are content, and the successes that change content."""

from collections import Counter
from collections.abc import Collection, Mapping

import Levenshtein
import numpy as np
import pandas as pd

from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.pivots.roles import EVIDENCE, MIN_REWRITES

COLUMNS = ["word", "class", "rewrites", "changed", "role"]


def decide_roles(models: CorpusModels, sources: pd.Series, human: pd.DataFrame) -> pd.DataFrame:
    """Each pivot with its `role` and what that was `decided_by`. Those in most `sources` lead.

    The user's lists come before the `human` rewrites, and those before the corpus's signals.
    """
    met = Counter(word for text in set(normalize(sources)) for word in set(text.split()))
    table = models.roles.assign(sources=[met[word] for word in models.roles["word"]])
    table = table.sort_values(["sources", "word"], ascending=[False, True])
    people = split_pivots(human, models.pivots).set_index("word")
    people = people.reindex(table["word"]).set_axis(table.index)
    deciders = {
        "protected": (table["word"].isin(models.protected), "content"),
        "list": (table["word"].isin(models.style_words), "style"),
        "rewrites": (people["role"].notna(), people["role"]),
        "signals": (table["role"] != "unknown", table["role"]),
    }
    applies, roles = zip(*deciders.values(), strict=True)
    table = table.assign(
        rewrites=people["rewrites"].astype(float).fillna(0).astype(int),
        changed=people["changed"].astype(float),
        role=np.select(applies, roles, "unknown"),
        decided_by=np.select(applies, list(deciders), "nothing"),
    )
    columns = [*COLUMNS, "decided_by", "sources", "style_probability", *EVIDENCE]
    return table[columns].reset_index(drop=True)


def split_pivots(human: pd.DataFrame, pivots: Mapping[str, str]) -> pd.DataFrame:
    """Each pivot that people met at least three times while rewriting away from its class.

    Its `role` is `style` if they removed it in more than half of those `rewrites`, else `content`.
    """
    met: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    sides = normalize(human["source"]), normalize(human["output"]), human["target"]
    for source, output, target in zip(*sides, strict=True):
        against = {word for word in source.split() if pivots.get(word, target) != target}
        met.update(against)
        removed.update(against - set(output.split()))
    rows = [
        (word, pivots[word], n, removed[word] / n, "style" if 2 * removed[word] > n else "content")
        for word, n in sorted(met.items(), key=lambda item: (-item[1], item[0]))
        if n >= MIN_REWRITES
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def restore_content(source: str, output: str, content: Collection[str]) -> str:
    """The output with its changes to `content` words undone, and its other changes kept."""
    old, new = source.split(), output.split()
    restored = []
    for kind, i1, i2, j1, j2 in Levenshtein.opcodes(old, new):
        restored += [word for word in new[j1:j2] if word not in content or word in old]
        if kind != "equal":
            restored += [word for word in old[i1:i2] if word in content and word not in new]
    return " ".join(restored)


def needs_content_change(
    scored: pd.DataFrame, content: Collection[str], judge: Judge
) -> np.ndarray:
    """For each pair: whether it succeeds, and would fail with its content pivots restored.

    The corpus's `judge` decides the second, and must agree with the first.
    """
    sides = normalize(scored["source"]), normalize(scored["output"])
    restored = [restore_content(s, o, content) for s, o in zip(*sides, strict=True)]
    target = pd.Index(judge.classes).get_indexer(scored["target"])
    now, then = (judge.probabilities(texts).argmax(axis=1) for texts in (sides[1], restored))
    return (scored["acc"].to_numpy() == 1) & (now == target) & (then != target)
