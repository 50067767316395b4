"""The result of an audit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.answer import audit_answer
from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import changed_words
from pivot_analysis.audit.examples import kind_examples
from pivot_analysis.audit.structure.kinds import word_kinds
from pivot_analysis.audit.summary import Measured
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.inputs.pairs import System, with_given_index
from pivot_analysis.storage import plain

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class AuditResult:
    """What each system changed in its sources. Shares run from 0 to 1."""

    systems: pd.DataFrame
    """Indexed by system, with a column for each statistic."""
    intervals: pd.DataFrame
    """`system`, `metric`, `value`, `low`, `high`, and `p_chance` from the test against chance."""
    comparisons: pd.DataFrame
    """`a` minus `b` on the sources that both have. `p_holm` corrects for the pairs of systems."""
    substitutions: pd.DataFrame
    survivors: pd.DataFrame
    """For each system and strong pivot: how often it was `met` and `left`, and `replaced_by`."""
    sweep: pd.DataFrame
    """The main statistics at other thresholds, on a sample of pairs. Empty for a saved lexicon."""
    pivots: pd.DataFrame
    classes: list[str]
    warnings: list[str]
    signature: str
    auditor: Auditor = field(compare=False)
    auditors: dict[str, Auditor] = field(compare=False)
    """Each system's, whose training data lacks that system's sources."""
    inputs: list[System] = field(compare=False)
    audits: dict[str, Measured] = field(compare=False)
    """Each system's encoded pairs and their edits."""
    samples: dict[str, pd.DataFrame] = field(compare=False)
    """Each system's sampled pairs with their kinds and any parses, indexed by their rows."""
    parser: str | None
    """The parser's name and version."""
    judge_accuracy: float
    """The balanced accuracy of the classifier that judged the hybrids."""
    readings: Sequence[Reading] = ()
    """How each input file was read."""

    @property
    def answer(self) -> list[str]:
        """Two or three sentences: who changes least, words or structure, and what was withheld."""
        return audit_answer(self.intervals, self.comparisons, self.systems.attrs["withheld"])

    def pairs(self) -> pd.DataFrame:
        """Every pair in input order, as written, with its edits and its kind."""
        frames = []
        for system, audit in zip(self.inputs, self.audits.values(), strict=True):
            given = system.pairs[["system", "id", "written_source", "written_output", "target"]]
            given = given.rename(columns=lambda name: name.removeprefix("written_"))
            parts = [given.astype("string"), audit.table, changed_words(audit.pairs)]
            parts += [self.kinds(system.name), system.pairs[["failed"]]]
            frames.append(pd.concat(parts, axis=1))
        rows = pd.concat(frames, ignore_index=True).rename(columns={"distance": "masked_distance"})
        return with_given_index(rows, self.inputs)

    def kinds(self, system: str) -> pd.DataFrame:
        """The `kind` of each of a system's pairs, and the distances of those that were parsed.

        Args:
            system: The system's name.
        """
        pairs = self.audits[system].pairs
        table = word_kinds(pairs, self.auditors[system].is_pivot(pairs.words))[["kind"]]
        sample = self.samples[system].filter(["kind", "tree_distance", "pos_distance"])
        return sample.reindex(table.index).fillna(table)

    def examples(self) -> pd.DataFrame:
        """The clearest pairs of each kind, and some sources with every system's output.

        A system whose sources are in the training data has its own lexicon. Its examples are of
        the same kind under `pivots`, by which all are coloured.
        """
        samples = {}
        for name, sample in self.samples.items():
            pairs = self.audits[name].pairs.take(sample.index.to_numpy())
            kinds = word_kinds(pairs, self.auditor.is_pivot(pairs.words))["kind"].to_numpy()
            samples[name] = sample[(kinds == "pivot_swap") == (sample["kind"] == "pivot_swap")]
        return kind_examples(samples, self.auditor.lexicon)

    def to_dict(self) -> dict[str, Any]:
        """What `pivots audit --json` prints."""
        systems: dict[Any, Any] = self.systems.to_dict("index")
        for name, values in systems.items():
            own = self.intervals[self.intervals["system"] == name].set_index("metric")
            swaps = self.substitutions[self.substitutions["system"] == name]
            values["intervals"] = dict(zip(own.index, own[["low", "high"]].to_numpy(), strict=True))
            values["p_chance"] = own["p_chance"].dropna().to_dict()
            values["substitutions"] = swaps.drop(columns="system").to_dict("records")
            left = self.survivors[self.survivors["system"] == name]
            values["survivors"] = left.drop(columns="system").to_dict("records")
        summary = {
            "format": "pivot-analysis/audit",
            "version": FORMAT_VERSION,
            "answer": self.answer,
            "classes": self.classes,
            "systems": systems,
            "comparisons": self.comparisons.to_dict("records"),
            "sweep": self.sweep.to_dict("records"),
            "parser": self.parser,
            "judge_accuracy": self.judge_accuracy,
            "readings": [asdict(reading) for reading in self.readings],
            "warnings": self.warnings,
            "signature": self.signature,
        }
        return plain(summary)

    def sample(self, system: str, n: int) -> pd.DataFrame:
        """A sample of a system's tokenised pairs, in input order.

        Args:
            system: The system's name.
            n: The number of pairs.
        """
        pairs = self.audits[system].pairs
        return pairs.take(np.sort(pairs.first_rows(n))).texts()
