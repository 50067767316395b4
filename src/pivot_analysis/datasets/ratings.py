"""Reading the public human ratings that ``catalog/ratings.yaml`` declares.

A table has the `COLUMNS`. A rating is NaN where it was not asked. Workers' ids are never read.
"""

import csv
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.datasets.declarations import RatedPart, RatedSet, expand
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import Store, fetch_resource
from pivot_analysis.datasets.textfiles import ENCODING, decode_labels
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.table import read_table

LI, MIR = "Li", "Mir"
"""The studies of Li et al. (2018) and Mir et al. (2019), whose files have forms of their own."""
LI_MODELS = [
    "CA",
    "StyleEmbedding",
    "MultiDecoder",
    "TemplateBased",
    "RetrieveOnly",
    "DeleteOnly",
    "DeleteAndRetrieve",
]
RATED = ["human_style", "human_content", "human_fluency"]
RATINGS = [*RATED, "human_overall"]
COLUMNS = ["task", "corpus", "item", "systems", "source", "output", "reference", "target", *RATINGS]
_LI_QUESTIONS = dict(zip(RATED, ("sentiment", "topic", "grammaticality"), strict=True))
_MIR_QUESTIONS = {
    "human_style": "style_transfer_intensity",
    "human_content": "content_preservation",
}
_MIR_FAMILIES = {"CA": "CAAE"}


def load_rated_set(declared: RatedSet, released: pd.DataFrame, sources: Sources) -> pd.DataFrame:
    """Fetch and read a whole set. `released` holds the outputs that a `study` rated."""
    if not declared.study:
        return read_rated_set(declared, Store(sources).fetch(declared.references()))
    part = declared.parts[0]
    if declared.study == LI:
        files = fetch_resource("li_ratings", sources)
        table = read_li(files[f"evaluation/human_ratings/ratings-{part.corpus}.csv"], released)
    else:
        table = read_mir(fetch_resource("mir_ratings", sources), released)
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
    rated = both.groupby(keys, sort=False).agg(merging).reset_index(drop=True)
    return rated.assign(human_overall=rated[RATED].prod(axis=1)) if declared.product else rated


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
        table[f"human_{aspect}"] = answers.apply(pd.to_numeric).mean(axis=1)
    return table


def _key(text: str) -> str:
    return " ".join(text.lower().split())


def read_li(path: Path, pairs: pd.DataFrame) -> pd.DataFrame:
    """Each row of the file rates eight shuffled outputs of one source.

    The file names no systems, so they are found by text in `pairs`. An output that several
    systems gave lists them all, separated by tabs.
    """
    systems: dict[tuple[str, str], dict[str, None]] = {}
    rated = pairs[pairs["system"].isin([*LI_MODELS, "Human"])]
    for system, source, output in rated[["system", "source", "output"]].to_numpy():
        systems.setdefault((_key(source), _key(output)), {})[system] = None
    rows = []
    with path.open(encoding="utf-8", newline="") as file:
        for item, row in enumerate(csv.DictReader(file)):
            shown = zip(row["Input.origs"].split("\t"), row["Input.mods"].split("\t"), strict=True)
            for slot, (source, output) in enumerate(shown):
                names = "\t".join(systems.get((_key(source), _key(output)), ()))
                answers = (row[f"Answer.{question}-{slot}"] for question in _LI_QUESTIONS.values())
                scores = [float(answer.rpartition("=")[2]) for answer in answers]
                rows.append((LI, item, names, source, output, row["Input.target"], *scores))
    columns = ["study", "item", "systems", "source", "output", "target", *RATED]
    return pd.DataFrame(rows, columns=columns)


def read_mir(files: Mapping[str, Path], pairs: pd.DataFrame) -> pd.DataFrame:
    """Mean ratings, one for each output of each `Mir ...` system in `pairs`, in their order."""
    tables = []
    for system, rows in pairs.groupby("system", sort=False):
        if not (parts := re.fullmatch(r"Mir (\w+) (\w+)=([\d.]+)", str(system))):
            continue
        stem = f"{_MIR_FAMILIES.get(parts[1], parts[1])}_{parts[2]}_{parts[3].replace('.', '_')}"
        table = rows[["source", "output", "target"]].reset_index(drop=True)
        for column, folder in _MIR_QUESTIONS.items():
            values = np.load(files[f"evaluations/human/{folder}/{stem}.npy"], allow_pickle=False)
            if values.shape != (len(table),):
                raise InputError(f"{system} has {len(table)} outputs and {values.size} ratings.")
            table[column] = values.astype(float)
        tables.append(table.assign(study=MIR, item=table.index, systems=system))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def success(ratings: pd.DataFrame) -> pd.Series:
    """Li et al.'s success: at least 4 of 5 on all three questions."""
    return (ratings[RATED] >= 4).all(axis=1)


def by_system(ratings: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """Items by systems. Systems that gave the same output share the mean of its slots."""
    table = ratings[["item"]].assign(system=ratings["systems"].str.split("\t"), value=values)
    table = table.explode("system")
    return table[table["system"] != ""].pivot_table("value", "item", "system", "mean")
