"""From a system's files to pairs of source and output. Nothing is paired on a guess."""

from __future__ import annotations

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.outputs import PairColumns, TextFile, read_texts
from pivot_analysis.inputs.targets import ClassMatcher
from pivot_analysis.messages import plural, quoted

PAIR_COLUMNS = ["system", "source", "output", "target", "source_class", "id"]


@dataclass(frozen=True)
class System:
    """A system's pairs in input order, with the `PAIR_COLUMNS`. Unknown classes are null."""

    name: str
    pairs: pd.DataFrame
    warnings: Sequence[str] = ()
    tokenized: bool = True
    """False for raw text that must be normalised whatever the corpus's tokeniser is."""


def load_systems(
    specs: Mapping[str, Any], classes: Sequence[str], options: PairOptions | None = None
) -> list[System]:
    """Read each named system. See `load_system`."""
    if not isinstance(specs, Mapping) or not specs:
        raise InputError("Give at least one system, as {name: its pairs}.")
    return [load_system(str(name), spec, classes, options) for name, spec in specs.items()]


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


def load_system(
    name: str, spec: Any, classes: Sequence[str], options: PairOptions | None = None
) -> System:
    """Read one system. `spec` is a DataFrame, a file, several (a list, `a,b` or a pattern), or
    `SOURCES:OUTPUTS` for files that match line by line.

    `sources` is the test set, for files that hold only outputs; rows are joined to it on id or on
    source text where they have one. `target` is the class of pairs that name none, and `labels`
    maps classes as written to those in `classes`.
    """
    o = options or PairOptions()
    labels = {str(key): str(value) for key, value in (o.labels or {}).items()}
    notes, matcher = Notes(), ClassMatcher(classes, labels)
    columns = PairColumns(
        o.source_column, o.output_column, o.target_column, o.id_column, o.encoding, o.sheet
    )
    sources, target, encoding = as_column(o.sources, "source"), o.target, o.encoding
    own_sources, spec = _two_sides(as_column(spec, "output"))
    files = [read_texts(each, columns, classes, notes) for each in files_named(spec)]
    sources = sources if own_sources is None else own_sources
    tests = []
    if sources is not None:
        plain = PairColumns(encoding=encoding)
        tests = [read_texts(f, plain, classes, notes, sources=True) for f in files_named(sources)]
    elif len(files) == 2 and all(list(file.frame) == ["text"] for file in files):
        tests, files = files[:1], files[1:]
    files = [_with_classes(file, "output", matcher, name, notes) for file in files]
    tests = [_with_classes(file, "source", matcher, name, notes) for file in tests]
    if len(files) != len(tests) or all({"source", "id"} & set(file.frame) for file in files):
        files, tests = [_concat(files)], [_concat(tests)] if tests else []
    parts = [_pair(name, file, tests[i] if tests else None, notes) for i, file in enumerate(files)]
    pairs = pd.concat(parts, ignore_index=True).reindex(columns=PAIR_COLUMNS).astype(object)
    if pairs.empty:
        raise InputError(f"{files[0].name}: has no pairs with a source. Check the export.")
    if target is not None:
        wanted = matcher.require(str(target), "--target", name, notes)
        pairs["target"] = pairs["target"].where(pairs["target"].notna(), wanted)
    opposites = {each: matcher.opposite(each) for each in classes}
    known = pairs["target"].notna()
    pairs["target"] = pairs["target"].where(known, pairs["source_class"].map(opposites))
    pairs["system"] = name
    pairs = pairs.astype(object)
    return System(name, pairs.where(pairs.notna(), None), notes.messages())


def _two_sides(spec: Any) -> tuple[Any, Any]:
    """The sources, if `spec` names them, and the outputs."""
    if isinstance(spec, str) and not os.path.lexists(spec):
        for i in (i for i, character in enumerate(spec) if character == ":" and i > 1):
            if all(map(os.path.lexists, files_named(spec[:i]))) or spec.count(":") == 1:
                return spec[:i], spec[i + 1 :]
    if isinstance(spec, str | os.PathLike):
        pair = Path(spec, "ori.text"), Path(spec, "trans.text")
        if all(map(os.path.lexists, pair)):
            return pair
    return None, spec


def files_named(spec: Any) -> list[Any]:
    """The files that `spec` names. A name that exists is never taken apart."""
    if hasattr(spec, "columns") or hasattr(spec, "keys"):
        return [spec]
    if not isinstance(spec, str | os.PathLike):
        return [file for part in spec for file in files_named(part)]
    text = os.fspath(spec)
    if os.path.lexists(text):
        return [text]
    if "," in text:
        return files_named([part for part in text.split(",") if part] or ["."])
    return sorted(glob.glob(os.path.expanduser(text))) or [text]  # noqa: PTH111, PTH207


def _with_classes(
    file: TextFile, lines_are: str, matcher: ClassMatcher, who: str, notes: Notes
) -> TextFile:
    """The file with its text trimmed and its classes matched to the training data's."""
    frame = file.frame.rename(columns={"text": lines_are})
    for column in frame:
        frame[column] = frame[column].str.strip()
    if "target" in frame:
        firsts = np.flatnonzero(~frame["target"].duplicated() & (frame["target"] != ""))
        written = frame["target"].iloc[firsts]
        names = {
            label: matcher.require(label, file.place(int(row)), who, notes)
            for row, label in zip(firsts, written, strict=True)
        }
        frame["target"] = frame["target"].map(names).astype(object)
    if "source_class" in frame:
        sides = {
            label: matcher.match(label, who, notes) for label in frame["source_class"].unique()
        }
        frame["source_class"] = frame["source_class"].map(sides).astype(object)
    return TextFile(file.name, frame.assign(file=file.name))


def _concat(files: list[TextFile]) -> TextFile:
    if not files:
        raise InputError("A system needs at least one file of outputs.")
    for file in files:
        if ("source" in file.frame) != ("source" in files[0].frame):
            raise InputError(
                f"{files[0].name} and {file.name}: only one of them holds sources. For files that "
                "match line by line, write NAME=SOURCES:OUTPUTS."
            )
    return TextFile(", ".join(f.name for f in files), pd.concat([f.frame for f in files]))


def _pair(name: str, outputs: TextFile, tests: TextFile | None, notes: Notes) -> pd.DataFrame:
    frame = outputs.frame
    if tests is None and "source" not in frame:
        raise InputError(
            f"{outputs.name}: has outputs but no source column. Name it with --source-column, "
            "or give the sources with --source FILE or as NAME=SOURCES:OUTPUTS."
        )
    if tests is not None:
        on_id = "id" in frame and "id" in tests.frame
        if on_id or "source" in frame:
            frame = _join(name, outputs, tests, "id" if on_id else "source", notes)
        else:
            frame = _align(outputs, tests)
    blank = (frame["source"] == "").to_numpy()
    _locate(frame[blank & (frame["output"] != "").to_numpy()], "skipped {} without a source", notes)
    return frame[~blank]


def _locate(rows: pd.DataFrame, message: str, notes: Notes, noun: str = "row") -> None:
    for file, part in rows.groupby("file", sort=False):
        notes.count(str(file), message, part.index, noun=noun, unit=str(rows.index.name or "row"))


def _align(outputs: TextFile, tests: TextFile) -> pd.DataFrame:
    """Pair line by line. Only blank lines at the very end may differ."""
    ends = [
        int(np.flatnonzero(file.frame[column] != "").max(initial=-1)) + 1
        for file, column in ((tests, "source"), (outputs, "output"))
    ]
    size = ends[0]
    if not ends[1] <= size <= len(outputs.frame):
        raise InputError(
            f"{outputs.name} has {plural(ends[1], 'line')} of outputs and {tests.name} has "
            f"{size:,} of sources, so they cannot be paired line by line. Keep an empty line for "
            "each empty output, or give a table with source and output columns."
        )
    return _fill(outputs.frame.iloc[:size], tests.frame.iloc[:size])


def _fill(outputs: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """What the outputs do not say themselves is taken from the matching rows of the test set."""
    frame = outputs.copy()
    for column in ("source", "target", "source_class", "id"):
        if column in tests:
            values = tests[column].to_numpy()
            own = frame.get(column)
            frame[column] = values if own is None else np.where(own.notna(), own, values)
    return frame


def _join(name: str, outputs: TextFile, tests: TextFile, on: str, notes: Notes) -> pd.DataFrame:
    """Match the n-th row with some key to the n-th source with that key."""
    known = tests.frame[tests.frame["source"] != ""]
    keys = []
    for frame in (known, outputs.frame):
        key = pd.Series(frame[on].tolist() if on == "id" else normalize(frame[on].tolist()))
        keys.append(pd.MultiIndex.from_arrays([key, key.groupby(key, dropna=False).cumcount()]))
    rows = keys[0].get_indexer(keys[1])
    if (strays := np.flatnonzero(rows < 0)).size and "source" not in outputs.frame:
        raise InputError(
            f"{outputs.place(strays[0])}: the id {quoted(outputs.frame[on].iloc[strays[0]])} is "
            f"repeated, or is not in {tests.name}. Give the sources that these outputs came from."
        )
    matched = known.reset_index(drop=True).reindex(rows)
    if on == "id" and "source" in outputs.frame:
        ours, theirs = (
            normalize(f["source"].fillna("").tolist()) for f in (outputs.frame, matched)
        )
        if strays.size or ours != theirs:
            return _join(name, outputs, tests, "source", notes)
    _locate(outputs.frame.iloc[strays], "kept {} whose source is not in the test set", notes)
    missing = known.iloc[np.setdiff1d(np.arange(len(known)), rows)]
    _locate(missing, f"{name} has no output for {{}}", notes, "source")
    return _fill(outputs.frame, matched)
