"""Pairing outputs with their sources: on an id, on the source text, or line by line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import natural_order
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.outputs import TextFile
from pivot_analysis.messages import plural, quoted


def pair_files(
    name: str,
    outputs: Sequence[TextFile],
    sources: Sequence[TextFile],
    stated_id: bool,
    notes: Notes,
) -> pd.DataFrame:
    """The pairs of the system `name`, without those whose source is blank.

    `stated_id` says that the user named the column of ids.
    """
    frame = pd.concat(list(_paired(name, outputs, sources, stated_id, notes)))
    blank = (frame["source"] == "").to_numpy()
    _note(frame[blank & (frame["output"] != "").to_numpy()], "skipped {} without a source", notes)
    if blank.all():
        raise InputError(f"{outputs[0].name}: has no pairs with a source. Check the export.")
    return frame[~blank].reset_index(drop=True)


def _paired(
    name: str,
    outputs: Sequence[TextFile],
    sources: Sequence[TextFile],
    stated_id: bool,
    notes: Notes,
) -> Iterator[pd.DataFrame]:
    if not sources:
        for file in outputs:
            if "source" not in file.frame:
                raise InputError(
                    f"{file.name}: has outputs but no source column. Name it with --source-column, "
                    "or give the sources with --source FILE or as NAME=SOURCES:OUTPUTS."
                )
            yield file.frame
        return
    if len(outputs) != len(sources) or all({"source", "id"} & set(f.frame) for f in outputs):
        outputs, sources = [_concat(outputs)], [_concat(sources)]
    for file, tests in zip(outputs, sources, strict=True):
        on_id = "id" in file.frame and "id" in tests.frame
        if on_id or "source" in file.frame:
            yield _join(name, file, tests, "id" if on_id else "source", notes)
        else:
            if "id" in file.frame:
                _check_unused_ids(file, tests, stated_id, notes)
            yield _align(file, tests)


def _check_unused_ids(outputs: TextFile, tests: TextFile, stated: bool, notes: Notes) -> None:
    """Outputs whose ids are out of order may have come back in another order than the sources."""
    ids, form = [str(each) for each in outputs.frame["id"]], tests.reading.format
    in_order = ids == sorted(ids, key=natural_order)
    if stated and not in_order:
        raise InputError(
            f"{outputs.name}: its ids are not in order, and {tests.name} has none to join them on. "
            "Give the sources as a table with that column, or leave out --id-column to pair by row."
        )
    if form != "in memory" and not (in_order and form == "lines"):
        notes.say(tests.name, "has no ids, so it was paired by row; --id-column names them")


def _concat(files: Sequence[TextFile]) -> TextFile:
    for file in files:
        if ("source" in file.frame) != ("source" in files[0].frame):
            raise InputError(
                f"{files[0].name} and {file.name}: only one of them holds sources. For files that "
                "match line by line, write NAME=SOURCES:OUTPUTS."
            )
    name, frames = ", ".join(file.name for file in files), [file.frame for file in files]
    return replace(files[0], name=name, frame=pd.concat(frames))


def _note(rows: pd.DataFrame, message: str, notes: Notes, noun: str = "row") -> None:
    for file, part in rows.groupby("file", sort=False):
        notes.count(str(file), message, part.index, str(rows.index.name or "row"), noun)


def _align(outputs: TextFile, tests: TextFile) -> pd.DataFrame:
    """Pair line by line. Only blank lines at the very end may differ."""
    n_sources, n_outputs = (
        int(np.flatnonzero(texts != "").max(initial=-1)) + 1
        for texts in (tests.frame["source"], outputs.frame["output"])
    )
    if not n_outputs <= n_sources <= len(outputs.frame):
        raise InputError(
            f"{outputs.name} has {plural(n_outputs, 'line')} of outputs and {tests.name} has "
            f"{n_sources:,} of sources, so they cannot be paired line by line. Keep an empty line "
            "for each empty output, or give a table with source and output columns."
        )
    return _fill(outputs.frame.iloc[:n_sources], tests.frame.iloc[:n_sources])


def _join(name: str, outputs: TextFile, tests: TextFile, on: str, notes: Notes) -> pd.DataFrame:
    """Pair on the column `on`, which is `id` or `source`."""
    known = tests.frame[tests.frame["source"] != ""]
    texts = (frame[on].tolist() for frame in (known, outputs.frame))
    rows = _matching_rows(*(pd.Series(each if on == "id" else normalize(each)) for each in texts))
    if (strays := np.flatnonzero(rows < 0)).size and "source" not in outputs.frame:
        raise InputError(
            f"{outputs.place(strays[0])}: the id {quoted(outputs.frame[on].iloc[strays[0]])} is "
            f"repeated, or is not in {tests.name}. Give the sources that these outputs came from."
        )
    if len(strays) > len(rows) / 2 and outputs.reading.columns["source"].isdecimal():
        raise InputError(
            f"{outputs.name}: has several columns and no header, and the first does not hold the "
            f"sources in {tests.name}. Give the outputs' number with --output-column."
        )
    matched = known.reset_index(drop=True).reindex(rows)
    if on == "id" and "source" in outputs.frame:
        ours, theirs = (f["source"].fillna("").tolist() for f in (outputs.frame, matched))
        if strays.size or normalize(ours) != normalize(theirs):
            return _join(name, outputs, tests, "source", notes)
    _note(outputs.frame.iloc[strays], "kept {} whose source is not in the test set", notes)
    missing = known.iloc[np.setdiff1d(np.arange(len(known)), rows)]
    _note(missing, f"{name} has no output for {{}}", notes, "source")
    return _fill(outputs.frame, matched)


def _matching_rows(sources: pd.Series, outputs: pd.Series) -> np.ndarray:
    """For the n-th output with some key, the n-th source with that key, or -1.

    If every source has an output, further ones are more outputs for the same sources.
    """
    turns = [keys.groupby(keys, dropna=False).cumcount() for keys in (sources, outputs)]
    index = pd.MultiIndex.from_arrays([sources, turns[0]])
    if index.isin(pd.MultiIndex.from_arrays([outputs, turns[1]])).all():
        turns[1] %= outputs.map(sources.value_counts()).fillna(1).astype(int)
    return index.get_indexer(pd.MultiIndex.from_arrays([outputs, turns[1]]))


def _fill(outputs: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """What the outputs do not say themselves is taken from the matching rows of the test set."""
    frame = outputs.copy()
    for column in tests.columns.intersection(["source", "target", "source_class", "id"]):
        values, own = tests[column].to_numpy(), frame.get(column)
        frame[column] = values if own is None else np.where(own.notna(), own, values)
    return frame
