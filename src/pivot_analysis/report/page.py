"""Self-contained HTML pages, and the parts that they share.

A page is a template in `templates/` that extends `base.html`. Every helper here returns safe
markup, escapes the text it is given, and can be called from Python or from a template.
"""

from __future__ import annotations

import base64
import difflib
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.storage import StrPath, write_text
from pivot_analysis.version import __version__

N_COLOURS = 8  # page.css has the classes c0 to c7
MAX_LEXICON_ROWS = 5_000
MAX_SHOWN_TOKENS = 150
_TONES = {
    **dict.fromkeys(("reproduced", "holds", "found", "met"), "good"),
    **dict.fromkeys(("indicative", "holds in part", "found in part"), "warn"),
    **dict.fromkeys(("differs", "does not hold", "not found", "not met"), "bad"),
}
_MEDIA = {".png": "image/png", ".svg": "image/svg+xml", ".jpg": "image/jpeg"}
Format = str | Callable[[Any], str]


def render_page(template: str, *, title: str, **context: Any) -> str:
    """Fill a template. Blocks: `lead`, `content`, `footer`, `style`, `script`.

    Each `<section id=...>` with an `<h2>` gets an entry in the page's menu.
    """
    return _environment().get_template(template).render(title=title, **context)


def write_page(path: StrPath, template: str, *, title: str, **context: Any) -> None:
    """Fill a template and write it atomically."""
    write_text(path, render_page(template, title=title, **context))


def percent(share: float | None, digits: int = 1) -> str:
    """`0.873` as `87.3%`, and a dash for a missing value."""
    return "–" if share is None or math.isnan(share) else f"{100 * share:.{digits}f}%"


def number(value: Any, digits: int = 2) -> str:
    """Whole numbers with thousands separators, others to `digits`, and a dash for a gap."""
    if value is None or pd.isna(value):
        return "–"
    return f"{value:,.{digits}f}" if isinstance(value, float) else f"{value:,}"


def table(
    frame: pd.DataFrame,
    *,
    caption: str | None = None,
    formats: Mapping[str, Format] | None = None,
    sortable: bool = False,
    numeric: Sequence[str] = (),
) -> Markup:
    """A table that scrolls sideways on a phone. Cells that are `Markup` are kept as they are.

    `formats` gives a column a format such as `.1%`, or a function. Numeric columns, and those named
    in `numeric`, are aligned right.
    """
    formats, names = formats or {}, [str(name) for name in frame.columns]
    right = [
        kind.kind in "iuf" or n in numeric for n, kind in zip(names, frame.dtypes, strict=True)
    ]
    columns = [frame.iloc[:, i].tolist() for i in range(len(names))]
    cells = [[_cell(v, formats.get(n)) for v in c] for n, c in zip(names, columns, strict=True)]
    return _part("table", names, right, list(zip(*cells, strict=True)), caption, sortable)


def _cell(value: Any, form: Format | None) -> tuple[Any, float | None]:
    """What a cell shows, and the number that it sorts by."""
    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return "–", None
    key = value if isinstance(value, int | float) and not isinstance(value, bool) else None
    if form is not None:
        return form(value) if callable(form) else format(value, form), key
    if isinstance(value, bool):
        return "yes" if value else "no", None
    return (value if key is None else number(value)), key


def stacked(value: str, *remarks: str) -> Markup:
    """A cell's value above smaller remarks, such as its interval."""
    small = Markup("").join(Markup("<small>{}</small>").format(r) for r in remarks if r)
    return Markup("{}{}").format(_printable(value), small)


def badge(text: str) -> Markup:
    """A verdict or an outcome in its colour."""
    return Markup('<span class="badge {}">{}</span>').format(_TONES.get(text, ""), text)


def image(source: StrPath | bytes, alt: str, caption: str | None = None) -> Markup:
    """A figure with a PNG, SVG or JPEG file, or PNG bytes, embedded."""
    if isinstance(source, bytes):
        data, media = source, _MEDIA[".png"]
    else:
        data, media = Path(source).read_bytes(), _MEDIA[Path(source).suffix.lower()]
    return _part("image", f"data:{media};base64,{base64.b64encode(data).decode()}", alt, caption)


def lexicon(
    pivots: pd.DataFrame, classes: Sequence[str], limit: int = MAX_LEXICON_ROWS, page_size: int = 20
) -> Markup:
    """A searchable, sortable view of `Lexicon.table`: `limit` rows, shared among the classes."""
    rank = pivots.groupby("class", sort=False).cumcount()
    shown = pivots.iloc[rank.to_numpy().argsort(kind="stable")[:limit]]
    position = {name: i for i, name in enumerate(classes)}
    columns = ["word", "class", "precision", "low", "high", "count", "significant"]
    rows = [
        [escape_terminal(word), position[name], *(round(x, 4) for x in shares), count, int(sure)]
        for word, name, *shares, count, sure in shown[columns].itertuples(index=False)
    ]
    names = [escape_terminal(name) for name in classes]
    return _part("lexicon", rows, names, len(pivots), page_size)


def pivot_classes(pivots: pd.DataFrame, classes: Sequence[str]) -> dict[str, int]:
    """For `highlight`: each word of `Lexicon.table` with the position of its likeliest class."""
    position = {name: i for i, name in enumerate(classes)}
    ordered = pivots.sort_values("precision", kind="stable")
    return dict(zip(ordered["word"], map(position.__getitem__, ordered["class"]), strict=True))


def class_chip(name: str, classes: Sequence[str]) -> Markup:
    """A class's name in its colour."""
    known = list(classes)
    return _part("chip", name, known.index(name) % N_COLOURS if name in known else 7)


def legend(classes: Sequence[str]) -> Markup:
    """The colour of each class."""
    chips = Markup(" ").join(class_chip(name, classes) for name in classes)
    return Markup('<p class="legend">{}</p>').format(chips)


def _marked(tokens: Sequence[str], pivots: Mapping[str, int]) -> list[Markup]:
    """Each token, coloured if it is a pivot or part of a pivot of up to three words."""
    colours = [pivots.get(token) for token in tokens]
    for size in (2, 3):
        for start in range(len(tokens) - size + 1):
            if (colour := pivots.get(" ".join(tokens[start : start + size]))) is not None:
                span = colours[start : start + size]
                colours[start : start + size] = [colour if c is None else c for c in span]
    mark = Markup('<mark class="c{}">{}</mark>')
    return [
        Markup.escape(text) if colour is None else mark.format(colour % N_COLOURS, text)
        for text, colour in zip(map(escape_terminal, tokens), colours, strict=True)
    ]


def _tokens(text: str | Sequence[str]) -> list[str]:
    tokens = text.split() if isinstance(text, str) else list(text)
    return tokens if len(tokens) <= MAX_SHOWN_TOKENS else [*tokens[:MAX_SHOWN_TOKENS], "…"]


def highlight(text: str | Sequence[str], pivots: Mapping[str, int]) -> Markup:
    """A tokenised sentence with its pivots coloured by class. See `pivot_classes`."""
    words = Markup(" ").join(_marked(_tokens(text), pivots))
    return Markup('<span class="sentence" dir="auto">{}</span>').format(words)


def difference(
    source: str | Sequence[str],
    output: str | Sequence[str],
    pivots: Mapping[str, int] | None = None,
) -> Markup:
    """A tokenised pair on two lines: removed words struck out, added words underlined."""
    old, new = _tokens(source), _tokens(output)
    marked = _marked(old, pivots or {}), _marked(new, pivots or {})
    lines: tuple[list[Markup], list[Markup]] = ([], [])
    for kind, *ends in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for side, tag in enumerate(("del", "ins")):
            if run := Markup(" ").join(marked[side][ends[2 * side] : ends[2 * side + 1]]):
                changed = Markup("<{0}>{1}</{0}>").format(tag, run)
                lines[side].append(run if kind == "equal" else changed)
    return _part("pair", *(Markup(" ").join(line) for line in lines))


def histogram(frame: pd.DataFrame, caption: str | None = None) -> Markup:
    """`PivotFit.histogram()` as inline SVG: recall by precision bin, a bar for each class."""
    classes, bins = list(dict.fromkeys(frame["class"])), sorted(set(frame["bin"]))
    left, top, height, step = 44, 14, 190, 400 / len(bins)
    width = min(28, 0.8 * step / len(classes))
    bars = []
    for name, edge, recall in frame[["class", "bin", "recall"]].itertuples(index=False):
        position = classes.index(name)
        x = left + step * (bins.index(edge) + 0.5) + width * (position - len(classes) / 2)
        bars.append(
            {
                "x": round(x, 1),
                "y": round(top + height * (1 - recall), 1),
                "height": round(height * recall, 1),
                "colour": position % N_COLOURS,
                "value": f"{100 * recall:.0f}",
                "title": f"{name}, precision {edge:.1f} to {edge + 0.1:.1f}: {percent(recall)}",
            }
        )
    ticks = [(left + step * (i + 0.5), f"{b:.1f}–{b + 0.1:.1f}") for i, b in enumerate(bins)]
    return _part("histogram", bars, round(width, 1), ticks, legend(classes), caption)


def tiles(*figures: tuple[str, str] | tuple[str, str, str]) -> Markup:
    """Headline figures, each given as (label, value) or (label, value, remark)."""
    return _part("tiles", [(*figure, "")[:3] for figure in figures])


def notices(messages: Sequence[str]) -> Markup:
    """Warnings in a box; nothing if there are none."""
    return _part("notices", list(messages))


def facts(values: Mapping[str, Any]) -> Markup:
    """Names and values, such as settings and versions."""
    return _part("facts", values)


def coded(text: str) -> Markup:
    """Text in which whatever stands between backticks is set as code."""
    escaped = str(Markup.escape(escape_terminal(text)))
    return Markup(re.sub(r"`([\w -]+)`", r"<code>\1</code>", escaped))


def _part(macro: str, *arguments: Any) -> Markup:
    return Markup(getattr(_environment().get_template("parts.html").module, macro)(*arguments))


def _printable(value: Any) -> Any:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return escape_terminal(value) if is_plain_text else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pivot_analysis.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (table, image, lexicon, class_chip, legend, highlight, difference, histogram, tiles)
    environment.globals.update({f.__name__: f for f in (*helpers, notices, facts, badge)})
    environment.globals["version"] = __version__
    environment.filters.update(percent=percent, number=number, coded=coded)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
