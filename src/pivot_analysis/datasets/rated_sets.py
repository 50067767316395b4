"""Reading the rated sets that ``catalog/ratings.yaml`` declares.

A table has the `COLUMNS`. A rating is NaN where it was not asked.
"""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.datasets.declarations import RatedPart, RatedSet, expand
from pivot_analysis.datasets.ratings import LI, MIR, RATED, read_resource
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import Store
from pivot_analysis.datasets.textfiles import ENCODING, decode_labels
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.table import read_table

RATINGS = [*RATED, "human_overall"]
COLUMNS = ["task", "corpus", "item", "systems", "source", "output", "reference", "target", *RATINGS]
_RESOURCES = {LI: "li_ratings", MIR: "mir_ratings"}


def load_rated_set(declared: RatedSet, released: pd.DataFrame, sources: Sources) -> pd.DataFrame:
    """Fetch and read a whole set. `released` holds the outputs that a `study` rated."""
    if not declared.study:
        return read_rated_set(declared, Store(sources).fetch(declared.references()))
    name, part = _RESOURCES[declared.study], declared.parts[0]
    paths = Store(sources).fetch(sources.registry.resources[name])
    table = read_resource(name, paths, part.corpus, released)
    return table.assign(task=part.task, corpus=part.corpus, reference="").reindex(columns=COLUMNS)


def read_rated_set(declared: RatedSet, paths: Mapping[str, Path]) -> pd.DataFrame:
    """A row for each rated output. An `item` is a source, or in a paired set one comparison."""
    tables = []
    for part in declared.parts:
        for file in expand(part.table):
            try:
                table = _read_part(part, file, paths[file])
            except (KeyError, ValueError) as error:
                raise InputError(f"{file} is not as declared: {error!r}.") from error
            if declared.paired:
                table["item"] = [f"{file} {row}" for row in range(len(table))]
            tables.append(table)
    both = pd.concat(tables, ignore_index=True).reindex(columns=COLUMNS)
    both["item"] = pd.factorize(both["item"])[0]
    keys = ["item", "systems", "target", pd.Series(normalize(both["output"]), name="text")]
    merging = {column: "mean" if column in RATINGS else "first" for column in both}
    return both.groupby(keys, sort=False).agg(merging).reset_index(drop=True)


def _read_part(part: RatedPart, file: str, path: Path) -> pd.DataFrame:
    rows: Any
    if part.tabs:
        rows = pd.Series(read_lines(path, encoding=ENCODING)[1:]).str.split("\t", expand=True)
    else:
        rows = read_table(path, encoding=ENCODING).frame
    rows = rows.iloc[: part.rows].reset_index(drop=True)
    target = rows[part.target_column] if part.target_column else part.target
    name = PurePosixPath(file).parent.name if part.system_folders else part.name
    table = pd.DataFrame({"source": rows[part.source], "output": rows[part.output]}).assign(
        task=part.task,
        corpus=part.corpus,
        item=rows[part.item] if part.item else normalize(rows[part.source]),
        reference="" if part.reference == "" else rows[part.reference],
        target=decode_labels(target, part.targets, file) if part.targets else target,
        systems=rows[part.system] if part.system else name,
    )
    for aspect, named in part.ratings.items():
        answers = rows[[named] if isinstance(named, int) else expand(named)]
        if part.codes:
            answers = answers.apply(decode_labels, args=(part.codes, file))
        rating = answers.apply(pd.to_numeric).mean(axis=1)
        if aspect in part.floors:
            rating = rating.clip(lower=part.floors[aspect])
        table[f"human_{aspect}"] = rating
    return table
