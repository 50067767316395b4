"""All that a run knows of one dataset, and the sentences with which its view and its target open.

A view of a user's data holds nothing that exists only for the comparison with the paper.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from pivot_analysis.audit.answer import audit_answer
from pivot_analysis.datasets.records import Edition, load_system_info
from pivot_analysis.evaluation.answer import evaluation_answer
from pivot_analysis.evaluation.result import DatasetEvaluation, ranking_measure
from pivot_analysis.messages import plural
from pivot_analysis.pivots.lexicon import COLUMNS
from pivot_analysis.storage import StrPath
from pivot_analysis.study.accuracy import UNTUNED
from pivot_analysis.study.marking import (
    BASELINE,
    NAMING_COLUMNS,
    flagged_names,
    marked_evaluation,
    marked_results,
)
from pivot_analysis.study.results import Results, Row
from pivot_analysis.study.systems import system_table
from pivot_analysis.wording import joined, named, short

_FOR_THE_PAPER = ["pivot released", "logistic_capped", UNTUNED]
_MAX_NAMED_CLASSES = 5
_FEW_TEST_TEXTS = 30


@dataclass(frozen=True)
class DatasetView:
    """`results` has the rows of this dataset alone."""

    edition: Edition
    results: Results
    lexicon: pd.DataFrame
    """The audit's pivots with their roles. The view calls no other word a pivot."""
    evaluation: DatasetEvaluation | None

    @property
    def name(self) -> str:
        """The dataset's name in the config."""
        return self.edition.dataset

    @property
    def is_own(self) -> bool:
        """Whether it comes from a user's files."""
        return not self.results.has_published_values(self.name)

    @property
    def remark(self) -> str:
        """A word or three on what data it is, to stand beside its title."""
        if self.is_own:
            return "your data" if self.edition.kind == "user" else "synthetic"
        return self.edition.edition if self.results.is_about_the_paper else "not the paper's"

    @property
    def answer(self) -> list[str]:
        """The ranking of the systems, or else their audit.

        The baseline counts as a control, and flagged systems take no part.
        """
        flagged = [row["system"] for row in self.results.rows("systems") if row["failure"]]
        first, *others = self._ranking(flagged)
        if flagged:
            left_out = f"{named(flagged, 'flagged systems')} {'are' if flagged[1:] else 'is'}"
            first = f"{first.removesuffix('.')}; {left_out} left out."
        return [first, *others]

    def _ranking(self, flagged: list[str]) -> list[str]:
        audit = self.results.frame("audit", protocol="paper")
        systems = audit[~audit["system"].isin([BASELINE, *flagged])] if len(audit) else None
        if systems is not None and systems.empty:
            return self._without_systems()
        if self.evaluation:
            result = self.evaluation.result
            board = result.systems[~result.systems.index.isin(flagged)]
            ranking = ranking_measure(board)
            first, *others = evaluation_answer(
                board, result.comparisons, result.sentences, ranking, systems
            )
            tests = result.comparisons.query("metric == @ranking")
            return [_with_higher_baseline(first, tests, board.index[0]), *others]
        if systems is None:
            return ["This dataset serves only the evaluation, which is switched off."]
        return audit_answer(systems, self.results.frame("audit_comparisons", protocol="paper"))

    def _without_systems(self) -> list[str]:
        swap, random = (self.results.one("swap", rewrite=name) for name in ("swap", "random"))
        return [
            "There is no system to rank.",
            f"{BASELINE} only swaps pivots, and a word-based judge gives {swap['value']:.0%} of "
            f"its rewrites the target class, against {random['value']:.0%} for random words.",
        ]

    @property
    def about(self) -> list[str]:
        """Sentences on what the data is, and how far pivots classify it."""
        if not self.results.rows("health"):
            return [self._origin()]
        return [self._origin(), self.results.withheld(self.name) or self._accuracy()]

    def _origin(self) -> str:
        title, credit = self.edition.title, self.edition.credit
        if self.is_own:
            synthetic = "These texts are synthetic. " if self.edition.kind == "synthetic" else ""
            return synthetic + self._class_sizes()
        if not self.results.is_about_the_paper:
            return f"{title} is not one of the paper's datasets. It comes from {credit}."
        if self.edition.kind == "full":
            return f"This is the paper's own {title} data, from {credit}."
        return (
            f"This {self.edition.edition} edition of {title} is not the paper's data, so it can "
            "neither confirm nor refute a published value."
        )

    def _class_sizes(self) -> str:
        sizes = self.results.frame("classes").set_index("class")["sentences"]
        sizes = sizes.sort_values(ascending=False, kind="stable")
        parts = [f"{n:,} {short(name)} ({n / sizes.sum():.1%})" for name, n in sizes.items()]
        if len(parts) > _MAX_NAMED_CLASSES:
            parts = [f"{len(parts)} classes, from {parts[0]} down to {parts[-1]}"]
        return f"As read, the data has {plural(int(sizes.sum()), 'text')}: {joined(parts)}."

    def _accuracy(self) -> str:
        classifiers = (("pivot", "paper"), ("logistic", ""), ("cnn", ""))
        pivot, *trained = (self.results.test_accuracies(*each)[self.name] for each in classifiers)
        best = max(trained, key=lambda row: row["value"])
        smallest = min(self.results.rows("classes"), key=lambda row: row["test"])
        size = f"{plural(smallest['test'], 'text')} of {short(smallest['class'])}"
        few = f" The test set has only {size}." if smallest["test"] < _FEW_TEST_TEXTS else ""
        return (
            f"Pivots alone classify its test set with a balanced accuracy of {_estimate(pivot)}. "
            f"Chance gives {self.results.one('health')['chance']:.1%}, and the better of two "
            f"trained classifiers {_estimate(best)}.{few}"
        )


def _estimate(row: Row) -> str:
    return f"{row['value']:.1%} (95% interval {100 * row['low']:.1f} to {row['high']:.1%})"


def _with_higher_baseline(sentence: str, tests: pd.DataFrame, first: str) -> str:
    """The sentence on the `first` system, which must also say if the baseline scores higher."""
    gap = tests.loc[(tests["a"] == first) & (tests["b"] == BASELINE), "difference"]
    if not (gap < 0).any():
        return sentence
    clause = sentence.removesuffix(".")
    subject = ", which" if clause.endswith(BASELINE) else f"; {BASELINE}"
    return f"{clause}{subject} scores {-gap.iloc[0]:.3f} higher."


def opening(results: Results, views: Iterable[DatasetView]) -> list[str]:
    """The lines with which a whole run ends: the overview, and each of a user's datasets."""
    lines = [row["sentence"] for row in results.rows("overview")]
    for view in views:
        if view.is_own:
            lines += [f"{view.name}:", *(f"  {sentence}" for sentence in view.answer)]
    return lines


def load_views(
    results: Results,
    editions: Iterable[StrPath],
    scores: Iterable[StrPath],
    systems: Iterable[StrPath] = (),
) -> list[DatasetView]:
    """A view of each available edition. `scores` has a file in each evaluation's folder.

    `systems` has the `systems.json` of the datasets that `results` lack, having no analysis.
    """
    evaluations = [DatasetEvaluation.load(Path(path).parent) for path in scores]
    by_name = {each.dataset: each for each in evaluations}
    for path in map(Path, systems):
        more = system_table(load_system_info(path)).assign(dataset=path.parent.name)
        table = pd.concat([results.tables.get("systems"), more], ignore_index=True)
        results = replace(results, tables=results.tables | {"systems": table})
    return [
        dataset_view(results, edition, by_name.get(edition.dataset))
        for edition in map(Edition.load, editions)
        if edition.available
    ]


def dataset_view(
    results: Results, edition: Edition, evaluation: DatasetEvaluation | None
) -> DatasetView:
    """One dataset's part of a run's results."""
    tables = {
        name: table[table["dataset"] == edition.dataset]
        for name, table in results.tables.items()
        if "dataset" in table
    }
    own = replace(results, editions={edition.dataset: edition}, tables=tables)
    flagged = flagged_names(own)
    own = marked_results(own, flagged)
    if not own.has_published_values(edition.dataset):
        own.tables = {name: _without_the_paper(name, table) for name, table in own.tables.items()}
    lexicon = tables.get("lexicon", pd.DataFrame(columns=list(COLUMNS)))
    if evaluation:
        result = marked_evaluation(evaluation.result, flagged)
        if not edition.evaluation_only:
            is_listed = result.survivors["word"].isin(lexicon["word"])
            result = replace(result, survivors=result.survivors[is_listed])
        evaluation = replace(evaluation, result=result)
    return DatasetView(edition, own, lexicon, evaluation)


def _without_the_paper(name: str, table: pd.DataFrame) -> pd.DataFrame:
    if "protocol" in table:
        table = table[table["protocol"] != "released"]
    if name in ("accuracy", "tests"):
        is_extra = table.filter(NAMING_COLUMNS).isin(_FOR_THE_PAPER).any(axis=1)
        table = table[~is_extra].replace("pivot paper", "pivot")
    return table
