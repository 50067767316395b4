"""What the names of files say about their split and their class."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import SPLIT_NAMES, TABLE_SUFFIXES, plain_name, printable
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.messages import listing

_SPLIT = re.compile(rf"(?:^|[./_ -])({'|'.join(SPLIT_NAMES)})(?=$|[./_ -])", re.IGNORECASE)
_NOT_DATA = re.compile(
    r"[.~].*|.*~|(readme|license|licence|manifest|citation|vocab|thumbs|desktop|dataset_info"
    r"|dataset_dict)(\..*)?|.*\.(md|py|sh|ipynb|pdf|html|log|ya?ml|pkl|npy|pt|zip|bak)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DataFile:
    """A file of a corpus, with the split and the class that its name gives, if any."""

    path: Path
    split: int | None
    label: str | None


def folder_files(folder: Path, notes: Notes) -> list[DataFile]:
    """The data files in `folder` and in its sub-folders named after splits."""
    try:
        paths = sorted(folder.iterdir())
        inner = [sorted(p.iterdir()) for p in paths if p.is_dir() and p.name.lower() in SPLIT_NAMES]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from None
    paths += [path for group in inner for path in group]
    paths = [path for path in paths if path.is_file() and not _NOT_DATA.fullmatch(path.name)]
    in_splits = [path for path in paths if _SPLIT.search(path.relative_to(folder).as_posix())]
    if in_splits and len(in_splits) < len(paths):
        others = listing(path.name for path in paths if path not in in_splits)
        notes.say(str(folder), f"ignored {others}: the names hold no train, dev or test")
    if not paths:
        raise InputError(
            f"{folder}: holds no data files. Expected files such as train.positive and "
            "train.negative, one file per class, or tables such as train.csv and test.csv."
        )
    return describe_files(in_splits or paths, folder)


def describe_files(paths: Sequence[Path], folder: Path | None = None) -> list[DataFile]:
    """Read split and class from names: the class is what is left once shared parts are gone."""
    folder = folder or Path(os.path.commonpath([path.absolute().parent for path in paths]))
    splits, parts = [], []
    for path in paths:
        name = (path.absolute().parent.relative_to(folder.absolute()) / plain_name(path)).as_posix()
        name = printable(name)
        if Path(name).suffix.lower() in (".txt", *TABLE_SUFFIXES):
            name = name.rpartition(".")[0]
        match = _SPLIT.search(name)
        splits.append(SPLIT_NAMES[match[1].casefold()] if match else None)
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
