"""People's reference rewrites, matched to the pairs of each system."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import column_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.outputs import TextFile, read_texts
from pivot_analysis.inputs.pairs import System
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.source import Source
from pivot_analysis.inputs.specs import files_named
from pivot_analysis.inputs.systems import as_column, read_sources
from pivot_analysis.inputs.table import open_table
from pivot_analysis.inputs.targets import ClassMatcher
from pivot_analysis.inputs.typed_tables import is_in_memory, table_in_memory
from pivot_analysis.messages import listing, plural

_REFERENCE_COLUMN = re.compile(r"(ref|reference|gold|human)(text|output|rewrite)?\d*")


def with_references(
    systems: Sequence[System], given: Any, classes: Sequence[str], options: PairOptions
) -> list[System]:
    """The systems with the column `references`, which holds a tuple of texts for each pair.

    `given` is one set of references or a list of sets. A set is a table with the sources, or else
    a file or a list with one reference for each source, in their order.
    """
    notes, tables, readings = Notes(), [], []
    matcher = ClassMatcher(classes, options.labels)
    for spec in _sets(given):
        files = [
            file for each in files_named(spec) for file in _read(each, options, classes, notes)
        ]
        readings += [_reading_of(file) for file in files]
        keyed = [file for file in files if "source" in file.frame]
        tables += [_with_targets(file, matcher, notes) for file in keyed]
        if bare := [file for file in files if "source" not in file.frame]:
            tables += _aligned(bare, systems, options)
    found = []
    for system in systems:
        each = zip(*(_matched(system.pairs, table) for table in tables), strict=True)
        texts = [tuple(text for part in parts for text in part if text) for parts in each]
        if not any(texts):
            raise InputError(f"{system.name}: none of its sources has a reference.")
        if lacking := sum(not each for each in texts):
            notes.say(
                system.name,
                f"BLEU and chrF leave out {plural(lacking, 'pair')} without a reference",
            )
        pairs = system.pairs.assign(references=pd.Series(texts, system.pairs.index, object))
        warnings, notes = [*system.warnings, *notes.messages()], Notes()
        found.append(
            replace(system, pairs=pairs, warnings=warnings, readings=[*system.readings, *readings])
        )
    return found


def _sets(given: Any) -> list[Any]:
    """In a list of strings, the strings are references unless they all name files."""
    if isinstance(given, str | os.PathLike | pd.DataFrame | dict):
        return [given]
    if not (items := list(given)):
        raise InputError("The list of references is empty.")
    if all(isinstance(item, str) or pd.isna(item) is True for item in items):
        files = (file for item in items for file in files_named(str(item)))
        return items if all(map(os.path.lexists, files)) else [{"reference": items}]
    is_file = str | os.PathLike | pd.DataFrame | dict
    return [item if isinstance(item, is_file) else as_column(item, "reference") for item in items]


def _read(
    data: Any, options: PairOptions, classes: Sequence[str], notes: Notes
) -> Iterator[TextFile]:
    """A file once for each of its columns of references, which it then calls `output`."""
    if is_in_memory(data):
        table = table_in_memory(data, "references")
    else:
        table = open_table(Source(data, options.encoding), Notes(), options.sheet, ["reference"])
    named = [name for name in table.columns if _REFERENCE_COLUMN.fullmatch(column_key(name))]
    columns: list[str | None] = [*named] or [None]
    for column in columns:
        own = replace(options, output_column=column, id_column=None)
        yield read_texts(data, "output", own, ("source", "target"), classes, notes)


def _reading_of(file: TextFile) -> Reading:
    columns = {role.replace("output", "reference"): c for role, c in file.reading.columns.items()}
    return replace(file.reading, columns=columns, classes_from=None)


def _with_targets(file: TextFile, matcher: ClassMatcher, notes: Notes) -> pd.DataFrame:
    table = file.frame[file.frame["source"] != ""].reindex(columns=["source", "output", "target"])
    labels = [label for label in table["target"].dropna().unique() if label]
    names = {label: matcher.require(label, file.name, file.name, notes) for label in labels}
    return table.assign(target=table["target"].map(names))


def _aligned(
    files: list[TextFile], systems: Sequence[System], options: PairOptions
) -> list[pd.DataFrame]:
    """Files without sources. Each matches the sources line by line, or all of them end to end."""
    names, base = listing(dict.fromkeys(file.name for file in files)), systems[0].pairs
    orders = [normalize(system.pairs["source"]) for system in systems]
    if options.sources is not None:
        base = pd.DataFrame({"source": read_sources(options.sources, options), "target": None})
    elif any(order != orders[0] for order in orders):
        raise InputError(
            f"{names}: the systems differ in their sources, so references cannot be paired line by "
            "line. Give --source, or a table with the columns source and reference."
        )
    size = _filled(base["source"])
    columns = [list(file.frame["output"]) for file in files]
    if not all(_filled(column) <= size <= len(column) for column in columns):
        columns = [[text for column in columns for text in column]]
    if not _filled(columns[0]) <= size <= len(columns[0]):
        raise InputError(
            f"{names}: {plural(len(columns[0]), 'reference')} for {plural(size, 'source')}, so "
            "they cannot be paired line by line. Give a table with source and reference."
        )
    tables = [
        base[["source", "target"]].iloc[:size].assign(output=column[:size]) for column in columns
    ]
    return [table[table["source"] != ""] for table in tables]


def _filled(texts: Any) -> int:
    """The number of texts, without the blank ones at the end."""
    return max((row + 1 for row, text in enumerate(texts) if text), default=0)


def _matched(pairs: pd.DataFrame, table: pd.DataFrame) -> list[list[str]]:
    """Row by row if the table has the same sources, and otherwise all that it has for a source."""
    ours, theirs = (
        list(zip(normalize(each["source"]), each["target"], strict=True)) for each in (pairs, table)
    )

    def suits(target: Any, wanted: Any) -> bool:
        return pd.isna(target) or pd.isna(wanted) or target == wanted

    rows = zip(ours, theirs, strict=False)
    if len(ours) == len(theirs) and all(a[0] == b[0] and suits(a[1], b[1]) for a, b in rows):
        return [[text] for text in table["output"]]
    by_source: dict[str, list[tuple[Any, str]]] = {}
    for (source, target), text in zip(theirs, table["output"], strict=True):
        by_source.setdefault(source, []).append((target, text))
    return [
        [text for t, text in by_source.get(source, []) if suits(t, wanted)]
        for source, wanted in ours
    ]
