"""People's reference rewrites, matched to the pairs of each system."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs import joins
from pivot_analysis.inputs.columns import are_texts, by_position, holds_texts, named_column, only
from pivot_analysis.inputs.layout import Table, holds_several
from pivot_analysis.inputs.names import NO_LABEL, column_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import System
from pivot_analysis.inputs.specs import files_named
from pivot_analysis.inputs.systems import PairReader, TextFile, concat
from pivot_analysis.messages import plural, quoted

_REFERENCE = re.compile(r"(ref|gold|human|expected)(erence|ref|text|output|rewrite)*s?(\d*|[a-h])")
_TARGET_TEXT = re.compile(r"(target|tgt|trg|groundtruth)(text|sentence)?s?\d*")


def with_references(
    systems: Sequence[System], given: Any, classes: Sequence[str], options: PairOptions
) -> list[System]:
    """The systems with the column `references`, which holds a tuple of texts for each pair.

    `given` is one set of references or a list of sets. A set is a table with the sources or their
    ids, or else has one row for each source, in their order. No system is scored against itself.
    """
    reader = systems[0].reader or PairReader(options, classes)
    keys = {"source", *["id"] * all(system.pairs["id"].notna().all() for system in systems)}
    files: list[TextFile] = []
    sets: list[pd.DataFrame] = []
    for spec in _sets(given):
        read = [_read(table, reader) for table in reader.tables(spec, "reference")]
        sets += [file.rows for file in read if keys & set(file.rows)]
        sets += _aligned([file for file in read if not keys & set(file.rows)], systems, reader)
        files += read
    found = []
    for system in systems:
        matched = [_matched(system, rows, reader.notes) for rows in sets]
        own = [i for i, each in enumerate(matched) if _holds_outputs(each, system)]
        for i in own:
            pairs = zip(matched[i], system.pairs["output"], strict=True)
            matched[i] = [_without(each, output) for each, output in pairs]
        texts = [sum((each[i] for each in matched), ()) for i in range(len(system.pairs))]
        why = [f"{sets[i]['file'].iloc[0]} holds its own outputs" for i in own[:1]]
        if not any(texts) and (not own or len(systems) == 1):
            problem = ", since ".join(["none of its sources has a reference", *why])
            raise InputError(f"{system.name}: {problem}. See --reference-column.")
        if own:
            reader.notes.say(system.name, f"{why[0]}, which are no references for it")
        if not all(texts):
            lacking = f"{plural(texts.count(()), 'pair')} without a reference"
            reader.notes.say(system.name, f"every score that needs one leaves out {lacking}")
        pairs = system.pairs.assign(references=pd.Series(texts, system.pairs.index, object))
        warnings = [*system.warnings, *reader.warnings(files)]
        readings = [*system.readings, *(file.reading for file in files)]
        found.append(replace(system, pairs=pairs, warnings=warnings, readings=readings))
    return found


def _sets(given: Any) -> list[Any]:
    """In a list of strings, the strings are references unless they all name files."""
    if isinstance(given, str | os.PathLike | pd.DataFrame | pd.Series | dict):
        return [given]
    items = list(given)
    if not items:
        raise InputError("The list of references is empty.")
    if all(isinstance(item, str) or pd.isna(item) is True for item in items):
        exist = (os.path.lexists(file) for item in items for file in files_named(str(item)))
        return items if all(exist) else [items]
    return items


def _read(table: Table, reader: PairReader) -> TextFile:
    """The rows, with a tuple of texts in `references`, and all of them joined in `reference`."""
    options = reader.options
    stated = options.columns("reference") if len(table.columns) > 1 else []
    columns: list[Any] = [named_column(table, "reference", name) for name in stated]
    if table.has_header and len(table.columns) > 1:
        keys = list(map(column_key, table.columns))
        targets = [i for i, key in enumerate(keys) if _TARGET_TEXT.fullmatch(key)]
        texts = [i for i in targets if are_texts(table.sample[i], reader.matcher.classes)]
        named = [i for i, key in enumerate(keys) if _REFERENCE.fullmatch(key)]
        prose = [i for i in named if re.search(r"\w \w|[^\0-\x7f]{4}", "\n".join(table.sample[i]))]
        words = [i for i in named if holds_texts(table.sample[i])]
        columns = columns or prose or texts or words
        only(table, "reference", columns[:1])
        roles = {"source": named_column(table, "text", taken=columns)}
        for role in ("source", "target", "id"):
            name = options.column(role) if column_key(str(options.column(role))) in keys else None
            found = named_column(table, role, name, [*columns, *texts])
            roles[role] = roles.get(role) if found is None else found
        if table.id_is_index:
            roles["id"] = None  # A DataFrame's index need not be the ids of the pairs.
    else:
        roles = by_position(table, "reference", PairOptions(reference_column=stated))
        columns = columns or [roles["reference"]]
        del roles["reference"]
    _, rows, reading = reader.text_file(table, roles)
    cells = zip(*(_cells(table, i) for i in columns), strict=True)
    trimmed = ([text.strip() for cell in row for text in cell] for row in cells)
    rows["references"] = [tuple(t for t in row if t.lower() not in NO_LABEL) for row in trimmed]
    rows["reference"] = rows["references"].map(" ".join)
    used = {f"reference {n}".removesuffix(" 1"): i for n, i in enumerate(columns, 1)}
    shown = {**reading.columns, **table.reading(used, 0).columns}
    return TextFile(table, rows, replace(reading, columns=shown, classes_from=None))


def _cells(table: Table, i: int) -> Iterator[list[str]]:
    """The texts in each cell of a column. In a CSV, a list is as Python or NumPy prints it."""
    column = table.first.columns[i]
    for cell in column.to_pylist() if holds_several(column) else table.frame.iloc[:, i]:
        with suppress(ValueError, SyntaxError, TypeError):
            if re.fullmatch(r"""\[(['"].*['"])?\]|\(['"].*['"],?\)""", cell, re.DOTALL):
                cell = ast.literal_eval(re.sub(r"""(['"])\s+(['"])""", r"\1,\2", cell))
        texts = list(map(str, cell)) if isinstance(cell, list | tuple) else [cell]
        if any(re.match(r"""\[?\{['"]\w+['"]:""", text) for text in texts):
            name = table.columns[i]
            raise InputError(
                f"{table.name}: {quoted(name)} holds objects. Name each text in them by a dotted "
                f"path, as in --reference-column {name}.0.text."
            )
        yield texts


def _holds_outputs(references: Sequence[tuple[str, ...]], system: System) -> bool:
    """Whether every output that has references is itself among them."""
    pairs = zip(system.pairs["output"], references, strict=True)
    found = [output in texts for output, texts in pairs if output and texts]
    return bool(found) and all(found)


def _without(texts: tuple[str, ...], output: str) -> tuple[str, ...]:
    """Another person may have written the same, so only the first copy goes."""
    place = texts.index(output) if output in texts else len(texts)
    return texts[:place] + texts[place + 1 :]


def _aligned(files: list[TextFile], systems: Sequence[System], reader: PairReader) -> list[Any]:
    """Files without sources. Each matches the sources line by line, or all of them end to end."""
    options = reader.options
    first = systems[0]
    tests = first.pairs
    if files and options.sources is not None:
        tests = concat(reader.files(options.sources, "source", options))
    elif files and len({tuple(normalize(system.pairs["source"])) for system in systems}) > 1:
        raise InputError(
            f"{files[0].table.name}: the systems differ in their sources, so references cannot be "
            "paired line by line. Give --source, or a table with the columns source and reference."
        )
    elif files:
        joins.require_order(first.name, first.shuffled, options)
        if first.index is not None:
            tests = tests.assign(**{joins.INDEX: list(map(str, first.index))})
    size = joins.line_count(tests["source"])
    parts = [file.rows for file in files]
    if not all(joins.line_count(rows["reference"]) <= size <= len(rows) for rows in parts):
        parts = [concat(files)]
    known = tests.filter(["source", "target"])[:size].to_dict("list")
    tests = tests.drop(columns="id", errors="ignore")
    return [joins.by_row(rows, "reference", tests, options).assign(**known) for rows in parts]


def _matched(system: System, rows: pd.DataFrame, notes: Notes) -> list[tuple[str, ...]]:
    """Row by row if the set has the same sources in order, and otherwise all for each source."""
    pairs = system.pairs
    keys = ["source" if "source" in rows else "id"]
    has_targets = "target" in rows and rows["target"].notna().all()
    keys += ["target"] * bool(has_targets and pairs["target"].notna().all())
    matches = joins.join(pairs, rows, keys, "many_to_many")
    unused = rows[(matches.right < 0) & (rows["reference"] != "")]
    if keys[0] == "id" and len(unused) and (matches.left < 0).any():
        raise InputError(
            f"{joins.place_of(unused)}: the references and {system.name} each have ids that the "
            "other lacks, so they may be numbered differently. Give the references a column source."
        )
    joins.report(unused, f"{system.name} has no pair for {{}}", notes)
    used = rows.assign(group=matches.right)[matches.right >= 0]
    if list(matches.left) == list(used["group"]):
        return list(used["references"])
    if "target" in rows:
        advice = "Give every pair and every reference its target."
        joins.require_one(used.fillna({"target": ""}), ["group"], ["target"], "one source", advice)
    joins.report(used[used.duplicated("group")], "took {} as further references of a source", notes)
    texts: dict[int, tuple[str, ...]] = {}
    for group, each in zip(used["group"], used["references"], strict=True):
        texts[group] = texts.get(group, ()) + each
    return [texts.get(group, ()) for group in matches.left]
