"""Whether a parser is installed. Every start of Snakemake imports this: keep it light."""

import os
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pivot_analysis.messages import quoted

ENGLISH = "en_core_web_sm"


def locate(model: str | os.PathLike[str]) -> Path | None:
    """The folder of a pipeline that is given by folder or package. None without it or spaCy."""
    if not (name := os.fspath(model)) or not find_spec("spacy"):
        return None
    package = find_spec(name) if name.isidentifier() else None
    with suppress(OSError, RuntimeError):  # a name that is no path, or `~` for an unknown user
        for folder in map(Path, [name, *((package and package.submodule_search_locations) or ())]):
            # A package keeps its pipeline one folder down.
            for each in (folder.expanduser(), *sorted(folder.expanduser().glob("*_*-[0-9]*"))):
                if (each / "config.cfg").is_file():
                    return each
    return None


def fingerprint(model: str | None) -> str | None:
    """A value that changes when the pipeline is installed, replaced or removed."""
    if not model or not (folder := locate(model)):
        return None
    sizes = [(path.parent.name, path.stat().st_size) for path in sorted(folder.glob("*/model"))]
    described = b"".join(path.read_bytes() for path in folder.glob("meta.json"))
    return f"{zlib.crc32(described + str(sizes).encode()):08x}"


def how_to_get(model: str | os.PathLike[str]) -> str:
    """Why `locate` finds nothing, and what to do."""
    name = os.fspath(model)
    steps = [] if find_spec("spacy") else ['`pip install ".[syntax]"` in the project\'s folder']
    if name.isidentifier() and not os.access(name, os.F_OK):
        steps.append(f"`python -m spacy download {name}`")
        return f"The parser {name} is not installed. To get it, run {' and then '.join(steps)}."
    if steps:
        return f"A parser needs spaCy. To get it, run {steps[0]}."
    return (
        f"The parser {quoted(name, 200)} is not a folder that holds a spaCy pipeline (with its "
        f"config.cfg), nor the name of one, such as {ENGLISH}."
    )
