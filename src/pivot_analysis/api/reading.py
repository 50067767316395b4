"""The arguments that the public functions share, and the labelled data behind `--train`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.prepare import declared_corpus
from pivot_analysis.datasets.registry import load_registry
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.options import default_cache
from pivot_analysis.inputs.corpus import LoadedCorpus, load_corpus
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import listing
from pivot_analysis.options import argument
from pivot_analysis.storage import StrPath

Train: TypeAlias = StrPath | pd.DataFrame | Mapping[str, Any] | Sequence[StrPath]


@dataclass(frozen=True, kw_only=True)
class Call:
    """What every public function takes."""

    seed: int = argument("seeds the intervals, the p-values and any balancing down or up", 0)
    progress: Callable[[str], None] | None = argument("called with a few words at each step", None)

    def tell(self, step: str) -> None:
        """Report a step."""
        if self.progress:
            self.progress(step)


@dataclass(frozen=True)
class SystemsCall(Call, PairOptions, CorpusOptions):
    """What the functions take that compare systems."""

    train: Train | None = argument("labelled data or the name of a declared corpus, or None")
    systems: Mapping[str, Any] = argument(
        "each system's name and its pairs: a file, a DataFrame, a mapping of columns, a list of "
        "`(source, output[, target])`, or a list of outputs that matches `sources`"
    )


@dataclass(frozen=True)
class Training:
    """A corpus, and how it was read."""

    corpus: Corpus
    name: str = ""
    warnings: Sequence[str] = ()
    readings: Sequence[Reading] = ()
    written: Callable[[np.ndarray], list[str]] | None = None
    """From positions in train, dev and test, end to end, to those sentences as written."""

    def readings_with(self, systems: Sequence[System]) -> list[Reading]:
        """How each file was read, with one that several systems share listed once."""
        found = [*self.readings, *(each for system in systems for each in system.readings)]
        return list({str(reading): reading for reading in found}.values())


def read_training(
    train: Train,
    options: CorpusOptions,
    seed: int,
    *,
    tokenizer: str = "default",
    hold_out: bool = True,
    progress: Callable[[str], None] = lambda _: None,
) -> Training:
    """Read files, or a declared corpus if no file has its name."""
    name = train[0] if isinstance(train, list) and len(train) == 1 else train
    if isinstance(name, str) and name in load_registry(None).datasets and not os.path.lexists(name):
        progress(f"Preparing the corpus {name}")
        return _declared(name, options, seed, tokenizer)
    loaded = load_corpus(
        train,
        replace(options, id_column=None),  # here, ids belong to the pairs
        tokenizer=tokenizer,
        seed=seed,
        hold_out=hold_out,
        progress=lambda rows: progress(f"Read {rows:,} training rows"),
    )
    written = partial(_read_again, loaded)
    return Training(loaded.corpus, loaded.name, loaded.warnings, loaded.readings, written)


def _declared(name: str, options: CorpusOptions, seed: int, tokenizer: str) -> Training:
    sources = Sources.from_config({"cache": default_cache().parent})
    corpus, edition = declared_corpus(name, sources, seed)
    if list(options.classes or corpus.classes) != list(corpus.classes):
        raise InputError(
            f"The corpus '{name}' has the classes {listing(corpus.classes)}. Drop --classes."
        )
    form = f"declared corpus, {edition.edition} edition, credit: {edition.credit}"
    rows = sum(map(len, corpus.splits.values()))
    reading = Reading(name, form, None, None, {}, rows, f"classes {listing(corpus.classes)}")
    warnings = list(edition.warnings)
    if edition.kind != "full":
        warnings.append(
            f"{name}: only the {edition.edition} edition is available: {edition.about}."
        )
    return Training(corpus.retokenize(tokenizer), name, warnings, [reading], corpus.decode_rows)


def _read_again(loaded: LoadedCorpus, positions: np.ndarray) -> list[str]:
    rows, done = np.argsort(loaded.parts, kind="stable")[positions], 0
    found: dict[int, str] = {}
    for chunk in loaded.rows():
        here = rows[(rows >= done) & (rows < done + len(chunk.texts))]
        found |= zip(here, chunk.texts.take(pa.array(here - done)).to_pylist(), strict=True)
        done += len(chunk.texts)
    if done != len(loaded.parts):
        raise InputError(f"{loaded.name}: changed while it was being read. Run again.")
    return [found[row] for row in rows]
