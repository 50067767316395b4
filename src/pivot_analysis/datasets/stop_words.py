"""The stop words of the `released` protocol: the authors' list, or this project's own."""

from __future__ import annotations

import pickletools
from pathlib import Path
from typing import Any

from pivot_analysis.datasets.records import read_stop_word_record, write_stop_words
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import fetch_resource
from pivot_analysis.storage import StrPath

# The authors' code joins its list with NLTK's English one, which adds these.
_FROM_NLTK = """
    ain aren couldn d didn doesn don hadn hasn haven isn just ll m ma mightn mightn't mustn needn
    needn't now o ours re s shan should've shouldn t that'll ve wasn weren will won wouldn y
"""
_PROJECT = """
    ! ' , - . : ; ? 's a about after all also am an and any are as at be because been before but
    by can could did do does for from had has have he her here him his how i if in into is it its
    just me more my n't no not of on only or our out she so some than that the their them then
    there these they this those to too up us very was we were what when which who will with would
    you your
"""


def strings_in_pickle(path: Path) -> list[str]:
    """The text constants of a pickle, read from its opcodes. Nothing in it is run."""
    opcodes = pickletools.genops(path.read_bytes())
    return [str(value) for opcode, value, _ in opcodes if "UNICODE" in opcode.name]


def get_stop_words(source: str, sources: Sources) -> dict[str, Any]:
    """The list named `authors` or `project`.

    If the authors' list cannot be had, the record holds the project's, and says so and why.
    """
    own = {"source": "project", "available": True, "reason": "", "words": sorted(_PROJECT.split())}
    if source == "project":
        return own
    try:
        (path,) = fetch_resource("stop_words", sources).values()
    except Unavailable as error:
        return own | {"available": False, "reason": str(error)}
    words = sorted({*strings_in_pickle(path), *_FROM_NLTK.split()})
    return own | {"source": "authors", "words": words}


def refresh_stop_words(path: StrPath, sources: Sources) -> bool:
    """Try again for a list that could not be had, and say whether it now could."""
    if not Path(path).exists() or (held := read_stop_word_record(path))["available"]:
        return False
    record = get_stop_words("authors", sources)
    if record["available"]:
        write_stop_words(path, held | record)
    return bool(record["available"])
