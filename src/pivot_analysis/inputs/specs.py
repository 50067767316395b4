"""What the names that a user types stand for: `NAME=FILE`, `A,B`, patterns, `SOURCES:OUTPUTS`."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Sequence
from os.path import lexists
from pathlib import Path
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import plain_name, printable
from pivot_analysis.inputs.typed_tables import is_in_memory
from pivot_analysis.messages import quoted


def system_specs(arguments: Sequence[str]) -> dict[str, str]:
    """Each system's name and files, from `NAME=FILE`. A bare FILE is named after itself."""
    specs: dict[str, str] = {}
    for argument in arguments:
        name, equals, spec = argument.partition("=")
        if not equals or (lexists(argument) and not lexists(spec)):
            name, spec = Path(plain_name(argument)).stem, argument
        name = printable(name.strip())
        if not name or not spec:
            raise InputError(f"{quoted(argument)}: write a system as NAME=FILE.")
        if name in specs:
            raise InputError(
                f"Two systems are named {quoted(name)}. Name each its own, as NAME=FILE, or give "
                "one system several files as NAME=A,B."
            )
        specs[name] = spec
    return specs


def input_files(specs: Iterable[Any]) -> list[Path]:
    """Every file or folder that some specs name. Data in memory names none."""
    sides = (side for spec in specs if spec is not None for side in two_sides(spec))
    named = (file for side in sides if side is not None for file in files_named(side))
    return [Path(file) for file in named if not is_in_memory(file)]


def two_sides(spec: Any) -> tuple[Any, Any]:
    """The sources, if `spec` names them, and the outputs."""
    if isinstance(spec, str) and not lexists(spec):
        for i in (i for i, character in enumerate(spec) if character == ":" and i > 1):
            if spec.count(":") == 1 or all(map(lexists, files_named(spec[:i]))):
                return spec[:i], spec[i + 1 :]
    if isinstance(spec, str | os.PathLike):
        pair = Path(spec, "ori.text"), Path(spec, "trans.text")
        if all(map(lexists, pair)):
            return pair
    return None, spec


def files_named(spec: Any) -> list[Any]:
    """The files that a name, a list, `A,B` or a pattern stands for. A file's own name wins."""
    if is_in_memory(spec):
        return [spec]
    if not isinstance(spec, str | os.PathLike):
        return [file for part in spec for file in files_named(part)]
    text = os.fspath(spec)
    if lexists(text):
        return [text]
    if "," in text:
        return files_named([part for part in text.split(",") if part] or ["."])
    return sorted(glob.glob(os.path.expanduser(text))) or [text]  # noqa: PTH111, PTH207
