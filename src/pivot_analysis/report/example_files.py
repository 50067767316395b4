"""Example pairs as LaTeX tables, each of which fits a page."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from string import ascii_letters
from typing import Any, NamedTuple

import pandas as pd

from pivot_analysis.audit.measures import KINDS
from pivot_analysis.report.escape import escape_latex, escape_terminal
from pivot_analysis.report.page import coloured_words, edit_runs
from pivot_analysis.report.tree_drawing import bracketed

# Sizes are in points, for the narrow text of the class `article`.
_NAME_WIDTH, _TEXT_WIDTH = 75, 175
_LETTER_WIDTHS = dict.fromkeys(ascii_letters, 8.5) | {"M": 11, "W": 11}
_LETTER_WIDTHS |= dict.fromkeys("abcdeghknopqsuvxyz0123456789?", 5.5)
_LETTER_WIDTHS |= dict.fromkeys("fijlrt.,:;!'()-", 4)
_MOST_LINES = 32
_MOST_WAITING = 12  # LaTeX holds only so many tables before it must place them.
_RAGGED = r">{\raggedright\arraybackslash}"
_COLUMNS = rf"@{{}}{_RAGGED}p{{0.17\textwidth}}{_RAGGED}p{{0.23\textwidth}}{_RAGGED}X@{{}}"

Example = Mapping[Any, Any]
Word = tuple[str, bool]
"""A word, and whether it was changed."""


class Row(NamedTuple):
    """A table's row, and a generous guess at the lines that it takes."""

    latex: str
    lines: int


def examples_latex(
    examples: pd.DataFrame, dataset: str = "", drawn: Mapping[str, pd.DataFrame] | None = None
) -> str:
    """The clearest examples of each kind, the sources that systems share, and any `drawn` pairs."""
    where = f" on {escape_latex(dataset)}" if dataset else ""
    clearest = examples[examples["group"] == "clearest"].to_dict("records")
    clearest.sort(key=lambda row: list(KINDS).index(f"kind_{row['pair_kind']}"))
    caption = f"The clearest examples of each kind of pair{where}. Changed words are bold."
    tables = [*_tables([_pair(row) for row in clearest], caption)]
    shared = examples[examples["group"] == "same_source"]
    for _, outputs in shared.groupby("source", sort=False):
        rows = outputs.to_dict("records")
        source = [(word, False) for word, _ in _sides(rows[0])[0]]
        blocks = [[*_rows("Source", "", source), *_tree(rows, 0)]]
        blocks += [[*_rows(*_names(row), _sides(row)[1]), *_tree([row], 1)] for row in rows]
        tables += _tables(blocks, f"One source across systems{where}. Added words are bold.")
    blocks = [
        _pair({"system": name, **row})
        for name, pairs in (drawn or {}).items()
        for row in pairs[["source", "output"]].to_dict("records")
    ]
    tables += _tables(blocks, f"A sample of each system's pairs{where}. Changed words are bold.")
    lines = [r"% Needs \usepackage{booktabs,tabularx}, and LuaLaTeX for emoji or other scripts"]
    for start in range(0, len(tables), _MOST_WAITING):
        lines += [*tables[start : start + _MOST_WAITING], r"\clearpage"]
    return "\n".join(lines) + "\n"


def _names(row: Example) -> tuple[str, str]:
    return KINDS[f"kind_{row['pair_kind']}"].label if "pair_kind" in row else "", row["system"]


def _sides(row: Example) -> list[list[Word]]:
    runs = edit_runs(coloured_words(row["source"], {}), coloured_words(row["output"], {}))
    return [
        [(word, changed) for changed, *sides in runs for word, _ in sides[side]] for side in (0, 1)
    ]


def _pair(row: Example) -> list[Row]:
    source, output = _sides(row)
    above = [*_rows(*_names(row), source), *_tree([row], 0)]
    return [*above, *_rows("", "", output, r"$\rightarrow$ "), *_tree([row], 1)]


def _tree(rows: Sequence[Example], side: int) -> Iterator[Row]:
    """One side's tree in brackets, from the first of `rows` that has trees."""
    if trees := next((row["trees"] for row in rows if row.get("trees")), ""):
        words = bracketed(json.loads(trees)[side]).split()
        yield from _rows("", "", [(word, False) for word in words], r"\scriptsize ")


def _rows(kind: str, system: str, words: Sequence[Word], start: str = "") -> Iterator[Row]:
    """One row, or several for a text that is longer than half a page."""
    pieces = [
        (word[at : at + 200], changed) for word, changed in words for at in range(0, len(word), 200)
    ]
    parts: list[list[Word]] = [[]]
    for piece in pieces:
        if parts[-1] and _lines([*parts[-1], piece], _TEXT_WIDTH) > _MOST_LINES // 2:
            parts.append([])
        parts[-1].append(piece)
    name = [(word, False) for word in system[:100].split()]
    for part in parts:
        text = _latex(part, _TEXT_WIDTH) or r"\emph{(empty)}"
        lines = max(_lines(part, _TEXT_WIDTH), _lines(name, _NAME_WIDTH))
        yield Row(rf"{kind} & {_latex(name, _NAME_WIDTH)} & {start}{text} \\", lines)
        kind, name, start = "", [], ""


def _width(text: str) -> float:
    """At least that of the text in small bold type."""
    return sum(_LETTER_WIDTHS.get(letter, 11) for letter in escape_terminal(text))


def _lines(words: Sequence[Word], column: int) -> int:
    lines, used = 1, 0.0
    for word, _ in words:
        width = _width(word) + 3
        if used and used + width > column:
            lines, used = lines + 1, 0
        if width > column:  # It breaks after any third letter, which may leave room for three.
            lines += int(width / (column - _width("WWW")))
        used += width
    return lines


def _latex(words: Sequence[Word], column: int) -> str:
    """Changed words are bold. One that may be wider than its column can break, as a last resort."""

    def breakable(word: str) -> str:
        parts = re.findall(".{1,3}", word, re.S) if _width(word) > column else [word]
        return r"\penalty500{}".join(map(escape_latex, parts))

    runs = []
    for changed, run in groupby(words, key=lambda word: word[1]):
        text = " ".join(breakable(word) for word, _ in run)
        runs.append(rf"\textbf{{{text}}}" if changed else text)
    return " ".join(runs)


def _tables(blocks: Sequence[Sequence[Row]], caption: str) -> Iterator[str]:
    """As many tables as the blocks need. A block is divided only if it is longer than a page."""
    bodies: list[list[str]] = []
    room = 0
    for block in blocks:
        for position, row in enumerate(block):
            needed = row.lines if position else 1 + sum(each.lines for each in block)
            if needed > room:
                bodies.append([])
                room = _MOST_LINES
            if position == 0 or not bodies[-1]:
                bodies[-1].append(r"\midrule")
            bodies[-1].append(row.latex)
            room -= row.lines + (position == 0)
    for number, body in enumerate(bodies):
        lines = [
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabularx}}{{\textwidth}}{{{_COLUMNS}}}",
            r"\toprule",
            r"Kind & System & Text \\",
            *body,
            r"\bottomrule",
            r"\end{tabularx}",
            rf"\caption{{{caption}{' (Continued.)' if number else ''}}}",
            r"\end{table*}",
        ]
        yield "\n".join(lines)
