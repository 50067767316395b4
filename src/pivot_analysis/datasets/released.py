"""Released and user-configured system outputs, as one pairs frame for a dataset."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets.records import Described
from pivot_analysis.datasets.registry import Entry, expand, references
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import Paths, Store
from pivot_analysis.datasets.textfiles import decode_labels, read_lines, read_rows, unescape
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.systems import PAIR_COLUMNS, load_system
from pivot_analysis.options import options_from


def collect_systems(
    record: Mapping[str, Any], settings: Mapping[str, Any], classes: Sequence[str], sources: Sources
) -> tuple[pd.DataFrame, Described]:
    """All pairs of a dataset, and a description of each system, missing ones included."""
    frames: dict[str, pd.DataFrame] = {}
    described: Described = {}
    store = Store(sources)
    dataset = {} if settings.get("path") else sources.registry.dataset(record["dataset"])
    for name, declared in dataset.get("systems", {}).items():
        origin = sources.registry.file(references(declared)[-1])
        credit = ", in ".join(filter(None, [declared.get("credit"), origin.origin]))
        described[name] = _describe(declared, "model", credit) | {"licence": origin.licence}
        if name in record["missing_systems"]:
            described[name] |= {"status": "missing", "reason": record["missing_systems"][name]}
            continue
        try:
            paths = store.fetch(references(declared))
        except Unavailable as error:
            raise PivotError(
                f"The outputs of {name} cannot be had again ({error}). Set PIVOT_MIRROR, or go "
                f"on without them after the target refresh_{record['dataset']}."
            ) from error
        frames[name] = read_released(dataset, declared, paths)

    for name, declared in (settings.get("systems") or {}).items():
        if name in described:
            raise InputError(
                f"datasets.{record['dataset']}.systems.{name}: a released system has that name. "
                "Give yours another."
            )
        kind = "synthetic" if settings.get("synthetic") else "user"
        described[name] = _describe({"tokenized": False, **declared}, kind, declared.get("credit"))
        frames[name], warnings = _read_own(name, declared, classes)
        described[name]["notes"] += warnings

    for name, frame in frames.items():
        described[name]["pairs"] = len(frame)
    named = [
        frame.assign(system=name).reindex(columns=PAIR_COLUMNS) for name, frame in frames.items()
    ]
    parts = [frame.astype("string") for frame in named or [pd.DataFrame(columns=PAIR_COLUMNS)]]
    return pd.concat(parts, ignore_index=True), described


def _describe(declared: Mapping[str, Any], kind: str, credit: str | None) -> dict[str, Any]:
    return {
        "kind": declared.get("kind", kind),
        "role": declared.get("role"),
        "credit": credit or "",
        "licence": "",
        "tokenized": declared.get("tokenized", True),
        "status": "ok",
        "reason": "",
        "pairs": 0,
        "notes": list(declared.get("notes", [])),
    }


def _read_own(
    name: str, declared: Mapping[str, Any], classes: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:

    def files(key: str) -> list[Path]:
        """Plain paths and no patterns, so that the workflow can watch every file."""
        given = [declared[key]] if isinstance(declared[key], str) else declared[key]
        paths = [Path(path).expanduser() for path in given]
        if absent := [path for path in paths if not path.exists()]:
            raise InputError(f"systems.{name}.{key}: there is no file at {absent[0]}.")
        return paths

    outputs = files("path")
    sources = files("sources") if "sources" in declared else None
    spec = outputs[0] if len(outputs) == 1 else outputs
    loaded = load_system(name, spec, classes, options_from(PairOptions, declared, sources=sources))
    return loaded.pairs, list(loaded.warnings)


def read_released(dataset: Entry, declared: Entry, paths: Paths) -> pd.DataFrame:
    """One system's pairs. Each source comes from the row that holds its output, where it can."""
    if "csv" in declared:
        frame = _from_csv(declared, paths)
    else:
        blocks = _from_tabs(declared, paths) if "tabs" in declared else _from_lines(declared, paths)
        frame = _with_directions(blocks, declared, dataset["classes"])
    for column in ("source", "output"):
        texts = frame[column].map(unescape) if dataset.get("unescape") else frame[column]
        frame[column] = texts.str.strip()
    return frame


def _from_csv(declared: Entry, paths: Paths) -> pd.DataFrame:
    """The column named `target` holds the output, and `t_label` the class it aims at."""
    rows = pd.DataFrame(read_rows(paths[declared["csv"]]))
    frame = rows[["id", "source"]].assign(output=rows["target"])
    for ours, theirs in (("source_class", "s_label"), ("target", "t_label")):
        frame[ours] = decode_labels(rows[theirs], declared["codes"], declared["csv"])
    return frame


def _from_tabs(declared: Entry, paths: Paths) -> list[list[tuple[str, str]]]:
    column = declared.get("output_column", 1)
    blocks = []
    for file in expand(declared["tabs"]):
        # Not trimmed before the split: an empty output is a field too.
        lines = paths[file].read_bytes().decode("utf-8-sig", errors="ignore").split("\n")
        rows = [line.split("\t") for line in lines if line.strip()]
        if any(len(row) <= column for row in rows):
            raise InputError(f"{file} has a line with fewer than {column + 1} fields.")
        blocks.append([(row[0], row[column]) for row in rows])
    return blocks


def _from_lines(declared: Entry, paths: Paths) -> list[list[tuple[str, str]]]:
    blocks = []
    for files in zip(expand(declared["sources"]), expand(declared["outputs"]), strict=True):
        sources, outputs = (read_lines(paths[file], Counter()) for file in files)
        if len(sources) != len(outputs):
            raise InputError(f"{files[0]} has {len(sources)} lines, {files[1]} {len(outputs)}.")
        blocks.append(list(zip(sources, outputs, strict=True)))
    return blocks


def _with_directions(
    blocks: list[list[tuple[str, str]]], declared: Entry, classes: Sequence[str]
) -> pd.DataFrame:
    """`targets` has one class for each file, or for each equal part of a single file."""
    targets = declared["targets"]
    if len(blocks) == 1 and len(blocks[0]) % len(targets) == 0:
        size = len(blocks[0]) // len(targets)
        blocks = [blocks[0][index * size : (index + 1) * size] for index in range(len(targets))]
    if len(blocks) != len(targets) or not set(targets) <= set(classes):
        raise InputError(f"The targets {targets} do not fit {references(declared)[-1]}.")
    rows = []
    for block, target in zip(blocks, targets, strict=True):
        others = [name for name in classes if name != target]
        origin = others[0] if len(others) == 1 and not declared.get("neutral") else None
        rows += [(source, output, target, origin) for source, output in block]
    return pd.DataFrame(rows, columns=["source", "output", "target", "source_class"])
