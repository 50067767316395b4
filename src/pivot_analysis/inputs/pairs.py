"""A system's pairs, as the audit and the evaluation take them. Imports no reader."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pivot_analysis.inputs.notes import Reading

PAIR_COLUMNS = ["system", "source", "output", "target", "source_class", "id"]


@dataclass(frozen=True)
class System:
    """A system's outputs.

    Attributes:
        name: The system's name.
        pairs: Its pairs in input order, with the `PAIR_COLUMNS`. Unknown classes are null.
        warnings: What was skipped or assumed while reading them.
        tokenized: False for raw text that must be normalised whatever the corpus's tokeniser is.
        readings: How each of its files was read.
        built_in: True for the baseline that the workflow adds unasked.
        flagged: True if the workflow found that it has collapsed or failed to learn.
        rewrites_test: True if the workflow made it, from the corpus's own test split.
        as_written: True for a released or trained system of the study, which is never cleaned.
        index: For pairs from a DataFrame or a Series, each one's label in its index.
        shuffled: The columns of its files which show that their rows were reordered.
        reader: The `PairReader` that has its tables, so that no file is parsed again.
    """

    name: str
    pairs: pd.DataFrame
    warnings: Sequence[str] = ()
    tokenized: bool = True
    readings: Sequence[Reading] = ()
    built_in: bool = False
    flagged: bool = False
    rewrites_test: bool = False
    as_written: bool = False
    index: pd.Index | None = field(default=None, repr=False)
    shuffled: Sequence[str] = ()
    reader: Any = field(default=None, repr=False)


def with_given_index(rows: pd.DataFrame, systems: Sequence[System]) -> pd.DataFrame:
    """`rows`, one for each pair of the systems in order, under the index of any given frames."""
    if all(system.index is None for system in systems):
        return rows
    labels = [each.pairs.index if each.index is None else each.index for each in systems]
    return rows.set_axis(labels[0].append(labels[1:]))


def held_out_sources(systems: Sequence[System]) -> pd.Series:
    """The sources that training must leave out. A built-in baseline changes no other's numbers."""
    return pd.concat([each.pairs["source"][: 0 if each.built_in else None] for each in systems])
