"""Reading the training data and the systems of `audit_systems` and `evaluate_systems`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pivot_analysis.api.training import Train, Training, read_training
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import System
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.systems import load_systems
from pivot_analysis.inputs.typed_tables import NoSuchSheetError
from pivot_analysis.options import options_from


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
    loaded = read_training(
        train, keywords, tokenizer=tokenizer, hold_out=hold_out, progress=progress
    )
    read = read_systems(systems, loaded, options_from(PairOptions, keywords))
    return Inputs(loaded.corpus, read, [*loaded.warnings], loaded.readings)


def read_systems(
    systems: Mapping[str, Any], training: Training, options: PairOptions
) -> list[System]:
    """The systems, with the classes of `training`. A `sheet` may be meant for that alone."""
    try:
        return load_systems(systems, training.corpus.classes, options)
    except NoSuchSheetError:
        sheets = [str(reading.sheet).casefold() for reading in training.readings]
        if str(options.sheet).casefold() not in sheets:
            raise
        return load_systems(systems, training.corpus.classes, replace(options, sheet=None))
