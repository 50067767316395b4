"""From a user's options to the method that is run, and its one-line signature."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pivot_analysis.corpus.tokenize import get_tokenizer, normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.pivots.protocol import Protocol, get_protocol
from pivot_analysis.signature import words_digest
from pivot_analysis.version import __version__

StopWords = str | os.PathLike[str] | Iterable[str] | None
_LISTS = {"english": "project", "authors": "authors"}


@dataclass(frozen=True)
class Method:
    """A protocol with the tokeniser and stop words that go with it."""

    protocol: Protocol
    tokenizer: str
    stop_words: frozenset[str]
    stop_words_name: str
    warnings: tuple[str, ...]

    def encoding(self, given: str | None) -> str | None:
        """The released code drops bytes that are not UTF-8, where others would be guessed."""
        return given or (None if self.protocol.normalize else "utf-8")

    def signature(self, p0: float, f0: int, tuned: bool, **more: object) -> str:
        """Every setting that can change a number, to be quoted beside it."""
        usual = get_protocol(self.protocol.name).settings
        shown = ("balance", "drop_stop_words")
        changed = {k: v for k, v in self.protocol.settings.items() if v != usual[k]}
        fields = {
            "protocol": self.protocol.name,
            "balance": self.protocol.balance,
            **{key: value for key, value in changed.items() if key not in shown},
            "tok": self.tokenizer,
            "stop": self.stop_words_name,
            "p0": f"{p0:g}",
            "f0": f0,
            "tuned": "dev" if tuned else "no",
            **more,
            "version": __version__,
        }
        return "|".join(f"{key}:{value}" for key, value in fields.items())


def choose_method(
    protocol: str = "paper",
    tokenizer: str | None = None,
    balance: str | None = None,
    stop_words: StopWords = None,
    settings: Mapping[str, Any] | None = None,
) -> Method:
    """Fill in what the user left open. Under `paper`, classes are balanced by weight."""
    changes = {"balance": "weight"} if protocol == "paper" else {}
    changes |= {**(settings or {}), **({"balance": balance} if balance else {})}
    chosen = get_protocol(protocol, **changes)
    tokenizer = tokenizer or ("default" if chosen.normalize else "whitespace")
    get_tokenizer(tokenizer)
    warnings: tuple[str, ...] = ()
    if stop_words is None and chosen.drop_stop_words:
        stop_words = "authors" if _named_list("authors") else "english"
        if stop_words == "english":
            warnings = (
                "The authors' stop words could not be had, so the shorter `english` list was "
                "used and results differ from the released code's.",
            )
    name, words = _stop_words(stop_words, tokenizer)
    chosen = get_protocol(protocol, **{**changes, "drop_stop_words": bool(words)})
    return Method(chosen, tokenizer, words, name, warnings)


def _named_list(name: str) -> list[str] | None:
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.stop_words import get_stop_words

    record = get_stop_words(_LISTS[name], Sources.from_config({}))
    return record["words"] if record["available"] else None


def _stop_words(given: StopWords, tokenizer: str) -> tuple[str, frozenset[str]]:
    if given is None or (isinstance(given, str) and given == "none"):
        return "none", frozenset()
    if isinstance(given, str) and given in _LISTS:
        if not (words := _named_list(given)):
            raise InputError(
                "The authors' stop words are not in the cache or the mirror and could not be "
                "downloaded. Use --stop-words english, or a file with one word a line."
            )
        return given, frozenset(words)
    lines = read_lines(given) if isinstance(given, str | os.PathLike) else list(given)
    tokens = frozenset(filter(None, normalize(lines, tokenizer)))
    return f"custom-{words_digest(tokens, 8)}", tokens
