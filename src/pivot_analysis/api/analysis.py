"""Which words give a corpus's labels away, how much of it they solve, and what stays hard."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pivot_analysis.api.cautions import corpus_cautions
from pivot_analysis.api.examples import example_tables
from pivot_analysis.api.method import StopWords, choose_method
from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.health import check_health, give_away_tokens
from pivot_analysis.corpus.ngrams import with_ngrams
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import LoadedCorpus, load_corpus
from pivot_analysis.pivots.classifier import count_votes, outcomes, tie_draws, winners
from pivot_analysis.pivots.fit import PivotFit, fit_pivots
from pivot_analysis.stats import balanced_accuracy, balanced_mean
from pivot_analysis.storage import StrPath, plain

FORMAT_VERSION = 1
PIVOT_KEYS = ("word", "precision", "count", "low", "high", "significant")


@dataclass(frozen=True, repr=False)
class Analysis:
    """The result of `analyze_corpus`. Shares run from 0 to 1, and accuracy is balanced."""

    rows: int
    classes: list[str]
    p0: float
    f0: int
    pivots: pd.DataFrame
    """A row for each pivot, by class and strongest first."""
    accuracy: pd.DataFrame
    """Indexed by `test`, `test_unseen`, `dev` and the control `shuffled_labels`."""
    histogram: pd.DataFrame
    grid: pd.DataFrame
    """Dev accuracy at each (p0, f0) that was tried."""
    sizes: pd.DataFrame
    """Rows of each class in each split."""
    health: dict[str, Any]
    warnings: list[str]
    signature: str
    _loaded: LoadedCorpus = field(compare=False)
    _fit: PivotFit = field(compare=False)

    def __repr__(self) -> str:
        return (
            f"<Analysis of {self.rows:,} rows: {len(self.pivots):,} pivots, test accuracy "
            f"{self.accuracy.loc['test', 'accuracy']:.3f}, {len(self.warnings)} warnings>"
        )

    def top(self, n: int = 10) -> pd.DataFrame:
        """The `n` strongest pivots of each class."""
        return self.pivots.groupby("class", sort=False).head(n).reset_index(drop=True)

    def examples(self) -> pd.DataFrame:
        """Every example in input order, with its id, its pivots and the `kind` of case it is."""
        return pa.concat_tables(example_tables(self._loaded, self._fit)).to_pandas()

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """What `pivots analyze --json` prints: with all pivots, or the `top` of each class."""
        test, scores = self.accuracy.loc["test"], self.accuracy["accuracy"]
        summary = {
            "format": "pivot-analysis/analysis",
            "version": FORMAT_VERSION,
            "rows": self.rows,
            "classes": self.classes,
            "sizes": self.sizes.to_dict(),
            "p0": self.p0,
            "f0": self.f0,
            "accuracy": {
                **scores.to_dict(),
                "test_interval": [test["low"], test["high"]],
                **{outcome: test[outcome] for outcome in ("right", "tied", "wrong")},
                "chance": 1 / len(self.classes),
            },
            "pivot_count": len(self.pivots),
            "shuffled_pivot_count": int(self.accuracy["pivots"]["shuffled_labels"]),
            "histogram": self.histogram.to_dict("records"),
            "health": self.health,
            "warnings": self.warnings,
            "signature": self.signature,
        }
        shown = self.pivots if top is None else self.top(top)
        pivots = {name: _records(shown[shown["class"] == name]) for name in self.classes}
        return {**plain(summary), "pivots": pivots}

    def save(self, folder: StrPath) -> list[str]:
        """Write the report, the lexicon and the per-example tables. Returns the files' names."""
        from pivot_analysis.report.analysis_files import write_analysis

        return write_analysis(folder, self)


def _records(pivots: pd.DataFrame) -> list[dict[str, Any]]:
    rounded = pivots.round({"low": 4, "high": 4})
    rows = zip(*(rounded[key].tolist() for key in PIVOT_KEYS), strict=True)
    return [dict(zip(PIVOT_KEYS, row, strict=True)) for row in rows]


def analyze_corpus(
    data: StrPath | pd.DataFrame | Iterable[Any],
    labels: Iterable[Any] | None = None,
    *,
    p0: float | None = None,
    f0: int | None = None,
    ngrams: int = 1,
    stop_words: StopWords = None,
    tokenizer: str | None = None,
    protocol: str = "paper",
    balance: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    split_column: str | None = None,
    classes: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """Mine the pivots of texts with their `labels`, or of a DataFrame, a file or a folder.

    The options are those of `pivots analyze`. `p0` and `f0` are chosen on dev unless given.
    `progress` is called with a few words on each step.
    """
    tell = progress or (lambda _: None)
    method = choose_method(protocol, tokenizer, balance, stop_words, settings)
    loaded = load_corpus(
        labelled(data, labels),
        text_column=text_column,
        label_column=label_column,
        id_column=id_column,
        split_column=split_column,
        classes=classes,
        encoding=method.encoding(encoding),
        sheet=sheet,
        tokenizer=method.tokenizer,
        seed=seed,
        progress=lambda rows: tell(f"Read {rows:,} rows"),
    )
    corpus = loaded.corpus
    tell("Looking for duplicates")
    health = check_health(corpus)
    tell("Counting words and choosing thresholds")
    fit = fit_pivots(
        with_ngrams(corpus, ngrams),
        method.protocol,
        p0=p0,
        f0=f0,
        stop_words=method.stop_words,
        seed=seed,
    )
    tell("Running the shuffled-label control")
    accuracy = _accuracy_table(fit, health.unseen["test"])
    tell("Computing the histogram")
    leaks = give_away_tokens(fit.corpus, fit.counts.observed, fit.counts.sizes)
    summary = {**health.summary(), "give_away": leaks}
    sizes = {
        name: np.bincount(split.labels, minlength=len(corpus.classes))
        for name, split in corpus.splits.items()
    }
    cut = "+".join(corpus.meta["cut"]) or "none"
    tuned = p0 is None or f0 is None
    return Analysis(
        rows=len(loaded.parts),
        classes=list(corpus.classes),
        p0=fit.p0,
        f0=fit.f0,
        pivots=fit.lexicon.table,
        accuracy=accuracy,
        histogram=fit.histogram(),
        grid=fit.grid,
        sizes=pd.DataFrame(sizes, pd.Index(corpus.classes, name="class")),
        health=summary,
        warnings=[
            *loaded.warnings,
            *method.warnings,
            *corpus_cautions(summary, accuracy, fit.lexicon),
        ],
        signature=method.signature(fit.p0, fit.f0, tuned, ngrams=ngrams, cut=cut, seed=seed),
        _loaded=loaded,
        _fit=fit,
    )


def labelled(data: Any, labels: Iterable[Any] | None) -> Any:
    """`data` as `load_corpus` takes it: texts and labels become two columns."""
    is_table = isinstance(data, pd.DataFrame | Mapping)
    if labels is None:
        if is_table or isinstance(data, str | os.PathLike):
            return data
        paths = list(data)
        if not all(isinstance(p, str | os.PathLike) for p in paths) or (
            paths and not any(os.path.lexists(p) or p == "-" for p in paths[:5])
        ):
            raise InputError("Found no such files. If these are texts, pass their labels too.")
        return paths
    if is_table or isinstance(data, str | os.PathLike) or isinstance(labels, str):
        raise InputError("`labels` goes with a list of texts. For a table, pass `label_column`.")
    columns = {"text": data, "label": labels}
    return {**columns, "id": data.index} if isinstance(data, pd.Series) else columns


def _accuracy_table(fit: PivotFit, unseen: np.ndarray) -> pd.DataFrame:
    test, shuffled = fit.corpus.test, fit.shuffled()
    votes = count_votes(test.sentences, fit.pivots)
    dev = fit.corpus.dev
    on_dev = fit.accuracy("dev")
    rows = {
        "test": _scores(fit, test, votes),
        "test_unseen": _scores(fit, test, votes, unseen),
        "dev": {"rows": len(dev), "accuracy": on_dev.value, "low": on_dev.low, "high": on_dev.high},
        "shuffled_labels": _scores(shuffled, test, count_votes(test.sentences, shuffled.pivots)),
    }
    chosen = (fit.grid["p0"] == fit.p0) & (fit.grid["f0"] == fit.f0)
    rows["dev"]["pivots"] = fit.grid["pivots"][chosen].iloc[0]
    return pd.DataFrame.from_dict(rows, orient="index")


def _scores(
    fit: PivotFit, split: Split, votes: np.ndarray, keep: np.ndarray | slice = slice(None)
) -> dict[str, float]:
    predictions = winners(votes.T, tie_draws(len(split), fit.protocol.tie, fit.seed))[keep]
    labels = split.labels[keep]
    estimate = balanced_accuracy(labels, predictions, fit.seed)
    shares = {k: balanced_mean(v, labels) for k, v in outcomes(votes[keep], labels).items()}
    return {
        "rows": len(labels),
        "accuracy": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        **shares,
        "pivots": int(fit.pivots.sum()),
    }
