"""Reading the training data and the systems of `audit_systems` and `evaluate_systems`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.pairs import System
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.systems import load_systems
from pivot_analysis.inputs.typed_tables import NoSuchSheetError
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath

Train: TypeAlias = StrPath | pd.DataFrame | Mapping[str, Any] | Sequence[StrPath]


@dataclass(frozen=True)
class Inputs:
    """A training corpus and the systems, which carry their own warnings."""

    corpus: Corpus
    systems: list[System]
    warnings: list[str]
    corpus_readings: Sequence[Reading] = ()

    @property
    def readings(self) -> list[Reading]:
        """How each file was read, with one that several systems share listed once."""
        found = [*self.corpus_readings, *(r for system in self.systems for r in system.readings)]
        return list({str(reading): reading for reading in found}.values())


def read_inputs(
    train: Train,
    systems: Mapping[str, Any],
    keywords: Mapping[str, Any],
    *,
    tokenizer: str = "default",
    hold_out: bool = True,
    progress: Callable[[str], None] = lambda _: None,
) -> Inputs:
    """Read both, with the `seed` and the reading options that are among a call's `keywords`."""
    loaded = load_corpus(
        train,
        options_from(CorpusOptions, keywords, id_column=None),  # here, ids belong to the pairs
        tokenizer=tokenizer,
        seed=keywords["seed"],
        hold_out=hold_out,
        progress=lambda rows: progress(f"Read {rows:,} training rows"),
    )
    classes, options = loaded.corpus.classes, options_from(PairOptions, keywords)
    try:
        read = load_systems(systems, classes, options)
    except NoSuchSheetError:
        sheets = [str(reading.sheet).casefold() for reading in loaded.readings]
        if str(options.sheet).casefold() not in sheets:
            raise
        read = load_systems(systems, classes, replace(options, sheet=None))  # It was the corpus's.
    return Inputs(loaded.corpus, read, loaded.warnings, loaded.readings)
