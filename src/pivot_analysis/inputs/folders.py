"""What the names of files say about their split and their class."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pivot_analysis.corpus.corpus import SPLITS
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import (
    SPLIT_NAMES,
    TABLE_SUFFIXES,
    plain_name,
    printable,
    suffix_of,
)
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.messages import listing
from pivot_analysis.storage import MANIFEST

MAX_DOCUMENT_SIZE = 100_000  # in bytes, on average
_SPLIT = re.compile(rf"(?:^|[./_ -])({'|'.join(SPLIT_NAMES)})(?=$|[./_ -])", re.IGNORECASE)
_NOT_DATA = re.compile(
    r"[.~].*|.*~|(readme|license|licence|manifest|citation|vocab|thumbs|desktop|dataset_info"
    r"|dataset_dict|eval_results|unsup|unlabell?ed)(\..*)?|state\.json|cache-.*\.arrow|__.*"
    r"|.*\.(md|py|sh|ipynb|pdf|html|log|ya?ml|pkl|npy|pt|zip|bak)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DataFile:
    """A file of a corpus, with the split and the class that its name gives, if any.

    If it is a class's folder, `documents` holds its files, each of which is one example.
    """

    path: Path
    split: int | None
    label: str | None
    documents: Sequence[Path] = ()


def _entries(folder: Path) -> list[Path]:
    """What may be data. A folder of this program's results is not."""
    try:
        paths = [path for path in sorted(folder.iterdir()) if not _NOT_DATA.fullmatch(path.name)]
        return [p for p in paths if p.name.lower() in SPLIT_NAMES or not (p / MANIFEST).exists()]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from None


def folder_files(folder: Path, notes: Notes) -> list[DataFile]:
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
        return folder_files(classes[0], notes)
    in_splits = [path for path in paths if _SPLIT.search(path.relative_to(folder).as_posix())]
    if in_splits and len(in_splits) < len(paths):
        others = listing(path.name for path in paths if path not in in_splits)
        notes.say(str(folder), f"ignored {others}: the names hold no train, dev or test")
    if not paths:
        raise InputError(
            f"{folder}: holds no data files. Expected files such as train.positive and "
            "train.negative, a file or a folder for each class, or tables such as train.csv."
        )
    return describe_files(in_splits or paths, folder)


def _class_folders(classes: Sequence[Path], folder: Path) -> list[DataFile]:
    """Many small text files are a document each. Any others hold an example in each row."""
    contents = {each: [path for path in _entries(each) if path.is_file()] for each in classes}
    paths = [path for inside in contents.values() for path in inside]
    if not paths:
        raise InputError(f"{folder}: the folders {listing(p.name for p in classes)} hold no files.")
    are_documents = (
        max(map(len, contents.values())) > len(SPLITS)
        and not any(suffix_of(path) in TABLE_SUFFIXES for path in paths)
        and sum(path.stat().st_size for path in paths) < MAX_DOCUMENT_SIZE * len(paths)
    )
    if are_documents:
        files = [
            DataFile(each, _split_in(each.parent.relative_to(folder)), printable(each.name), inside)
            for each, inside in contents.items()
            if inside
        ]
    else:
        files = [
            DataFile(path, _split_in(path.relative_to(folder)), printable(path.parent.name))
            for path in paths
        ]
    return sorted(files, key=lambda file: file.split or 0)


def _split_in(name: Path | str) -> int | None:
    match = _SPLIT.search(Path(name).as_posix())
    return SPLIT_NAMES[match[1].casefold()] if match else None


def describe_files(paths: Sequence[Path], folder: Path | None = None) -> list[DataFile]:
    """Read split and class from names: the class is what is left once shared parts are gone."""
    folder = folder or Path(os.path.commonpath([path.absolute().parent for path in paths]))
    splits, parts = [], []
    for path in paths:
        name = (path.absolute().parent.relative_to(folder.absolute()) / plain_name(path)).as_posix()
        name = printable(name)
        if Path(name).suffix.lower() in (".txt", *TABLE_SUFFIXES):
            name = name.rpartition(".")[0]
        splits.append(_split_in(name))
        rest = (part.strip("_- ") for part in re.split("[./]", _SPLIT.sub(".", name, count=1)))
        parts.append([part for part in rest if part])
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == parts[0][end] for each in parts):
            parts = [each[1:] if end == 0 else each[:-1] for each in parts]
    files = [
        DataFile(path, split, ".".join(each) or None)
        for path, split, each in zip(paths, splits, parts, strict=True)
    ]
    return sorted(files, key=lambda file: file.split or 0)
