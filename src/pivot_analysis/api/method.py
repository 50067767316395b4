"""From a user's options to the method that is run."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pivot_analysis.corpus.tokenize import TOKENIZERS, get_tokenizer, normalize
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.stop_words import fetch_stop_words
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.options import MergeSettings, key_values, option, whole_number
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import CHOICES, PROTOCOLS, Protocol, default_protocol
from pivot_analysis.signature import words_digest

StopWords = str | os.PathLike[str] | Iterable[str] | None
_LISTS = {"english": "project", "authors": "authors"}


@dataclass(frozen=True, kw_only=True)
class MethodOptions:
    """What a user can say about how pivots are mined."""

    p0: float | None = option(None, "precision threshold (default: tuned)", metavar="X", type=float)
    f0: int | None = option(
        None, "frequency threshold (default: tuned)", metavar="N", type=whole_number
    )
    tokenizer: str | None = option(
        None, "how texts are split into words (default: the protocol's)", choices=sorted(TOKENIZERS)
    )
    stop_words: StopWords = option(
        None,
        "words that cannot be pivots: english, authors, none, or a file with one a line",
        metavar="LIST",
    )
    protocol: str = option(
        "paper", "the printed method (the default), or the authors' code", choices=list(PROTOCOLS)
    )
    balance: str | None = option(
        None, "how classes are made equal in size (default: weight)", choices=CHOICES["balance"]
    )
    settings: Mapping[str, Any] | None = option(
        None,
        f"change one setting of the protocol: {', '.join(CHOICES)}",
        name="--set",
        metavar="KEY=VALUE",
        type=key_values,
        action=MergeSettings,
    )

    def _protocol(self) -> Protocol:
        balance = {"balance": self.balance} if self.balance else {}
        return default_protocol(self.protocol, **{**(self.settings or {}), **balance})

    def chosen_tokenizer(self) -> str:
        """The tokeniser that was named, or else the protocol's."""
        name = self.tokenizer or ("default" if self._protocol().normalize else "whitespace")
        get_tokenizer(name)
        return name

    def chosen_encoding(self, given: str | None) -> str | None:
        """The released code reads UTF-8 and drops other bytes, so its protocol does too."""
        return given or (None if self._protocol().normalize else "utf-8")

    def method(self, seed: int) -> tuple[Method, list[str]]:
        """The method with its stop words loaded, and any warning about them."""
        protocol, stop_words, warnings = self._protocol(), self.stop_words, []
        if stop_words is None and protocol.drop_stop_words:
            stop_words = "authors" if _named_list("authors") else "english"
            if stop_words == "english":
                warnings.append(
                    "The authors' stop words are unavailable, so the shorter `english` list was "
                    "used and results differ from the released code's."
                )
        name, words = _stop_words(stop_words, self.chosen_tokenizer())
        method = Method(protocol, self.p0, self.f0, words, seed, name)
        return method.with_settings(drop_stop_words=bool(words)), warnings

    def readings(self, method: Method) -> list[Reading]:
        """How the file of stop words was read, if there is one."""
        is_named = method.stop_list in ("none", *_LISTS)
        if is_named or not isinstance(self.stop_words, str | os.PathLike):
            return []
        rows = len(method.stop_words)
        return [Reading(os.fspath(self.stop_words), "stop words", None, None, {}, rows, None)]


def _named_list(name: str) -> list[str] | None:
    record = fetch_stop_words(_LISTS[name], Sources.from_config({}))
    return list(record.words) if record.available else None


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
