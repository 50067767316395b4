"""Self-contained HTML pages.

All markup is in `templates/`. A page extends `base.html` and can call the macros of `parts.html`
without importing them. This module prepares plain values for those, and Jinja escapes every one.
"""

import base64
import difflib
import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import regex
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pivot_analysis.audit import measures as audit_measures
from pivot_analysis.evaluation import measures as evaluation_measures
from pivot_analysis.evaluation.human.agreement_answer import agreement_answer
from pivot_analysis.evaluation.outputs import REASONS, choose_outputs
from pivot_analysis.evaluation.result import difficulty_sizes
from pivot_analysis.messages import show_p
from pivot_analysis.pivots.lexicon import likeliest_classes
from pivot_analysis.pivots.roles import EVIDENCE
from pivot_analysis.report import formats, methods, terms
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.results_table import results_table
from pivot_analysis.report.tree_drawing import tree_drawings
from pivot_analysis.storage import StrPath, write_text
from pivot_analysis.version import __version__

MAX_SHOWN_TOKENS, MAX_SHOWN_LETTERS = 150, 600
# A word, or one character of a script without spaces. "n't" is apart, as in tokenised corpora.
_WRITTEN_WORD = regex.compile(
    r"(?V1i)(\s*)(\w+?(?=n['’]t\b)|[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|\X)"
)
Word = tuple[str, int | None]
"""A token and, if it is a pivot, the position of its class."""


def write_page(path: StrPath, template: str, **context: Any) -> None:
    """Fill a template and write it atomically."""
    write_text(path, environment().get_template(template).render(context))


@cache
def environment() -> Environment:
    """The templates. A name, key or column that does not exist is an error."""
    pages = Environment(
        loader=PackageLoader("pivot_analysis.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    pages.filters.update(
        show=formats.show,
        percent=partial(formats.show, spec=".1%"),
        number=partial(formats.show, spec=","),
        p_value=show_p,
        printable=escape_terminal,
        records=partial(pd.DataFrame.to_dict, orient="records"),
        base64=lambda data: base64.b64encode(data).decode(),
        split_code=re.compile(r"`([\w -]+)`").split,
    )
    helpers = (
        *(formats.Number, lexicon_rows, pivot_colours, coloured_words, marked_words, edit_runs),
        *(
            mean_bars,
            formats.grouped_warnings,
            tree_drawings,
            written_edits,
            choose_outputs,
            results_table,
        ),
        *(agreement_answer, difficulty_sizes),
    )
    pages.globals.update({helper.__name__: helper for helper in helpers}, version=__version__)
    pages.globals.update(formats=formats, methods=methods, terms=terms, REASONS=REASONS)
    pages.globals.update(audit_measures=audit_measures, evaluation_measures=evaluation_measures)
    parts = vars(pages.get_template("parts.html").module)
    pages.globals.update({name: macro for name, macro in parts.items() if callable(macro)})
    return pages


def _printable(value: Any) -> Any:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return escape_terminal(value) if is_plain_text else value


def lexicon_rows(pivots: pd.DataFrame, classes: Sequence[str], limit: int) -> list[list[Any]]:
    """The strongest `limit` rows of `Lexicon.table`, shared among the classes, for page.js."""
    pivots = pivots.sort_values("significant", ascending=False, kind="stable")
    rank = pivots.groupby(["significant", "class"], sort=False).cumcount()
    shown = pivots.iloc[np.lexsort((rank, ~pivots["significant"]))[:limit]]
    position = {name: i for i, name in enumerate(classes)}
    rows = []
    for row in shown.to_dict("records"):
        shares = round(row["precision"], 3), round(row["low"], 2), round(row["high"], 2)
        word = [escape_terminal(row["word"]), position[row["class"]]]
        role = [row["role"], _role_evidence(row)] if "role" in row else []
        rows.append([*word, *shares, row["count"], int(row["significant"]), *role])
    return rows


def _role_evidence(pivot: Mapping[Any, Any]) -> str:
    """Such as `92% style: meaning 0.92`."""
    signals = [f"{name} {pivot[name]:.2f}" for name in EVIDENCE if pd.notna(pivot[name])]
    return f"{pivot['style_probability']:.0%} style: {', '.join(signals)}" if signals else ""


def mean_bars(histogram: pd.DataFrame) -> pd.DataFrame:
    """A histogram with one class, `mean`, for a corpus with too many to draw."""
    return (
        histogram.groupby("bin", as_index=False)[["recall", "shuffled"]]
        .mean()
        .assign(**{"class": "mean"})
    )


def pivot_colours(pivots: pd.DataFrame, classes: Sequence[str]) -> dict[str, int]:
    """Each word of `Lexicon.table` with the position of its likeliest class."""
    return {word: classes.index(name) for word, name in likeliest_classes(pivots).items()}


def coloured_words(
    text: str, pivots: Mapping[str, int], limit: int = MAX_SHOWN_TOKENS
) -> list[Word]:
    """A tokenised sentence, with the class of each pivot of up to three words."""
    tokens = text.split()
    if len(tokens) > limit:
        tokens[limit:] = ["…"]
    colours: dict[int, int] = {}
    for size in (1, 2, 3):
        for start in range(len(tokens) - size + 1):
            if (colour := pivots.get(" ".join(tokens[start : start + size]))) is not None:
                colours = dict.fromkeys(range(start, start + size), colour) | colours
    return [(token, colours.get(i)) for i, token in enumerate(tokens)]


def marked_words(text: str, marks: Sequence[str], classes: Sequence[str]) -> list[Word]:
    """`coloured_words` for a stored example, whose `marks` name each token's class or are ""."""
    words = zip(text.split(), marks, strict=True)
    return coloured_words(text, {word: classes.index(mark) for word, mark in words if mark})


def edit_runs(old: list[Word], new: list[Word]) -> list[tuple[bool, list[Word], list[Word]]]:
    """Two sentences as aligned runs: whether the run was changed, and its words on each side."""
    matcher = difflib.SequenceMatcher(None, [w for w, _ in old], [w for w, _ in new], False)
    return [(kind != "equal", old[a:b], new[c:d]) for kind, a, b, c, d in matcher.get_opcodes()]


def written_edits(source: str, output: str) -> list[list[tuple[bool, str, str]]]:
    """Two texts as they were written, in runs: whether it changed, the space before it, its text.

    Case and spacing are no change. A long text is cut.
    """
    old, new = (
        _WRITTEN_WORD.findall(text[:MAX_SHOWN_LETTERS].strip()) for text in (source, output)
    )
    before, after = ([word.casefold().replace("’", "'") for _, word in side] for side in (old, new))
    sides: list[list[tuple[bool, str, str]]] = [[], []]
    for kind, a, b, c, d in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        for side, words in zip(sides, (old[a:b], new[c:d]), strict=True):
            if words:
                space, *rest = chain.from_iterable(words)
                side.append((kind != "equal", space, "".join(rest)))
    for side, text in zip(sides, (source, output), strict=True):
        if len(text) > MAX_SHOWN_LETTERS:
            side.append((False, " ", "…"))
    return sides
