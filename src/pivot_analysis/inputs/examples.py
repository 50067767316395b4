"""Where the text, the class and the split of each example are, in any layout of a corpus."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pivot_analysis.corpus.corpus import SPLITS
from pivot_analysis.errors import InputError
from pivot_analysis.inputs import columns, names
from pivot_analysis.inputs.columns import named_column
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import Source
from pivot_analysis.inputs.names import SPLIT_NAMES, TABLE_SUFFIXES, printable
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.table import is_in_memory, open_table, plain_lines, table_in_memory
from pivot_analysis.messages import listing, quoted
from pivot_analysis.storage import MANIFEST

_NO_CLASS = re.compile(r"(part|shard|chunk|fold|batch)[-_.]?\d+|.*\d-of-\d+|labels?", re.IGNORECASE)
MAX_DOCUMENT_SIZE = 100_000  # in bytes, on average
_SPLIT = re.compile(rf"(?:^|[./_ -])({'|'.join(SPLIT_NAMES)})(?=$|[./_ -])", re.IGNORECASE)
_NOT_DATA = re.compile(
    r"[.~].*|.*~|(readme|license|licence|manifest|citation|vocab|thumbs|desktop|dataset_info"
    r"|dataset_dict|eval_results|unsup|unlabell?ed)(\..*)?|state\.json|cache-.*\.arrow|__.*"
    r"|.*\.(md|py|sh|ipynb|pdf|html|log|ya?ml|pkl|npy|pt|zip|bak)",
    re.IGNORECASE,
)


class DataFile(NamedTuple):
    """A file of a corpus, with the split and the class that its name gives, if any.

    If it is a class's folder, `documents` holds its files, each of which is one example.
    """

    path: Path
    split: int | None
    label: str | None
    documents: Sequence[Path] = ()


class Layout(NamedTuple):
    """Where a table's `text`, `label`, `split` and `id` are, or else the `label` of every row."""

    roles: dict[str, int]
    classes_from: str
    label: str = ""


def open_examples(
    data: Any, options: CorpusOptions, notes: Notes
) -> Iterator[tuple[Table, list[Layout], int]]:
    """Each table of a DataFrame, a mapping or a list of paths, with its layouts and its split."""
    if is_in_memory(data):
        table = table_in_memory(data, "data", notes)
        yield table, _layouts(table, options), 0
        return
    files = [DataFile(data[0], None, None)]
    if len(data) > 1:
        files = _describe_files([Path(path) for path in data])
    elif data[0] != "-" and os.path.isdir(data[0]):  # noqa: PTH112 (false for an impossible name)
        files = _folder_files(Path(data[0]), notes)
    files.sort(key=lambda file: file.split or 0)
    train: list[str] = []  # the columns of a training table with labels, and theirs first
    for file in files:
        table = _open_file(file, options, notes)
        if file.split and len(table.columns) < len(set(train)) and _lacks_labels(table, train[0]):
            notes.say(table.name, "has no labels, so it is left out")
            continue
        layouts = _layouts(table, options, file.label)
        roles = layouts[0].roles
        if file is files[0] and "label" in roles:
            train = [table.columns[roles["label"]], *table.columns]
        if layouts[0].classes_from.endswith("name") and not options.classes:
            _check_name_is_class(table, layouts[0], files)
        yield table, layouts, file.split or 0


def _open_file(file: DataFile, options: CorpusOptions, notes: Notes) -> Table:
    """A table, lines of one class, or a folder of documents."""
    if file.documents:
        sources = (Source(path, options, notes) for path in file.documents)
        texts = [b"".join(each.blocks()).decode() for each in sources]
        documents = {"text": texts, "id": [path.name for path in file.documents]}
        table = table_in_memory(documents, printable(str(file.path)), notes)
        table.format = "one document a file"
        return table
    source = Source(file.path, options, notes)
    if not file.label or source.suffix in TABLE_SUFFIXES or source.mostly_matches("__label__"):
        return open_table(source)
    if not source.mostly_matches(r"\S *\t\s*\S"):
        return plain_lines(source)
    if not options.wanted:
        raise InputError(
            f"{source.name}: its lines hold several fields between tabs. Give the number of the "
            "text's with --text-column, and of the label's, if there is one, with --label-column."
        )
    return open_table(source)


def _lacks_labels(table: Table, label: str) -> bool:
    """Whether a held-out table has neither the training table's column `label` nor another."""
    has_labels = columns.has_column(table, label) or named_column(table, "label") is not None
    return not has_labels if table.has_header else len(table.columns) == 1


def _check_name_is_class(table: Table, found: Layout, files: Sequence[DataFile]) -> None:
    """Refuse to take a file's name for its class where there is a sign that it is none."""
    in_splits = {each.label for each in files if each.split is not None}
    free = {i: cells for i, cells in enumerate(table.sample) if i not in found.roles.values()}
    labels = [i for i, cells in free.items() if columns.holds_labels(cells) and len({*cells}) > 1]
    if labels:
        doubt = f"the labels could be in the column {listing(table.columns[i] for i in labels)}"
    elif (in_splits and found.label not in in_splits) or _NO_CLASS.fullmatch(found.label):
        doubt = "the files seem to be named after splits, parts or columns of the data"
    else:
        return
    raise InputError(
        f"{table.name}: its name would give the class {quoted(found.label)}, but {doubt}. Give "
        "tables and their --label-column, or confirm that the names are classes with --classes."
    )


def _layouts(table: Table, options: CorpusOptions, label: str | None = None) -> list[Layout]:
    """Find the table's columns. Its rows are of the class `label` if no column says otherwise."""
    by_name = f"class {quoted(label)} from the name"
    if label and table.format == "lines":
        return [Layout({"text": 0}, by_name, label)]
    text = None
    if label and not options.label_column:
        text = 0 if len(table.columns) == 1 else named_column(table, "text", options.text_column)
    if options.class_columns:
        found = [_class_column(table, name) for name in options.class_columns]
    elif label and text is not None and named_column(table, "label", taken=[text]) is None:
        found = [Layout({"text": text}, by_name, label)]
    else:
        roles, origin = columns.text_and_label(table, options)
        if not options.classes and columns.holds_fractions(table.sample[roles["label"]]):
            raise InputError(
                f"{table.name}: the labels in {quoted(table.columns[roles['label']])} are "
                "fractions. Apply a threshold, or name the values that are classes with --classes."
            )
        found = [Layout(roles, origin)]
    taken = [i for each in found for i in each.roles.values()]
    split = columns.split_column(table, options.split_column)
    key = named_column(table, "id", options.column("id"), taken)
    optional = {"split": split, "id": key}
    more = {role: i for role, i in optional.items() if i is not None and i not in taken}
    if options.document_column is not None:
        more["document"] = columns.given_column(table, "document", str(options.document_column))
    return [each._replace(roles=each.roles | more) for each in found]


def _class_column(table: Table, name: str) -> Layout:
    column = named_column(table, "class", name) or 0
    label = table.columns[column]
    if not any(character.isalpha() for cell in table.sample[column] for character in cell):
        raise InputError(
            f"{table.name}: the column {quoted(label)} holds no texts, as each of --class-columns "
            "must. If it marks the rows of a class, name it with --label-column."
        )
    return Layout({"text": column}, f"class {quoted(label)} from --class-columns", label)


def _entries(folder: Path) -> list[Path]:
    """What may be data. This program's results are not, nor is a folder of them."""
    try:
        manifest = folder / MANIFEST
        results = json.loads(manifest.read_text()).get("files", {}) if manifest.exists() else {}
        paths = [path for path in sorted(folder.iterdir()) if not _NOT_DATA.fullmatch(path.name)]
        paths = [path for path in paths if path.name not in results]
        return [p for p in paths if p.name.lower() in SPLIT_NAMES or not (p / MANIFEST).exists()]
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: cannot be read ({error}).") from None


def _folder_files(folder: Path, notes: Notes) -> list[DataFile]:
    """The data in `folder` and in its sub-folders named after splits: files, or class folders."""
    splits = [p for p in _entries(folder) if p.name.lower() in SPLIT_NAMES and p.is_dir()]
    entries = [path for root in (folder, *splits) for path in _entries(root) if path not in splits]
    paths = [path for path in entries if path.is_file()]
    classes = [path for path in entries if path.is_dir() and (path.parent in splits or not paths)]
    if len({path.name for path in classes}) > 1:
        if paths:
            notes.say(str(folder), f"ignored {listing(p.name for p in paths)}: in no class folder")
        return _class_folders(classes, folder)
    if len(entries) == 1 and classes and not splits:  # as in a clone from Hugging Face
        return _folder_files(classes[0], notes)
    in_splits = [path for path in paths if _SPLIT.search(path.relative_to(folder).as_posix())]
    if in_splits and len(in_splits) < len(paths):
        others = listing(path.name for path in paths if path not in in_splits)
        notes.say(str(folder), f"ignored {others}: the names hold no train, dev or test")
    if not paths:
        raise InputError(
            f"{folder}: holds no data files. Expected files such as train.positive and "
            "train.negative, a file or a folder for each class, or tables such as train.csv."
        )
    return _describe_files(in_splits or paths, folder)


def _class_folders(classes: Sequence[Path], folder: Path) -> list[DataFile]:
    """Many small text files are a document each. Any others hold an example in each row."""
    contents = {each: [path for path in _entries(each) if path.is_file()] for each in classes}
    paths = [path for inside in contents.values() for path in inside]
    if not paths:
        raise InputError(f"{folder}: the folders {listing(p.name for p in classes)} hold no files.")
    are_documents = (
        max(map(len, contents.values())) > len(SPLITS)
        and not any(names.suffix_of(path) in TABLE_SUFFIXES for path in paths)
        and sum(path.stat().st_size for path in paths) < MAX_DOCUMENT_SIZE * len(paths)
    )
    if are_documents:
        return [
            DataFile(each, _split_in(each.parent.relative_to(folder)), printable(each.name), inside)
            for each, inside in contents.items()
            if inside
        ]
    return [DataFile(p, _split_in(p.relative_to(folder)), printable(p.parent.name)) for p in paths]


def _split_in(name: Path | str) -> int | None:
    match = _SPLIT.search(Path(name).as_posix())
    return SPLIT_NAMES[match[1].casefold()] if match else None


def _describe_files(paths: Sequence[Path], folder: Path | None = None) -> list[DataFile]:
    """Read split and class from names: the class is what is left once shared parts are gone."""
    folder = folder or Path(os.path.commonpath([path.absolute().parent for path in paths]))
    splits = []
    parts = []
    for path in paths:
        inside = path.absolute().parent.relative_to(folder.absolute())
        name = printable((inside / names.plain_name(path)).as_posix())
        if Path(name).suffix.lower() in (".txt", *TABLE_SUFFIXES):
            name = name.rpartition(".")[0]
        splits.append(_split_in(name))
        rest = (part.strip("_- ") for part in re.split("[./]", _SPLIT.sub(".", name, count=1)))
        parts.append([part for part in rest if part])
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == parts[0][end] for each in parts):
            parts = [each[1:] if end == 0 else each[:-1] for each in parts]
    return list(map(DataFile, paths, splits, (".".join(each) or None for each in parts)))
