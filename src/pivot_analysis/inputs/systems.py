"""From a system's files to pairs of source and output, with the training data's classes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.outputs import TextFile, read_texts
from pivot_analysis.inputs.pairing import pair_files
from pivot_analysis.inputs.pairs import PAIR_COLUMNS, System
from pivot_analysis.inputs.specs import files_named, two_sides
from pivot_analysis.inputs.targets import ClassMatcher


def load_systems(
    specs: Mapping[str, Any], classes: Sequence[str], options: PairOptions | None = None
) -> list[System]:
    """Read each named system. See `load_system`."""
    if not isinstance(specs, Mapping) or not specs:
        raise InputError("Give at least one system, as {name: its pairs}.")
    return [load_system(str(name), spec, classes, options) for name, spec in specs.items()]


def load_system(
    name: str, spec: Any, classes: Sequence[str], options: PairOptions | None = None
) -> System:
    """Read one system.

    Args:
        name: The system's name.
        spec: A DataFrame, a list of outputs or of pairs, a file, several files (a list, `A,B` or
            a pattern), or `SOURCES:OUTPUTS` for files that match line by line.
        classes: The classes of the training data.
        options: What the user said about the files.
    """
    options, notes = options or PairOptions(), Notes()
    matcher = ClassMatcher(classes, options.labels)
    outputs, sources = (
        [_with_classes(file, matcher, name, notes) for file in files]
        for files in _read_files(spec, options, classes, notes)
    )
    pairs = pair_files(name, outputs, sources, notes).reindex(columns=PAIR_COLUMNS)
    pairs = pairs.assign(system=name).astype(object)
    readings = [reading for file in (*sources, *outputs) for reading in file.readings]
    if options.target is not None:
        target = matcher.require(str(options.target), "--target", name, notes)
        if pairs["target"].isna().any():
            readings[-len(outputs) :] = (
                replace(each, classes_from=f"target {target!r} from --target")
                for each in readings[-len(outputs) :]
            )
        pairs.loc[pairs["target"].isna(), "target"] = target
    if len(classes) == 2:
        opposite = pairs["source_class"].map(dict(zip(classes, classes[::-1], strict=True)))
        pairs["target"] = pairs["target"].where(pairs["target"].notna(), opposite)
    pairs = pairs.astype(object).where(pairs.notna(), None)
    return System(name, pairs, notes.messages(), readings=readings)


def read_pairs(
    outputs: Any, sources: Any = None, options: PairOptions | None = None
) -> pd.DataFrame:
    """Each pair's `source` and `output`, and any `id`, `target` or `source_class` as written."""
    notes = Notes()
    files = _read_files(outputs, replace(options or PairOptions(), sources=sources), [], notes)
    return pair_files("", *files, notes).drop(columns="file")


def _read_files(
    spec: Any, options: PairOptions, classes: Sequence[str], notes: Notes
) -> tuple[list[TextFile], list[TextFile]]:
    """The files of outputs, and those of sources if they are given apart."""
    sources, spec = two_sides(as_column(spec, "output"))
    sources = as_column(options.sources, "source") if sources is None else sources
    outputs = [read_texts(file, "output", options, classes, notes) for file in files_named(spec)]
    if not outputs:
        raise InputError("A system needs at least one file of outputs.")
    if sources is None and [each.readings[0].format for each in outputs] == ["lines", "lines"]:
        first = outputs[0]
        return outputs[1:], [replace(first, frame=first.frame.rename(columns={"output": "source"}))]
    plain = PairOptions(encoding=options.encoding)
    named = [] if sources is None else files_named(sources)
    return outputs, [read_texts(file, "source", plain, classes, notes) for file in named]


def as_column(spec: Any, column: str) -> Any:
    """A list or Series of texts as a table of one column; files and tables as they are."""
    if spec is None or isinstance(spec, str | os.PathLike | pd.DataFrame | Mapping):
        return spec
    items = list(spec)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return items
    if items and all(isinstance(item, Mapping) for item in items):
        return pd.DataFrame(items)
    if items and all(isinstance(item, tuple) and len(item) in (2, 3) for item in items):
        return pd.DataFrame(items).rename(columns={0: "source", 1: "output", 2: "target"})
    return {column: items}


def _with_classes(file: TextFile, matcher: ClassMatcher, who: str, notes: Notes) -> TextFile:
    """The file with its classes matched to the training data's. Every target must match."""
    frame = file.frame.copy()
    if "target" in frame:
        names = {}
        for row in np.flatnonzero(~frame["target"].duplicated() & (frame["target"] != "")):
            label = frame["target"].iloc[row]
            names[label] = matcher.require(label, file.place(int(row)), who, notes)
        frame["target"] = frame["target"].map(names).astype(object)
    if "source_class" in frame:
        sides = {each: matcher.match(each, who, notes) for each in frame["source_class"].unique()}
        frame["source_class"] = frame["source_class"].map(sides).astype(object)
    return replace(file, frame=frame)
