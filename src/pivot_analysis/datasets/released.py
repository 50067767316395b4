"""Released and user-configured system outputs, as one pairs frame for a dataset."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets.declarations import Dataset, ReleasedSystem, expand
from pivot_analysis.datasets.records import Edition, SystemInfo
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import Paths, Store
from pivot_analysis.datasets.textfiles import decode_labels, read_lines, read_rows, unescape
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.systems import PAIR_COLUMNS, System, load_system
from pivot_analysis.options import options_from


def collect_systems(
    edition: Edition, settings: Mapping[str, Any], classes: Sequence[str], sources: Sources
) -> tuple[pd.DataFrame, dict[str, SystemInfo]]:
    """All pairs of a dataset, and a description of each system, missing ones included."""
    frames: dict[str, pd.DataFrame] = {}
    systems: dict[str, SystemInfo] = {}
    if not settings.get("path"):
        dataset = sources.registry.dataset(edition.dataset)
        for name, declared in dataset.systems.items():
            file = sources.registry.file(declared.references()[-1])
            credit = ", in ".join(filter(None, [declared.credit, file.origin]))
            info = options_from(SystemInfo, vars(declared), credit=credit, licence=file.licence)
            if reason := edition.missing_systems.get(name):
                systems[name] = replace(info, status="missing", reason=reason)
                continue
            try:
                paths = Store(sources).fetch(declared.references())
            except Unavailable as error:
                raise PivotError(
                    f"The outputs of {name} are no longer available ({error}). Set PIVOT_MIRROR, "
                    f"or run the target refresh_{edition.dataset} to go on without them."
                ) from error
            frames[name] = read_released(dataset, declared, paths)
            systems[name] = replace(info, pairs=len(frames[name]))

    defaults = {"kind": "synthetic" if settings.get("synthetic") else "user", "tokenized": False}
    for name, entry in (settings.get("systems") or {}).items():
        if name in systems:
            raise InputError(
                f"datasets.{edition.dataset}.systems.{name}: a released system has that name. "
                "Give yours another."
            )
        own = _read_own(name, entry, classes)
        frames[name] = own.pairs
        systems[name] = options_from(
            SystemInfo, defaults | entry, pairs=len(own.pairs), notes=own.warnings, own=True
        )

    named = [frame.assign(system=name) for name, frame in frames.items()] or [pd.DataFrame()]
    parts = [frame.reindex(columns=PAIR_COLUMNS).astype("string") for frame in named]
    return pd.concat(parts, ignore_index=True), systems


def _read_own(name: str, entry: Mapping[str, Any], classes: Sequence[str]) -> System:
    def files(key: str) -> list[Path]:
        """Plain paths and no patterns, so that the workflow can watch every file."""
        given = [entry[key]] if isinstance(entry[key], str) else entry[key]
        paths = [Path(path).expanduser() for path in given]
        if absent := [path for path in paths if not path.exists()]:
            raise InputError(f"systems.{name}.{key}: there is no file at {absent[0]}.")
        return paths

    outputs = files("path")
    sources = files("sources") if "sources" in entry else None
    options = options_from(PairOptions, entry, sources=sources)
    return load_system(name, outputs[0] if len(outputs) == 1 else outputs, classes, options)


def read_released(dataset: Dataset, declared: ReleasedSystem, paths: Paths) -> pd.DataFrame:
    """One system's pairs. Each source comes from the row that holds its output, where it can."""
    if declared.csv:
        frame = _from_csv(declared, paths)
    else:
        blocks = _from_tabs(declared, paths) if declared.tabs else _from_lines(declared, paths)
        frame = _with_directions(blocks, declared, dataset.classes)
    for column in ("source", "output"):
        texts = frame[column].map(unescape) if dataset.unescape else frame[column]
        frame[column] = texts.str.strip()
    return frame


def _from_csv(declared: ReleasedSystem, paths: Paths) -> pd.DataFrame:
    """The column named `target` holds the output, and `t_label` the class it aims at."""
    rows = pd.DataFrame(read_rows(paths[declared.csv]))
    frame = rows[["id", "source"]].assign(output=rows["target"])
    for ours, theirs in (("source_class", "s_label"), ("target", "t_label")):
        frame[ours] = decode_labels(rows[theirs], declared.codes, declared.csv)
    return frame


def _from_tabs(declared: ReleasedSystem, paths: Paths) -> list[list[tuple[str, str]]]:
    column = declared.output_column
    blocks = []
    for file in expand(declared.tabs):
        # Not trimmed before the split: an empty output is a field too.
        lines = paths[file].read_bytes().decode("utf-8-sig", errors="ignore").split("\n")
        rows = [line.split("\t") for line in lines if line.strip()]
        if any(len(row) <= column for row in rows):
            raise InputError(f"{file} has a line with fewer than {column + 1} fields.")
        blocks.append([(row[0], row[column]) for row in rows])
    return blocks


def _from_lines(declared: ReleasedSystem, paths: Paths) -> list[list[tuple[str, str]]]:
    blocks = []
    for files in zip(expand(declared.sources), expand(declared.outputs), strict=True):
        sources, outputs = (read_lines(paths[file], Counter()) for file in files)
        if len(sources) != len(outputs):
            raise InputError(f"{files[0]} has {len(sources)} lines, {files[1]} {len(outputs)}.")
        blocks.append(list(zip(sources, outputs, strict=True)))
    return blocks


def _with_directions(
    blocks: list[list[tuple[str, str]]], declared: ReleasedSystem, classes: Sequence[str]
) -> pd.DataFrame:
    """`targets` has one class for each file, or for each equal part of a single file."""
    targets = declared.targets
    if len(blocks) == 1 and len(blocks[0]) % len(targets) == 0:
        size = len(blocks[0]) // len(targets)
        blocks = [blocks[0][index * size : (index + 1) * size] for index in range(len(targets))]
    if len(blocks) != len(targets) or not set(targets) <= set(classes):
        raise InputError(f"The targets {targets} do not fit {declared.references()[-1]}.")
    rows = []
    for block, target in zip(blocks, targets, strict=True):
        others = [name for name in classes if name != target]
        origin = others[0] if len(others) == 1 and not declared.neutral else None
        rows += [(source, output, target, origin) for source, output in block]
    return pd.DataFrame(rows, columns=["source", "output", "target", "source_class"])
