"""The lexicon: pivots by name, each with the evidence for it, in a versioned file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.messages import listing
from pivot_analysis.pivots.counts import Counts
from pivot_analysis.signature import words_digest
from pivot_analysis.stats import wilson_interval
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

FORMAT_VERSION = 1
ALPHA = 0.05
COLUMNS: dict[str, Any] = {
    "word": str,
    "class": str,
    "precision": float,
    "low": float,
    "high": float,
    "count": int,
    "class_count": int,
    "p_value": float,
    "significant": bool,
}


def corrected_p_values(counts: Counts, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For words `x` and classes `y`, the chance of so large a count if words ignored classes.

    It is a one-sided binomial test, multiplied by the number of word-class pairs that could have
    been picked (Bonferroni).
    """
    from scipy.special import bdtrc

    totals = counts.observed.sum(axis=1)
    chance = counts.sizes / max(counts.sizes.sum(), 1)
    tests = np.count_nonzero(totals) * len(chance)
    return np.minimum(bdtrc(counts.observed[x, y] - 1, totals[x], chance[y]) * tests, 1)


def significant_words(counts: Counts) -> np.ndarray:
    """A words-by-classes mask of the words that pass the test of `corrected_p_values`."""
    chance = counts.sizes / max(counts.sizes.sum(), 1)
    expected = np.outer(counts.observed.sum(axis=1), chance)
    # Within two standard deviations of chance, no count passes.
    x, y = np.nonzero(counts.observed > expected + 2 * np.sqrt(expected * (1 - chance)))
    mask = np.zeros(expected.shape, bool)
    mask[x, y] = corrected_p_values(counts, x, y) < ALPHA
    return mask


def _precision_interval(counts: Counts, x: np.ndarray, y: np.ndarray, balanced: bool) -> np.ndarray:
    """Wilson's interval on the observed share, carried over to classes of equal size."""
    own, totals = counts.observed[x, y], counts.observed.sum(axis=1)[x]
    bounds = np.array(wilson_interval(own, totals))
    if balanced:
        scale = 1 / np.maximum(counts.sizes, 1)
        # The mean weight of the word's other sentences, or of all others where it has none.
        typical = (len(scale) - 1) / np.maximum(counts.sizes.sum() - counts.sizes[y], 1)
        others = (counts.observed @ scale)[x] - own * scale[y]
        rest = np.where(totals > own, others / np.maximum(totals - own, 1), typical)
        bounds = bounds * scale[y] / (bounds * scale[y] + (1 - bounds) * rest)
    precision = counts.precision[x, y]
    return np.array([np.minimum(bounds[0], precision), np.maximum(bounds[1], precision)])


def lexicon_table(
    words: pa.Array, classes: Sequence[str], counts: Counts, pivots: np.ndarray, balanced: bool
) -> pd.DataFrame:
    """A row for each pivot, by class, and ranked by the lower end of its precision's interval."""
    x, y = np.nonzero(pivots)
    low, high = _precision_interval(counts.distinct, x, y, balanced)
    names = words.take(x)
    keys = pa.table({"class": y, "low": -low.round(12), "word": names})
    order = pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]).to_numpy()
    x, y = x[order], y[order]
    p_values = corrected_p_values(counts.distinct, x, y)
    return pd.DataFrame(
        {
            "word": names.take(order).to_pandas(),
            "class": pa.array(classes, pa.string()).take(y).to_pandas(),
            "precision": counts.precision[x, y],
            "low": low[order],
            "high": high[order],
            "count": counts.sampled.sum(axis=1)[x],
            "class_count": counts.sampled[x, y],
            "p_value": p_values,
            "significant": p_values < ALPHA,
        }
    )


@dataclass
class Lexicon:
    """Pivots and how they were found. `table` has the columns of `COLUMNS`, strongest first."""

    table: pd.DataFrame
    classes: Sequence[str]
    p0: float
    f0: int
    tokenizer: str = "default"
    meta: dict[str, Any] = field(default_factory=dict)

    def words(self, class_name: str | None = None) -> list[str]:
        """The pivots, strongest first within each class.

        Args:
            class_name: The class whose pivots to list. None lists all.
        """
        table = self.table if class_name is None else self.table[self.table["class"] == class_name]
        return list(dict.fromkeys(table["word"].tolist()))

    def matrix(self, words: pa.Array) -> np.ndarray:
        """Ω over another vocabulary, as a words-by-classes mask.

        Args:
            words: The vocabulary, as an Arrow array of strings.
        """
        sets = (pa.array(self.words(name), pa.string()) for name in self.classes)
        masks = [pc.is_in(words, value_set=each).to_numpy(zero_copy_only=False) for each in sets]
        return np.column_stack(masks)

    def digest(self) -> str:
        """A hash of the pivots and their classes."""
        return words_digest(self.table["class"] + "\t" + self.table["word"])

    def require_classes(self, classes: Sequence[str]) -> None:
        """Refuse training data with other classes than the lexicon's.

        Args:
            classes: The classes of the training data, in any order.
        """
        if set(self.classes) != set(classes):
            raise InputError(
                f"The lexicon has the classes {listing(self.classes)} and the training data has "
                f"{listing(classes)}. Give the data that the lexicon was mined from."
            )

    def save(self, path: StrPath) -> None:
        """Write the lexicon as versioned JSON.

        Args:
            path: The file to write.
        """
        header = {key: getattr(self, key) for key in ("classes", "p0", "f0", "tokenizer", "meta")}
        columns = {name: self.table[name].to_numpy() for name in COLUMNS}
        write_versioned(path, "lexicon", FORMAT_VERSION, {**header, "pivots": columns})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a saved lexicon.

        Args:
            path: A file from `save`, or the `lexicon.json` of `pivots analyze --out`.
        """
        saved = read_versioned(path, "lexicon", FORMAT_VERSION)
        try:
            table = pd.DataFrame({name: saved["pivots"][name] for name in COLUMNS}).astype(COLUMNS)
            thresholds = float(saved["p0"]), int(saved["f0"])
            classes = tuple(saved["classes"])
            names = [*classes, *saved["pivots"]["word"]]
            if set(map(type, names)) != {str} or not table["class"].isin(classes).all():
                raise ValueError("a pivot has no word, or no known class")
            return cls(table, classes, *thresholds, saved["tokenizer"], dict(saved["meta"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The lexicon {path} is damaged: {error!r}.") from error


def likeliest_classes(pivots: pd.DataFrame) -> dict[str, str]:
    """Each word of a `Lexicon.table` with the class in which its precision is highest."""
    ordered = pivots.sort_values("precision", kind="stable")
    return dict(zip(ordered["word"], ordered["class"], strict=True))


def pivot_marks(texts: Iterable[str], lexicon: Lexicon) -> list[list[str]]:
    """For each token of each tokenised text, the class whose pivot it is, or an empty string."""
    class_of = likeliest_classes(lexicon.table)
    return [[class_of.get(token, "") for token in text.split()] for text in texts]
