"""The analysis of a user's corpus: its pivots, their accuracy, and checks of the data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pivot_analysis.corpus.corpus import SPLITS, Split
from pivot_analysis.corpus.health import check_health, give_away_tokens
from pivot_analysis.corpus.ngrams import with_ngrams
from pivot_analysis.corpus.sentences import mixed
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import LoadedCorpus, read_predictions
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.messages import listing, plural, quoted
from pivot_analysis.pivots import held_out
from pivot_analysis.pivots.answer import analysis_answer
from pivot_analysis.pivots.examples import example_tables, held_out_kinds, sample_examples
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.held_out import KindScores
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.roles import EVIDENCE, ROLES, pivot_roles
from pivot_analysis.storage import plain

FORMAT_VERSION = 1
PIVOT_KEYS = ["word", "precision", "count", "low", "high", "significant", "in_lexicon"]
PIVOT_KEYS += ["role", "style_probability", *EVIDENCE]
#: Faults that touch a smaller share of the rows are counted in `health` but raise no warning.
NOTABLE_SHARE = 0.01
#: The shuffled level of the histogram is measured on about this many sentences of each class.
CONTROL_ROWS = 20_000
MAX_LEAKS_SHOWN = 5


@dataclass(frozen=True, repr=False)
class AnalysisResult:
    """A corpus's pivots and their accuracy. Shares run from 0 to 1; accuracy is balanced."""

    rows: int
    classes: list[str]
    p0: float
    f0: int
    pivots: pd.DataFrame
    """`PivotFit.listed_words`, each with its role."""
    accuracy: pd.DataFrame
    """Indexed by `test`, `test_unseen`, `dev`, the control `shuffled_labels`, and the test accuracy
    of the `style_pivots`, `content_pivots` and `unknown_pivots` alone."""
    predictions: pd.DataFrame
    """The accuracy of each of the user's classifiers on each kind of example."""
    comparisons: pd.DataFrame
    """The paired tests between those classifiers, on each kind."""
    histogram: pd.DataFrame
    """The `recall` of each `class` and `bin`, and its level with `shuffled` labels."""
    grid: pd.DataFrame
    """Dev accuracy at each (p0, f0) that was tried."""
    sizes: pd.DataFrame
    """Rows of each class in each split."""
    health: dict[str, Any]
    warnings: list[str]
    signature: str
    readings: Sequence[Reading]
    """How each input file was read."""
    loaded: LoadedCorpus = field(compare=False)
    fit: PivotFit = field(compare=False)

    @property
    def answer(self) -> list[str]:
        """Two or three sentences: how much the pivots solve, which ones, and what was withheld."""
        tests = self.predictions, self.comparisons
        return analysis_answer(self.accuracy, len(self.classes), self.health, *tests)

    @property
    def pivot_count(self) -> int:
        """The number of pivots that vote."""
        return int(self.pivots["in_lexicon"].sum())

    def top(self, n: int = 10, role: str | None = None) -> pd.DataFrame:
        """The strongest pivots of each class.

        Args:
            n: How many of each class.
            role: Only those that are `style`, `content` or `unknown`.
        """
        if role not in (None, *ROLES):
            raise InputError(f"A role is one of {listing(ROLES)}, not {role!r}.")
        pivots = self.pivots if role is None else self.pivots[self.pivots["role"] == role]
        return pivots.groupby("class", sort=False).head(n).reset_index(drop=True)

    def examples(self) -> pd.DataFrame:
        """Every example in input order, with its id, its pivots and the `kind` of case it is."""
        rows = pa.concat_tables(self.example_batches()).to_pandas()
        index = self.loaded.examples.index
        return rows if index is None else rows.set_axis(index[rows["line"].to_numpy()])

    def example_batches(self) -> Iterator[pa.Table]:
        """The rows of `examples` in batches, for corpora too large to hold as text."""
        return example_tables(self.loaded, self.fit)

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """What `pivots analyze --json` prints.

        Args:
            top: How many pivots of each class to list. None lists all.
        """
        test, scores = self.accuracy.loc["test"], self.accuracy["accuracy"]
        summary = {
            "format": "pivot-analysis/analysis",
            "version": FORMAT_VERSION,
            "answer": self.answer,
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
            "pivot_count": self.pivot_count,
            "shuffled_pivot_count": int(self.accuracy["pivots"]["shuffled_labels"]),
            "histogram": self.histogram.to_dict("records"),
            "predictions": {
                name: rows.drop(columns="classifier").set_index("kind").to_dict("index")
                for name, rows in self.predictions.groupby("classifier", sort=False)
            },
            "comparisons": self.comparisons.to_dict("records"),
            "health": self.health,
            "readings": [asdict(reading) for reading in self.readings],
            "warnings": self.warnings,
            "signature": self.signature,
        }
        shown = self.pivots if top is None else self.top(top)
        pivots = {name: _records(shown[shown["class"] == name]) for name in self.classes}
        return {**plain(summary), "pivots": pivots}

    def sample_examples(self, each: int) -> tuple[pd.DataFrame, pd.Series]:
        """A seeded sample of distinct test sentences of each kind, and each kind's share of test.

        Args:
            each: The number of sentences of each kind.
        """
        return sample_examples(self.loaded.corpus, self.fit, each)


def _records(pivots: pd.DataFrame) -> list[dict[str, Any]]:
    rounded = pivots.round({"low": 4, "high": 4})
    return pa.Table.from_pandas(rounded[PIVOT_KEYS], preserve_index=False).to_pylist()


def run_analysis(
    loaded: LoadedCorpus,
    method: Method,
    ngrams: int,
    predictions: list[str],
    progress: Callable[[str], None],
) -> AnalysisResult:
    """Mine a user's corpus, with its health checks and the shuffled-label control."""
    corpus = loaded.corpus
    progress("Looking for duplicates")
    health = check_health(corpus)
    progress("Counting words and choosing thresholds")
    fit = method.fit(with_ngrams(corpus, ngrams))
    progress("Telling style from content")
    pivots, unknown_roles = pivot_roles(fit.corpus, fit.listed_words())
    by_kind, skipped = _score_columns(loaded, fit, predictions)
    progress("Running the shuffled-label control")
    shuffled = fit.shuffled()
    accuracy = _accuracy_table(fit, shuffled, health.unseen["test"], pivots)
    withheld = [
        f"Accuracy is withheld: {each}." for each in held_out.reasons_to_withhold(corpus, health)
    ]
    if withheld:
        accuracy[accuracy.columns.drop(["rows", "pivots"])] = np.nan
    progress("Computing the histogram")
    leaks = give_away_tokens(fit.corpus, fit.counts.observed, fit.counts.sizes)
    summary = {**health.summary(), "give_away": leaks}
    sizes = {
        name: np.bincount(split.labels, minlength=len(corpus.classes))
        for name, split in corpus.splits.items()
    }
    doubts = [*_leaks(summary, accuracy), *_weak_evidence(accuracy, fit.lexicon)]
    data = {"ngrams": ngrams, "cut": corpus.info.cut, "corpus": corpus.content_digest()[:8]}
    signature = method.signature(fit.lexicon, len(fit.grid) > 1, **data)
    return AnalysisResult(
        rows=len(loaded.parts),
        classes=list(corpus.classes),
        p0=fit.p0,
        f0=fit.f0,
        pivots=pivots,
        accuracy=accuracy,
        predictions=by_kind.scores,
        comparisons=by_kind.comparisons,
        histogram=fit.histogram().assign(shuffled=_shuffled_level(shuffled)),
        grid=fit.grid.assign(dev_accuracy=np.nan) if withheld else fit.grid,
        sizes=pd.DataFrame(sizes, pd.Index(corpus.classes, name="class")),
        health=summary,
        warnings=[*loaded.warnings, *skipped, *withheld, *doubts, *unknown_roles],
        signature=str(signature),
        readings=loaded.readings,
        loaded=loaded,
        fit=fit,
    )


def _score_columns(
    loaded: LoadedCorpus, fit: PivotFit, columns: list[str]
) -> tuple[KindScores, list[str]]:
    """`score_by_kind` for columns of a user's file, and any warnings about rows left out."""
    if not columns:
        return held_out.score_by_kind(Split.empty(), np.zeros(0), {}), []
    given = [name for name in SPLITS[1:] if name not in loaded.corpus.info.cut]
    names = given or SPLITS
    predictions, warnings = read_predictions(loaded, columns, names)
    rows = Split.concat([fit.corpus.splits[name] for name in names])
    return held_out.score_by_kind(rows, held_out_kinds(fit, names), predictions), warnings


def _shuffled_level(shuffled: PivotFit) -> pd.Series:
    train = shuffled.counts.train
    shares = CONTROL_ROWS / np.maximum(shuffled.counts.distinct.sizes, 1)
    sample = np.flatnonzero(mixed(train.keys) < (shares * 2.0**64)[train.labels])
    return shuffled.histogram(sample)["recall"]


def _accuracy_table(
    fit: PivotFit, shuffled: PivotFit, unseen: np.ndarray, pivots: pd.DataFrame
) -> pd.DataFrame:
    on_dev = fit.accuracy("dev")
    chosen = (fit.grid["p0"] == fit.p0) & (fit.grid["f0"] == fit.f0)
    dev = {"rows": len(fit.corpus.dev), "accuracy": on_dev.value}
    dev["pivots"] = fit.grid["pivots"][chosen].iloc[0]
    if len(fit.grid) == 1:  # No interval holds for the best of several.
        dev |= {"low": on_dev.low, "high": on_dev.high}
    everything = np.ones(len(unseen), bool)
    test, test_unseen = held_out.scores_on_test(fit, fit.pivots, everything, unseen)
    (control,) = held_out.scores_on_test(shuffled, shuffled.pivots, everything)
    rows = {"test": test, "test_unseen": test_unseen, "dev": dev, "shuffled_labels": control}
    rows |= {
        f"{role}_pivots": scores for role, scores in held_out.role_accuracy(fit, pivots).items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def _leaks(health: Mapping[str, Any], accuracy: pd.DataFrame) -> Iterator[str]:
    for token in health["give_away"][:MAX_LEAKS_SHOWN]:
        yield (
            f"Possible label leak: {quoted(token['word'])} is in {token['coverage']:.0%} of the "
            f"{quoted(token['class'])} rows and almost no others. If it is a tag and not part of "
            "the text, remove it or list it in --stop-words."
        )
    sizes, unseen = health["sizes"], accuracy.loc["test_unseen"]
    seen = sizes["test"] - health["unseen"]["test"]
    if seen > NOTABLE_SHARE * sizes["test"] and pd.notna(accuracy["accuracy"]["test"]):
        rest = f" On the others, accuracy is {unseen['accuracy']:.1%}." if unseen["rows"] else ""
        yield (
            f"The splits overlap: {seen:,} of {sizes['test']:,} test rows "
            f"({seen / sizes['test']:.1%}) also occur in train or dev, which leaks them.{rest}"
        )
    total, repeats = sum(sizes.values()), sum(health["duplicates"].values())
    if repeats > NOTABLE_SHARE * total:
        yield (
            f"{repeats:,} of {total:,} rows ({repeats / total:.1%}) are duplicates within their "
            "split. Intervals and tests count each sentence once."
        )
    if health["conflicting"] > NOTABLE_SHARE * total / 10:
        yield f"Found {plural(health['conflicting'], 'sentence')} under more than one label."


def _weak_evidence(accuracy: pd.DataFrame, lexicon: Lexicon) -> Iterator[str]:
    test, found = accuracy.loc["test"], len(lexicon.table)
    chance = 1 / len(lexicon.classes)
    if not found:
        yield f"No word is a pivot at p0 = {lexicon.p0:g}, f0 = {lexicon.f0}. Lower them."
    elif test["low"] <= chance:
        yield f"Test accuracy is not clearly above chance ({chance:.1%}): the pivots may be noise."
    elif (control := int(accuracy["pivots"]["shuffled_labels"])) > found / 2:
        yield (
            f"Shuffled labels give {plural(control, 'pivot')} at these thresholds, against "
            f"{found:,}, of which {lexicon.table['significant'].sum():,} are significant. Report "
            "only significant pivots, or raise --p0 and --f0."
        )
