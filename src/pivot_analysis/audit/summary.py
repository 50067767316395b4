"""A system's measures with their intervals, beside their controls."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.measures import DETAILS, EDITS, WITH_CHANCE
from pivot_analysis.measures import Measures, SystemTerms
from pivot_analysis.stats import MISSING, Difference, Estimate

ALPHA = 0.05
# Controls use a sample of this many pairs, which fixes a share to within half a point.
MAX_CONTROL_PAIRS = 50_000


@dataclass
class Measured:
    """Measures of one system's pairs, or of a sample of them."""

    pairs: Pairs
    table: pd.DataFrame
    """A row for each pair."""
    terms: SystemTerms
    estimates: dict[str, Estimate]
    """Each measure, and each control's value of it as `<measure>_<control>`."""
    against_chance: dict[str, Difference] = field(default_factory=dict)

    @classmethod
    def of(cls, pairs: Pairs, table: pd.DataFrame, measures: Measures, seed: int) -> Self:
        """Estimate those of `measures` that `table` has."""
        terms = SystemTerms.of(table, measures.values(), pairs.source_keys, pairs.target)
        return cls(pairs, table, terms, terms.estimates(seed))

    def add_control(
        self, name: str, table: pd.DataFrame, measures: Measures, rows: Any, seed: int
    ) -> None:
        """Estimate a control's `table` of the pairs at `rows`. Test against one named `chance`."""
        own = self.terms.take(rows)
        control = SystemTerms.of(table, measures.values(), own.sources, own.targets)
        self.estimates |= {f"{key}_{name}": e for key, e in control.estimates(seed).items()}
        if name == "chance":
            self.against_chance = {key: test for key, (_, test) in own.minus(control, seed).items()}

    def withhold(self, is_withheld: Callable[[str], bool]) -> None:
        """Blank some measures and controls by their keys, with every test that rests on one."""
        self.estimates |= dict.fromkeys(filter(is_withheld, self.estimates), MISSING)
        tests = self.against_chance.items()
        self.against_chance = {key: test for key, test in tests if not is_withheld(f"{key}_chance")}
        measures = [each for each in self.terms.measures if not is_withheld(each.key)]
        terms = {each.key: self.terms.terms[each.key] for each in measures}
        self.terms = replace(self.terms, measures=measures, terms=terms)

    @property
    def distance_beats_chance(self) -> bool | None:
        """Whether the masked distance is significantly below chance. None if not tested."""
        test = self.against_chance.get("masked_distance")
        return None if test is None else bool(test.value < 0 and test.p < ALPHA)


def audit_pairs(auditor: Auditor, pairs: Pairs) -> Measured:
    """Measure one system's pairs, and random target-class sentences beside them."""
    measured = Measured.of(pairs, auditor.measure(pairs), EDITS | DETAILS, auditor.seed)
    if not len(auditor.corpus.train):
        measured.estimates |= {f"{key}_chance": MISSING for key in WITH_CHANCE}
        return measured
    rows = pairs.first_rows(MAX_CONTROL_PAIRS)
    random = auditor.measure(auditor.by_chance(pairs.take(rows)))
    compared = {key: EDITS[key] for key in WITH_CHANCE}
    measured.add_control("chance", random, compared, rows, auditor.seed)
    return measured


def totals(edits: pd.DataFrame) -> dict[str, float]:
    """Every measure of a table of edits, without its interval."""
    return SystemTerms.of(edits, (EDITS | DETAILS).values(), (), ()).values()


def estimate_rows(
    estimates: Mapping[str, Estimate], against_chance: Mapping[str, Difference]
) -> Iterator[dict[str, Any]]:
    """For each measure: `metric`, `value`, `low`, `high` and `p_chance`."""
    for metric, estimate in estimates.items():
        p = against_chance[metric].p if metric in against_chance else np.nan
        yield {"metric": metric, **estimate._asdict(), "p_chance": p}
