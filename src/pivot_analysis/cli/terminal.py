"""Summaries, JSON and progress in a terminal. Users' text is never markup or a control code."""

import json
import re
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pandas import DataFrame

from pivot_analysis.audit.measures import DIFFICULTY
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.measures import Measures
from pivot_analysis.messages import plural
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.formats import DASH, estimates, grouped_warnings, measured, show
from pivot_analysis.wording import named, short

if TYPE_CHECKING:
    from rich.console import Console

#: Seconds of silence before progress is shown, and between lines of it in a log.
QUIET_IN_TERMINAL, QUIET_IN_LOG = 0.5, 5.0
#: A summary of three systems fits this many lines of this width, with its readings and warnings.
LINES, WIDTH = 40, 100
LINES_PER_SYSTEM = 4
MAX_CELL, MAX_BRIEF_NAME = 40, 24
SHOWN_ROWS = 4
_OF_SYSTEM = re.compile(r"(\S+): ")
_SIZES = {"with_pivots_pairs": "pairs with", "without_pivots_pairs": "pairs without"}
_CONTROLS = {"_noise": "  word swap", "_chance": "  chance"}


def print_json(value: Any) -> None:
    """Strict JSON in ASCII, alone on standard output."""
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


class Screen:
    """Lines and tables on standard output, and how the run went on standard error.

    A `brief` screen counts its lines, and `notes` shortens what would pass the limit.
    """

    def __init__(self, brief: bool = False) -> None:
        self.brief = brief
        self._used = 0

    @cached_property
    def _console(self) -> "Console":
        from rich.console import Console  # It is slow to load.

        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(errors="backslashreplace")
        width = None if sys.stdout.isatty() else WIDTH if self.brief else 2 * WIDTH
        return Console(markup=False, emoji=False, highlight=False, width=width)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str], None]]:
        """Yield a function that reports a step, once the work has become long.

        In a log, a brief screen reports ever more seldom.
        """
        live, start = sys.stderr.isatty(), time.monotonic()
        due = start + (QUIET_IN_TERMINAL if live else QUIET_IN_LOG)

        def report(step: str) -> None:
            nonlocal due
            if (now := time.monotonic()) < due:
                return
            line = f"[{now - start:.0f} s] {escape_terminal(step)[:70]}"
            sys.stderr.write(f"\r\x1b[K{line}" if live else f"{line}\n")
            sys.stderr.flush()
            if not live:
                self._used += 1
                due = now + (2 * (now - start) if self.brief else QUIET_IN_LOG)

        try:
            yield report
        finally:
            if live:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def line(self, text: str = "", style: str | None = None) -> None:
        """One line, left for the terminal to wrap."""
        self._console.print(escape_terminal(text), style=style, soft_wrap=True)
        self._used += _height([text])

    def heading(self, text: str) -> None:
        """A bold line after a blank one."""
        self.line()
        self.line(text, "bold")

    def answer(self, sentences: Iterable[str]) -> None:
        """Each sentence on a line of its own, which in a terminal breaks between words."""
        for sentence in sentences:
            width = min(self._console.width, WIDTH) if sys.stdout.isatty() else sys.maxsize
            for line in textwrap.wrap(escape_terminal(sentence), width, break_on_hyphens=False):
                self.line(line, "bold")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
        """A table whose first `left` columns are text and the others numbers.

        If it is too wide, its headings wrap, and then further columns go below the first ones.
        """
        limit = MAX_BRIEF_NAME if self.brief else MAX_CELL
        cells = [[*map(_cell, header)]]
        cells += [[short(escape_terminal(name), limit), *map(_cell, row)] for name, *row in rows]
        columns = [_Column(each, i < left) for i, each in enumerate(zip(*cells, strict=True))]
        if not self._fits(columns):
            for column in columns:
                column.wrap_heading()
        blocks = [columns[: left + 1]]
        for column in columns[left + 1 :]:
            if not self._fits([*blocks[-1], column]):
                blocks.append(columns[:1])
            blocks[-1].append(column)
        for block in blocks[: 2 if self.brief else None]:
            height = max(len(column.heading) for column in block)
            for i, parts in enumerate(
                zip(*(column.lines(height) for column in block), strict=True)
            ):
                self.line(f"  {'  '.join(parts)}".rstrip(), "dim" if i < height else None)
        if self.brief and blocks[2:]:
            self.line("  --verbose shows more columns.")

    def estimates(
        self,
        systems: DataFrame,
        intervals: DataFrame,
        measures: Measures,
        sizes: Sequence[str] = ("pairs",),
    ) -> None:
        """A result's systems: their `sizes`, their values, their intervals and any controls."""
        shown = measured(systems, measures)
        controls = {key + suffix: each for suffix in _CONTROLS for key, each in shown.items()}
        by_system = estimates(systems, intervals, shown | measured(systems, controls))
        rows, gap = [], [""] * len(sizes)
        for name, numbers in by_system.items():
            values = [numbers[metric] for metric in shown]
            counts = (show(systems[size][name], ",.0f") for size in sizes)
            rows.append([name, *counts, *map(str, values)])
            rows.append(["  95%", *gap, *(value.interval for value in values)])
            for suffix, label in _CONTROLS.items():
                if any(levels := [str(numbers.get(metric + suffix, "")) for metric in shown]):
                    rows.append([label, *gap, *levels])
        counted = (_SIZES.get(size, size.removesuffix("_pairs")) for size in sizes)
        self.table(["system", *counted, *(each.label for each in shown.values())], rows)

    def first_rows(self, title: str, table: DataFrame, headings: dict[str, str], left: int) -> None:
        """Some columns of the first rows of each `system`, if there are any."""
        top = table.groupby("system", sort=False).head(SHOWN_ROWS)
        if len(top):
            self.heading(title)
            top = top.assign(system=top["system"].mask(top["system"].duplicated(), ""))
            rows = top[["system", *headings]].astype(str).to_numpy()
            self.table(["system", *headings.values()], rows.tolist(), left)

    def difficulty(self, systems: DataFrame, intervals: DataFrame) -> None:
        """Success with strong pivots and without them, after the sizes of these groups."""
        if measured(systems, DIFFICULTY):
            self.heading("Success by difficulty, on sources that the judge has right")
            sizes = list(systems.filter(_SIZES))
            self.estimates(systems, intervals, DIFFICULTY, sizes)

    def survivors(self, table: DataFrame) -> None:
        """The strong pivots that each system leaves most often."""
        headings = {
            "word": "pivot",
            "replaced_by": "else replaced by",
            "met": "met",
            "left": "left",
        }
        title = "Strong pivots (the surest of the pivots) that are left most often"
        self.first_rows(title, table[table["left"] > 0], headings, 3)

    def glyphs(self, blocks: str, letters: str) -> str:
        """The characters of a bar: `blocks` if the terminal has them."""
        return letters if self._console.options.ascii_only else blocks

    def ending(self, signature: str, report: object) -> None:
        """The signature, and where the rest is."""
        self.line()
        self.line(f"Signature: {signature}", "dim")
        if self.brief:
            self.line("--verbose prints the other tables.", "dim")
        if report:
            self.line(f"Report: {report}")

    def notes(self, readings: Sequence[Reading], warnings: Sequence[str], systems: int = 0) -> None:
        """How each input was read, and the warnings. They are seen even if the output is piped."""
        read, warned = [f"read {each}" for each in readings], [f"warning: {w}" for w in warnings]
        if self.brief:
            room = LINES + LINES_PER_SYSTEM * max(systems - 3, 0) - self._used
            if _height(read + warned) > room:
                warned = _fewer_warnings(warnings, room - min(len(read), 2))
                read = _fewer_readings(readings, room - _height(warned))
        sys.stdout.flush()
        for line in (*read, *warned):
            print(escape_terminal(line), file=sys.stderr)

    def _fits(self, columns: Sequence["_Column"]) -> bool:
        return sum(column.width + 2 for column in columns) <= self._console.width


class _Column:
    """A heading of one or two lines, and cells."""

    def __init__(self, cells: Sequence[str], is_text: bool) -> None:
        self.heading, self.cells, self.is_text = [cells[0]], cells[1:], is_text

    @property
    def width(self) -> int:
        return max(map(_width, [*self.heading, *self.cells]))

    def wrap_heading(self) -> None:
        words = self.heading[0].split()
        cuts = ([" ".join(words[:i]), " ".join(words[i:])] for i in range(len(words)))
        self.heading = min(cuts, key=lambda lines: max(map(len, lines)), default=[""])

    def lines(self, height: int) -> Iterator[str]:
        width = self.width
        for text in (*[""] * (height - len(self.heading)), *self.heading, *self.cells):
            gap = " " * (width - _width(text))
            yield text + gap if self.is_text else gap + text


def _cell(text: str) -> str:
    text = "-" if text == DASH else escape_terminal(text)
    return text if len(text) <= MAX_CELL else f"{text[: MAX_CELL - 1]}…"


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def _height(lines: Iterable[str]) -> int:
    """The lines that a terminal of `WIDTH` needs."""
    return sum(max(-(-_width(escape_terminal(line)) // WIDTH), 1) for line in lines)


def _within(entries: Sequence[tuple[str, int]], room: int, rest: Callable[[int], str]) -> list[str]:
    """The first lines that fit, each standing for a number of items, and a count of the `rest`."""
    shown = len(entries)
    while True:
        left = sum(count for _, count in entries[shown:])
        lines = [line for line, _ in entries[:shown]] + [rest(left)] * bool(left)
        if not shown or _height(lines) <= room:
            return lines
        shown -= 1


def _fewer_warnings(warnings: Sequence[str], room: int) -> list[str]:
    """All of them if they fit, or else one of each kind.

    Those on withheld numbers come first, and then those that concern no single system.
    """
    if _height(lines := [f"warning: {warning}" for warning in warnings]) <= room:
        return lines
    entries = []
    ordered = sorted(warnings, key=lambda w: ("withheld" not in w, bool(_OF_SYSTEM.match(w))))
    for first, others in grouped_warnings(ordered, 1):
        names = sorted({each[1] for each in map(_OF_SYSTEM.match, others) if each})
        whose = f", for {named(names)}" if names else ""
        more = f" (--verbose shows {len(others):,} more like it{whose})" if others else ""
        entries.append((f"warning: {first}{more}", 1 + len(others)))
    advice = "Read them before you report a number."
    return _within(
        entries, room, lambda n: f"warning: --verbose shows {plural(n, 'more warning')}. {advice}"
    )


def _fewer_readings(readings: Sequence[Reading], room: int) -> list[str]:
    """Files that were read alike share a line."""
    files: dict[str, list[str]] = {}
    for each in readings:
        files.setdefault(str(each).removeprefix(each.file), []).append(each.file)
    entries = [(f"read {', '.join(names)}{how}", len(names)) for how, names in files.items()]
    return _within(entries, room, lambda n: f"read {plural(n, 'more file')}: --verbose says how")
