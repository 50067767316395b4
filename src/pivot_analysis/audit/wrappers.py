"""Wrappers: chat around outputs, prompts on sources, and what a decoder leaves in its text.

A wrapper is found by its place and its spread, in any language. It is a whole sentence, line, label
or code at an end of the text, which rows of unrelated sources have on one side only. A habit, such
as starting with "i found the", is part of a sentence, and stays.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import regex

from pivot_analysis.corpus.tokenize import SPACELESS

#: Wrappers that differ from row to row count if this share of the rows has one of their shape.
COMMON = 0.1
#: A prompt is on nearly every source. A rarer sentence that the outputs lack was deleted.
PROMPTED = 0.8
_MAX_LAYERS = 8
_CHARACTER = rf"[{SPACELESS}\p{{Thai}}]"
_WORD = regex.compile(rf"{_CHARACTER}|[[\p{{L}}\p{{M}}\p{{N}}]--{_CHARACTER}]+", regex.V1)
_CODE = r"(?:<(?! ?unk ?>)[^<>\n]{1,40}>|\[(?! ?unk ?\])[^\[\]\n]{1,40}\]|__\w+__|\b\w+_\d[\d.]*)"
_LABEL_END = r"(?:[:：](?!\d|//|-?[()])|[=-]>|→|\|+|\t| [-–—] )"
_STOP = r"(?:\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"]*\s|[。！？])"
_OPENING = r"(?:\{\s*\"\w+\": ?\"|\[ ?['\"]|```\w*\n|\*\*|``|[\"'“„«「`])"
_CLOSING = r"(?:\"(?:, ?\"\w+\":[^{}]*)?\s*\}|['\"] ?\]|```|\*\*|''|[\"'”“»」`])"


class _Shape(NamedTuple):
    """A pattern for a piece at the start of a text, or with `(?r)` at its end."""

    kind: str
    pattern: regex.Pattern[str]


_SHAPES = [
    _Shape(kind, regex.compile(pattern, regex.IGNORECASE))
    for kind, pattern in [
        ("code", r"(?s)<(\w+)>.*?</\1>(?=\s*[^\s<])"),
        ("code", rf"(?:{_CODE}\s*)+"),
        ("code", rf"(?r)(?:\s*{_CODE})+"),
        ("label", rf"[^\n]{{0,300}}?(?:{_LABEL_END}(?:\*\*)?|\n)"),
        ("code", r"(?:[-*•>]|\d\d?[.)])\s+"),
        ("label", r"(?r)\n[^\n]+"),
        ("label", rf"(?r)(?<={_STOP})(?:\([^()]+\)|\w+(?: \w+)? ?[:：].*)|{_LABEL_END}"),
        ("sentence", rf"[^\n]{{1,300}}?{_STOP}"),
        ("sentence", rf"(?r)(?<={_STOP})[^\n]{{2,300}}?"),
    ]
]
_ANSWER = regex.compile(rf"\W*?(?:\n|(?:\w+ ?){{0,3}}{_LABEL_END})\s*\S")
_ENCLOSED = regex.compile(rf"(?s){_OPENING}(.+?){_CLOSING}")
#: The marks of BPE, WordPiece and SentencePiece, and special tokens.
_SUBWORDS = regex.compile(r"@@ | ##(?=\w)| ?￭ ?|[▁Ġ]|</w>")
_SPACES = ("▁", "Ġ", "</w>")
_SPECIAL = regex.compile(r"(?i)</?(?:s|pad|[be]os|sep|0x0a)>|<\|\w+\|>|\[(?:sep|cls|pad)\]")
_BOLD = regex.compile(r"(?<![\w*])\*\*(\w[^*]*)\*\*(?![\w*])")


class Unwrapped(NamedTuple):
    """Texts without their wrappers, and for each row the pieces that were removed, by cause."""

    sources: list[str]
    outputs: list[str]
    removed: list[tuple[int, str, str]]


def unwrapped(sources: list[str], outputs: list[str]) -> Unwrapped:
    """Remove wrappers from distinct pairs, layer by layer from the outside."""
    found = Unwrapped(list(sources), list(outputs), [])
    on_sources = _Side(found.sources, found.outputs, is_source=True)
    on_outputs = _Side(found.outputs, found.sources, is_source=False)

    def remove(side: _Side, cause: str, cuts: list[_Cut]) -> None:
        for row, piece, rest in cuts:
            side.texts[row] = rest.strip()
            found.removed.append((row, cause, piece.strip()))

    remove(on_outputs, "subwords", on_outputs.if_common(on_outputs.subwords()))
    remove(on_outputs, "output", on_outputs.if_common(on_outputs.enclosed()))
    for _ in range(_MAX_LAYERS):
        before = len(found.removed)
        for shape in _SHAPES:
            remove(on_sources, "source", on_sources.wrappers(shape))
            remove(on_outputs, "output", on_outputs.wrappers(shape))
        remove(on_outputs, "echo", on_outputs.if_common(on_outputs.echoes()))
        if len(found.removed) == before:
            break
    remove(on_sources, "source", on_sources.bare_prefixes())
    wrapped = {row for row, cause, _ in found.removed if cause == "output"}
    quotes = list(on_outputs.enclosed())
    quotes = on_outputs.if_common(quotes) or [cut for cut in quotes if cut.row in wrapped]
    remove(on_outputs, "output", quotes)
    remove(on_outputs, "output", list(on_outputs.inner_marks()))
    return found


class _Cut(NamedTuple):
    row: int
    piece: str
    rest: str


@lru_cache(maxsize=1 << 14)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def _key(text: str) -> str:
    """A text without its case, spacing and punctuation."""
    return "".join(_words(text))


def _share_in(text: str, other: str) -> float:
    """The share of a text's distinct words that `other` has too."""
    own = set(_words(text))
    return len(own.intersection(_words(other))) / max(len(own), 1)


@dataclass
class _Side:
    """The sources or the outputs, beside the `others` that they are paired with."""

    texts: list[str]
    others: list[str]
    is_source: bool

    def if_common(self, found: Iterable[_Cut]) -> list[_Cut]:
        """All of the cuts, unless they are so few that they may be chance."""
        cuts = list(found)
        enough = max(3, COMMON * len(set(self.others)))
        return cuts if len({self.others[cut.row] for cut in cuts}) >= enough else []

    def wrappers(self, shape: _Shape) -> list[_Cut]:
        """The pieces of one shape that are wrappers."""
        is_closing = shape.pattern.flags & regex.REVERSE
        cuts = [
            _Cut(row, match[0], text[: match.start()] + text[match.end() :])
            for row, text in enumerate(self.texts)
            if (match := shape.pattern.match(text))
        ]
        if shape.kind == "code":
            return self._codes(cuts)
        if self.is_source and len(cuts) < PROMPTED * len(self.texts):
            return []
        if shape.kind == "sentence":
            repeats = Counter(_key(cut.piece) for cut in cuts)
            # A system that stops early deletes last sentences, but those are not all alike.
            least = len(self.texts) / 3 if self.is_source and is_closing else 1
            cuts = [cut for cut in cuts if repeats[_key(cut.piece)] > least]
            if self.is_source and is_closing and 2 * sum(map(self._is_cut_short, cuts)) > len(cuts):
                return []
        alone = [cut for cut in cuts if self._is_one_sided(cut)]
        sentence = shape if shape.kind == "sentence" else None
        if sentence and not is_closing and len(alone) >= PROMPTED * len(self.texts):
            # An opening on every row is a prompt or its answer, unless it is all that was changed.
            if sum(map(self._is_rewritten, alone)) > len(alone) / 2:
                sentence = None
            elif self.is_source:
                return []
        extra = [cut for cut in alone if self._is_extra(cut, sentence)]
        shared = self._shared(cuts, alone, extra)
        found = [cut for cut in alone if _key(cut.piece) in shared]
        if self.is_source:
            found = [cut for cut in cuts if _key(cut.piece) in shared and cut.rest.strip()]
            return found if len(found) >= PROMPTED * len(self.texts) else []
        if shape.kind == "label":
            extra = [cut for cut in extra if not shape.pattern.match(self.others[cut.row])]
            return list(dict.fromkeys([*found, *self._varied(extra)]))
        return [*found, *self._without_stop(found)]

    def _without_stop(self, found: list[_Cut]) -> Iterator[_Cut]:
        """The same closing sentences, after rewrites that do not end in a full stop."""
        endings = tuple({cut.piece for cut in found if self.texts[cut.row].endswith(cut.piece)})
        for row in sorted(set(range(len(self.texts))) - {cut.row for cut in found}):
            text = self.texts[row]
            if text.endswith(endings):
                piece = max(filter(text.endswith, endings), key=len)
                if piece not in self.others[row]:
                    yield _Cut(row, piece, text.removesuffix(piece))

    def _is_rewritten(self, cut: _Cut) -> bool:
        """Whether the two sides differ in more than how they start."""
        ours, theirs = _key(cut.rest), _key(self.others[cut.row])
        return not ours.endswith(theirs) and not theirs.endswith(ours)

    def _is_cut_short(self, cut: _Cut) -> bool:
        """Whether losing the piece is the whole edit."""
        return _key(cut.rest) == _key(self.others[cut.row])

    def _is_one_sided(self, cut: _Cut) -> bool:
        other = self.others[cut.row]
        return _key(cut.piece) not in _key(other) if _key(cut.piece) else cut.piece not in other

    def _is_extra(self, cut: _Cut, sentence: _Shape | None) -> bool:
        """Whether the rest of the text is what answers to the other side, and the piece is not."""
        other = self.others[cut.row]
        if sentence and (counterpart := sentence.pattern.match(other)):
            other = counterpart[0]
        is_answered = _share_in(other, cut.rest) > max(0.25, _share_in(other, cut.piece))
        return is_answered and _share_in(cut.piece, other) <= 0.5

    def _shared(self, cuts: list[_Cut], alone: list[_Cut], extra: list[_Cut]) -> set[str]:
        """The pieces that enough unrelated rows have on this side only."""
        everywhere, here = (Counter(_key(cut.piece) for cut in each) for each in (cuts, alone))
        spread = Counter(key for key, _ in {(_key(c.piece), self.others[c.row]) for c in extra})
        n_rows = len(set(self.others))
        shared = {k for k, rows in spread.items() if rows > 1 and 2 * here[k] > everywhere[k]}
        if sum(spread[key] for key in shared) >= max(3, COMMON * n_rows):
            return shared
        long = {_key(cut.piece) for cut in extra if len(_words(cut.piece)) > 4 or ":" in cut.piece}
        return {key for key in shared & long if spread[key] >= n_rows / 200}

    def _varied(self, extra: list[_Cut]) -> list[_Cut]:
        """Lines and labels that differ from row to row, unlike a headline's, in a few words."""
        rows_with = Counter(word for cut in extra for word in set(_words(cut.piece)))
        stock = " ".join(word for word, rows in rows_with.items() if rows > max(2, len(extra) / 10))
        is_usual = len(extra) >= PROMPTED * len(self.texts)
        return self.if_common(
            cut
            for cut in extra
            if is_usual or "\n" in self.texts[cut.row] or _share_in(cut.piece, stock) >= 0.4
        )

    def _codes(self, cuts: list[_Cut]) -> list[_Cut]:
        """Codes that the other side lacks. One that also stands inside texts is a placeholder."""
        if not cuts:
            return []
        inner = (text.strip()[1:-1] for text in self.texts)
        inside = Counter(
            _key(code)
            for text in inner
            for code in regex.findall(rf"(?<=\w\s+){_CODE}(?=\s+\w)", text, regex.IGNORECASE)
        )
        return self.if_common(
            cut
            for cut in cuts
            if cut.piece.strip() not in self.others[cut.row]
            and inside[_key(cut.piece)] < len(cuts) / 4
            and _key(cut.rest)
        )

    def bare_prefixes(self) -> list[_Cut]:
        """A few words or a code in capitals that every source has before its output's first word.

        If the outputs are copies without them, then deleting them was the edit.
        """
        votes: Counter[str] = Counter()
        for text, other in zip(self.texts, self.others, strict=True):
            words, first = text.split()[:_MAX_LAYERS], other.casefold().split()[:1]
            start = next((i for i, word in enumerate(words) if [word.casefold()] == first), 0)
            if (start > 1 or (start and words[0].isupper())) and words[start - 1][-1] != ",":
                votes[" ".join(words[:start]) + " "] += 1
        prefixes = sorted(key for key, rows in votes.items() if rows > max(4, len(self.texts) / 5))
        cuts = [
            _Cut(row, prefix, text.removeprefix(prefix))
            for row, text in enumerate(self.texts)
            for prefix in [each for each in prefixes if text.startswith(each)][:1]
        ]
        edited = sum(map(self._is_rewritten, cuts))
        return cuts if len(cuts) == len(self.texts) and 2 * edited > len(cuts) else []

    def echoes(self) -> Iterator[_Cut]:
        """Outputs that repeat their whole source, and then rewrite it."""
        for row, (text, source) in enumerate(zip(self.texts, self.others, strict=True)):
            head, echo, rest = text.partition(source or "\0")
            is_rewrite = _share_in(source, rest) > 0.4 or _ANSWER.match(rest)
            if is_rewrite and not rest.lstrip().startswith(source):
                yield _Cut(row, head + echo, rest)

    def enclosed(self) -> Iterator[_Cut]:
        """Outputs in quotation marks or the like, where their source is not."""
        for row, text in enumerate(self.texts):
            if (match := _ENCLOSED.fullmatch(text)) and not regex.match(_OPENING, self.others[row]):
                yield _Cut(row, f"{text[: match.start(1)]}…{text[match.end(1) :]}", match[1])

    def subwords(self) -> Iterator[_Cut]:
        """Outputs with their subwords joined."""
        for row, text in enumerate(self.texts):
            if (match := _SUBWORDS.search(text)) and match[0] not in self.others[row]:
                joined = text.replace(" ", "") if match[0] in _SPACES else text
                rest = _SUBWORDS.sub(lambda mark: " " * (mark[0] in _SPACES), joined)
                yield _Cut(row, match[0], rest)

    def inner_marks(self) -> Iterator[_Cut]:
        """Outputs without special tokens and Markdown's bold."""
        for row, text in enumerate(self.texts):
            for pattern, replacement in ((_SPECIAL, " "), (_BOLD, r"\1")):
                if (match := pattern.search(text)) and not pattern.search(self.others[row]):
                    yield _Cut(row, match[0], pattern.sub(replacement, text))
                    break
