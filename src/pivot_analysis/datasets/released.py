"""Released and user-configured system outputs, as one pairs frame for a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets.declarations import Dataset, ReleasedSystem, expand
from pivot_analysis.datasets.editions import fetch_again
from pivot_analysis.datasets.records import Edition, SystemInfo
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import Paths
from pivot_analysis.datasets.textfiles import ENCODING, decode_labels, unescape
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.delimited import Delimited
from pivot_analysis.inputs.joins import rows_of
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import Source
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import PAIR_COLUMNS, System
from pivot_analysis.inputs.systems import load_system, read_pairs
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
            paths = fetch_again(declared.references(), edition, sources)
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
        info = options_from(SystemInfo, defaults | entry, pairs=len(own.pairs), own=True)
        systems[name] = replace(info, notes=own.warnings, readings=tuple(map(str, own.readings)))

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
    """One system's pairs, with the names of their classes."""
    options = PairOptions(encoding=ENCODING)
    if declared.csv:
        frame = read_pairs(paths[declared.csv], options=options)
        for column in ("source_class", "target"):
            frame[column] = decode_labels(frame[column], declared.codes, declared.csv)
    elif declared.tabs:
        blocks = [_read_tabs(paths[file], declared.output_column) for file in expand(declared.tabs)]
        frame = _with_directions(blocks, declared, dataset.classes)
    else:
        files = zip(expand(declared.outputs), expand(declared.sources), strict=True)
        blocks = [read_pairs(paths[outputs], paths[sources], options) for outputs, sources in files]
        frame = _with_directions(blocks, declared, dataset.classes)
    if dataset.unescape:
        for column in ("source", "output"):
            frame[column] = frame[column].map(unescape).str.strip()
    return frame


def _read_tabs(path: Path, output_column: int) -> pd.DataFrame:
    """The catalog's tab files have no header, so none is looked for."""
    grid = Delimited(Source(path, PairOptions(encoding=ENCODING)), "\t", bare=True)
    if len(grid.names) <= output_column:
        raise InputError(f"{path} has fewer than {output_column + 1} fields.")
    table = Table(str(path), "TSV", grid.names, grid.batches(), grid.source.notes).load()
    return rows_of(table, {"source": 0, "output": output_column})


def _with_directions(
    blocks: list[pd.DataFrame], declared: ReleasedSystem, classes: Sequence[str]
) -> pd.DataFrame:
    """Join the files' pairs, and give each the target that the catalog declares."""
    targets = declared.targets
    sizes = [len(block) for block in blocks]
    if len(blocks) == 1 and targets and sizes[0] % len(targets) == 0:
        sizes = [sizes[0] // len(targets)] * len(targets)
    if len(sizes) != len(targets) or not set(targets) <= set(classes):
        raise InputError(f"The targets {targets} do not fit {declared.references()[-1]}.")
    frame = pd.concat(blocks, ignore_index=True)[["source", "output"]]
    frame["target"] = pd.Index(targets).repeat(sizes)
    if len(classes) == 2 and not declared.neutral:
        frame["source_class"] = frame["target"].map(dict(zip(classes, classes[::-1], strict=True)))
    return frame
