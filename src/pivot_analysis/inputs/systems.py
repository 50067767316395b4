"""From a system's files to pairs of source and output, with the training data's classes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs import joins
from pivot_analysis.inputs.columns import CLASS_IN_NAME, holds_labels, named_column, pair_roles
from pivot_analysis.inputs.joins import place_of, report, rows_of
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import Source
from pivot_analysis.inputs.names import ROLES, column_key, label_key, plain_name
from pivot_analysis.inputs.notes import Notes, Reading
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import PAIR_COLUMNS, System
from pivot_analysis.inputs.specs import files_named, two_sides
from pivot_analysis.inputs.table import is_in_memory, open_table, table_in_memory
from pivot_analysis.inputs.targets import ClassMatcher
from pivot_analysis.messages import listing, plural, quoted

_CLASSES = ("target", "source_class")


class TextFile(NamedTuple):
    """A table, its `rows_of` by role, and how it was read."""

    table: Table
    rows: pd.DataFrame
    reading: Reading


def load_systems(
    specs: Mapping[str, Any],
    classes: Sequence[str],
    options: PairOptions | None = None,
    parsed: dict[str, Table] | None = None,
) -> list[System]:
    """Read systems. One entry gives several if it has a `system` column or several output columns.

    Args:
        specs: For each name a DataFrame, a list of outputs or of pairs, a file, several files (a
            list, `A,B` or a pattern), or `SOURCES:OUTPUTS` for files that match line by line.
        classes: The classes of the training data. Without any, classes stay as written.
        options: What the user said about the files.
        parsed: The tables of an earlier call by path, to which this one adds.
    """
    if not isinstance(specs, Mapping) or not specs:
        raise InputError("Give at least one system, as {name: its pairs}.")
    options = options or PairOptions()
    columns: list[Any] = options.columns("output")
    if len(columns) < 2:
        columns = (columns or [None]) * len(specs)
    elif len(specs) == 1:
        specs = dict.fromkeys(columns, *specs.values())
    if len(columns) != len(specs):
        raise InputError(
            f"--output-column is given {len(columns)} times for {plural(len(specs), 'system')}. "
            "Give it once for all of them, or once for each, in their order."
        )
    reader = PairReader(options, classes, parsed)
    entries = zip(map(str, specs), specs.values(), columns, strict=True)
    return [system for entry in entries for system in reader.systems(*entry, len(specs) > 1)]


def load_system(
    name: str, spec: Any, classes: Sequence[str], options: PairOptions | None = None
) -> System:
    """Read exactly one system. See `load_systems`."""
    first, *others = load_systems({name: spec}, classes, options)
    if others:
        names = listing(each.name for each in (first, *others))
        raise InputError(f"{name}: holds the systems {names}. Name it after the one to read.")
    return first


def read_pairs(
    outputs: Any, sources: Any = None, options: PairOptions | None = None
) -> pd.DataFrame:
    """Each pair's `source` and `output`, and any `id`, `target` or `source_class` as written."""
    reader = PairReader(replace(options or PairOptions(), sources=sources, labels=None), [])
    return reader.pairs("", *reader.sides(outputs, reader.options)).filter(PAIR_COLUMNS)


def read_sources(sources: Any, options: PairOptions) -> pd.Series:
    """The texts in a file, a table or a list of sources, with the blank ones."""
    return concat(PairReader(options, []).files(sources, "source", options))["source"]


def as_column(spec: Any, column: str) -> Any:
    """A list or Series of texts as a table of one column; files and tables as they are."""
    if spec is None or isinstance(spec, str | os.PathLike | pd.DataFrame | Mapping):
        return spec
    items = list(spec)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return items
    if items and all(isinstance(item, tuple) and len(item) in (2, 3) for item in items):
        table = pd.DataFrame(items).rename(columns={0: "source", 1: "output", 2: "target"})
    elif items and all(isinstance(item, Mapping) for item in items):
        table = pd.DataFrame(items)
    else:
        table = pd.DataFrame({column: items}, dtype=object)
    return table.set_axis(spec.index) if isinstance(spec, pd.Series) else table.to_dict("list")


def concat(files: Sequence[TextFile]) -> pd.DataFrame:
    """The rows of several files, end to end."""
    for file in files:
        if ("source" in file.rows) != ("source" in files[0].rows):
            raise InputError(
                f"{files[0].table.name} and {file.table.name}: only one of them holds sources. For "
                "files that match line by line, write NAME=SOURCES:OUTPUTS."
            )
    return pd.concat([file.rows for file in files], ignore_index=True)


class PairReader:
    """Reads the systems of one run. A file that is named several times is parsed once."""

    def __init__(
        self, options: PairOptions, classes: Sequence[str], parsed: dict[str, Table] | None = None
    ) -> None:
        self.options = options
        self.matcher = ClassMatcher(classes, options.labels)
        self.notes = Notes()  # of the system that is being read
        self._tables = {} if parsed is None else parsed

    def tables(self, spec: Any, role: str) -> Iterator[Table]:
        """The tables of some files, or of data in memory. A list of texts has the given role."""
        for data in files_named(as_column(spec, role)):
            if is_in_memory(data):
                yield table_in_memory(data, f"{role}s", Notes()).load()
                continue
            path = os.path.realpath(data)
            if path not in self._tables:
                source = Source(data, self.options)
                self._tables[path] = open_table(source, whole=True, prose=True).load()
            yield self._tables[path]

    def text_file(self, table: Table, found: Mapping[str, int | None]) -> TextFile:
        """The rows of a table by role, with any targets as classes."""
        roles = {role: i for role, i in found.items() if i is not None}
        if self.options.id_column == "none":
            roles.pop("id", None)
        rows = self._with_classes(rows_of(table, roles), "target")
        in_name = None if table.has_header else CLASS_IN_NAME.search(plain_name(table.name))
        origin = None
        if "target" in roles or "source_class" in roles:
            origin = f"{'targets' if 'target' in roles else 'source classes'} from a column"
        elif in_name:
            rows["source_class"] = in_name[1]
            origin = f"source class {in_name[1]} from the file's name"
        return TextFile(table, rows, table.reading(roles, len(rows), origin))

    def files(self, spec: Any, role: str, options: PairOptions) -> list[TextFile]:
        """Files of `source`s or of `output`s."""
        classes = [*self.matcher.classes, *(options.labels or ())]
        tables = self.tables(spec, role)
        return [self.text_file(each, pair_roles(each, role, options, classes)) for each in tables]

    def sides(self, spec: Any, options: PairOptions) -> tuple[list[TextFile], list[TextFile]]:
        """The files of outputs, and those of sources if they are given apart."""
        apart, spec = two_sides(as_column(spec, "output"))
        apart = options.sources if apart is None else apart
        outputs = self.files(spec, "output", options)
        if not outputs:
            raise InputError("A system needs at least one file of outputs.")
        if len({id(file.table) for file in outputs}) < len(outputs):
            raise InputError(f"{listing(f.table.name for f in outputs)}: give each file only once.")
        sources = [] if apart is None else self.files(apart, "source", options)
        for role in ("source", *_CLASSES):
            name = options.column(role)
            found = (str(f.reading.columns.get(role)) for f in (*outputs, *sources))
            if name and not name.isdecimal() and column_key(name) not in map(column_key, found):
                named_column(outputs[0].table, role, name)  # It raises the error.
        return outputs, sources

    def systems(self, name: str, spec: Any, column: str | None, prefixed: bool) -> Iterator[System]:
        """The systems of one entry. A `system` column names several."""
        outputs, sources = self.sides(spec, replace(self.options, output_column=column))
        names = concat(outputs).get("system", pd.Series([""])).fillna("").unique()
        if len(set(names) - {""}) < 2:
            yield self._system(name, outputs, sources)
            return
        if "" in names:
            raise InputError(f"{outputs[0].table.name}: some rows name no system. Fill them in.")
        for each in [name] if name in names else names:
            files = []
            for table, rows, reading in outputs:
                own = rows[rows["system"] == each]
                part = replace(reading, file=f"{table.name} (system {quoted(each)})", rows=len(own))
                files += [TextFile(table, own, part)] if len(own) else []
            full_name = f"{name}/{each}" if prefixed and each != name else each
            yield self._system(full_name, files, sources)

    def _system(self, name: str, outputs: list[TextFile], sources: list[TextFile]) -> System:
        """A missing target is `--target`, or else the one class that the source is not."""
        rows = self.pairs(name, outputs, sources)
        pairs = rows.reindex(columns=PAIR_COLUMNS).assign(system=name).astype(object)
        missing = pairs["target"].isna()
        classes = self.matcher.classes
        origin = None
        if self.options.target is not None:
            target = self.matcher.require(str(self.options.target), "--target", name, self.notes)
            pairs.loc[missing, "target"] = target
            origin = f"target {quoted(target)} from --target" if missing.any() else None
            report(rows[pairs["target"] != target], "kept the targets of {}", self.notes, "pair")
        elif len(classes) == 2 and "source_class" in rows:
            opposite = {classes[0]: classes[1], classes[1]: classes[0]}
            stated = self._with_classes(rows[missing], "source_class")["source_class"]
            pairs.loc[missing, "target"] = stated.map(opposite)
        sides = pairs["source_class"].dropna().unique()
        known = {side: self.matcher.match(side, name, self.notes) for side in sides}
        pairs["source_class"] = pairs["source_class"].map(known)
        if pairs["target"].isna().any():
            origin = "no target given"
            for file in (*outputs, *sources) if classes and "target" not in rows else ():
                _refuse_unused_classes(file, classes)
        readings = [file.reading for file in sources]
        for file in outputs:
            origins = filter(None, [file.reading.classes_from, origin])
            readings.append(replace(file.reading, classes_from=", ".join(origins) or None))
        # A plain list of outputs pairs by position, and so takes the index of its sources.
        is_list = outputs[0].table.unit == "position" and len(outputs[0].table.columns) == 1
        indexes = (file.table.index for file in (*outputs, *sources[: int(is_list)]))
        index = next((each for each in indexes if each is not None and len(outputs) == 1), None)
        index = None if index is None else index[rows["place"].to_numpy()]
        pairs = pairs.astype(object).where(pairs.notna(), None)
        warnings = self.warnings([*outputs, *sources])
        moved = [] if sources else joins.shuffled_counters(rows)
        return System(
            name, pairs, warnings, True, readings, index=index, shuffled=moved, reader=self
        )

    def warnings(self, files: Sequence[TextFile]) -> list[str]:
        """What was skipped or assumed in some files, and in joining since the last call."""
        notes = [*(file.table.notes for file in files), self.notes]
        self.notes = Notes()
        return list(dict.fromkeys(text for each in notes for text in each.messages()))

    def _with_classes(self, rows: pd.DataFrame, role: str) -> pd.DataFrame:
        """The rows with the labels of any column `role` as classes. A blank one is null."""
        if role not in rows:
            return rows
        names = {}
        for _, row in rows[rows[role].fillna("") != ""].drop_duplicates(role).iterrows():
            place = f"{row['file']}, {row['unit']} {row['place']}"
            names[row[role]] = self.matcher.require(row[role], place, row["file"], self.notes)
        return rows.assign(**{role: rows[role].map(names).astype(object)})

    def pairs(self, name: str, outputs: list[TextFile], sources: list[TextFile]) -> pd.DataFrame:
        """The rows of the outputs with what the test set adds, without blank sources."""
        outputs = [file._replace(rows=self._without_repeats(file)) for file in outputs]
        rows = concat(outputs)
        if sources:
            tests = concat(sources)
            has_ids = "id" in rows and "id" in tests and tests["id"].is_unique
            sides = [(rows, tests)]
            if len(outputs) == len(sources) and "source" not in rows and not has_ids:
                sides = [(concat([a]), concat([b])) for a, b in zip(outputs, sources, strict=True)]
            rows = pd.concat([self._paired(name, *each) for each in sides], ignore_index=True)
        if "source" not in rows:
            raise InputError(
                f"{outputs[0].table.name}: has outputs but no source column. Name it with "
                "--source-column, or give the sources as --source FILE or NAME=SOURCES:OUTPUTS."
            )
        blank = rows["source"] == ""
        report(rows[blank & (rows["output"] != "")], "skipped {} without a source", self.notes)
        if blank.all():
            raise InputError(f"{outputs[0].table.name}: has no pairs with a source.")
        return rows[~blank].reset_index(drop=True)

    def _without_repeats(self, file: TextFile) -> pd.DataFrame:
        """A resumed run writes some rows twice. If ids repeat in no other way, those count once."""
        rows = file.rows
        if "id" not in rows or rows["id_is_index"].any():
            return rows
        repeats = rows.duplicated(rows.columns.intersection(PAIR_COLUMNS))
        sizes = rows["id"].value_counts()
        if "" in sizes or sizes.min() > 1 or not rows["id"][~repeats].is_unique:
            return rows
        report(rows[repeats], "skipped {} repeating an earlier id and output", self.notes)
        return rows[~repeats]

    def _paired(self, name: str, rows: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
        """Pair on the id, or else on the source, or else line by line."""
        on = "id" if "id" in rows and "id" in tests else "source"
        if on == "id" and "source" in rows:
            keys = [set(zip(t["id"], normalize(t["source"]), strict=True)) for t in (rows, tests)]
            on = "id" if keys[0] <= keys[1] else "source"  # The ids may be unrelated.
        is_ambiguous = on == "id" and tests.duplicated(["id", "source"]).any()
        if on not in rows:
            rows = joins.by_row(rows, "output", tests, self.options)
        elif on == "source" or not rows["id"].equals(tests["id"]) or is_ambiguous:
            tests = self._joined(name, rows, tests, on)
        return rows.combine_first(tests.filter(["source", "id", *_CLASSES])[: len(rows)])

    def _joined(self, name: str, rows: pd.DataFrame, tests: pd.DataFrame, on: str) -> pd.DataFrame:
        """For each of `rows`, its row of the test set, which is null for an unknown source."""
        has_targets = ["target" in each and each["target"].notna().all() for each in (rows, tests)]
        keys = [on, *["target"] * all(has_targets)]
        values = ["source"] if on == "id" else []
        if not has_targets[0] and "source_class" not in rows:
            values += [role for role in _CLASSES if role in tests]
        advice = "The join is ambiguous: give the outputs a target column, or ids (--id-column)."
        partners = joins.join(rows, tests, keys, "many_to_one", values, advice).partners()
        unused = tests.drop(partners[partners >= 0]).query("source != ''")
        strays = partners < 0
        if on == "id" and len(unused):  # Ids may start again in each shard.
            strays |= pd.Series(partners).duplicated().to_numpy()
        if strays.mean() > (0 if on == "id" else 0.5):
            raise InputError(
                f"{place_of(rows[strays])}: the {on} {quoted(rows[on][strays].iloc[0])} is "
                f"repeated, or is not in {tests['file'].iloc[0]} with that target. Give the "
                "sources of these outputs, and check --source-column and --output-column."
            )
        report(rows[strays], "kept {} whose source is not in the test set", self.notes)
        report(unused, f"{name} has no output for {{}}", self.notes, "source")
        return tests.reindex(partners).reset_index(drop=True)


def _refuse_unused_classes(file: TextFile, classes: Sequence[str]) -> None:
    """A column of classes without a role could hold the targets or the sources' classes."""
    keys = {label_key(name) for name in classes if not name.isdecimal()}
    for name, cells in zip(file.table.columns, file.table.sample, strict=True):
        by_name = column_key(name) in " ".join(ROLES["label"]).split() and holds_labels(cells)
        by_cells = cells and keys >= set(map(label_key, cells))
        if (by_name or by_cells) and name not in file.reading.columns.values():
            raise InputError(
                f"{file.table.name}: no target is given, and the column {quoted(name)} holds "
                "classes. Name it with --target-column if those are the targets, or with "
                "--source-class-column if they are the sources'. Or give --target."
            )
