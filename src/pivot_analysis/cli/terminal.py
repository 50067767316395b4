"""Summaries, JSON and progress in a terminal. Users' text is never markup or a control code."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pandas import DataFrame

from pivot_analysis.measures import Measures
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.formats import DASH, estimates, measured, show

#: Seconds of silence before progress is shown, and between lines of it in a log.
QUIET_IN_TERMINAL, QUIET_IN_LOG = 0.5, 5.0
MAX_CELL = 40
_CONTROLS = {"_noise": "  word swap", "_chance": "  chance"}


def print_json(value: Any) -> None:
    """Strict JSON in ASCII, alone on standard output."""
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


def print_readings(readings: Iterable[object]) -> None:
    """Say on standard error how each input was read."""
    for reading in readings:
        print(f"read {escape_terminal(reading)}", file=sys.stderr)


def print_warnings(warnings: Iterable[str]) -> None:
    """Warnings go to standard error, so that they are seen when the output is piped."""
    sys.stdout.flush()
    for warning in warnings:
        print(f"warning: {escape_terminal(warning)}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that reports a step on standard error, once the work has become long."""
    live, start = sys.stderr.isatty(), time.monotonic()
    due = start + (QUIET_IN_TERMINAL if live else QUIET_IN_LOG)

    def report(step: str) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            line = f"[{now - start:.0f} s] {escape_terminal(step)[:70]}"
            print(f"\r\x1b[K{line}" if live else line, end="" if live else "\n", file=sys.stderr)
            sys.stderr.flush()
            due = now + (0 if live else QUIET_IN_LOG)

    try:
        yield report
    finally:
        if live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class Screen:
    """Lines and tables on standard output."""

    def __init__(self) -> None:
        from rich.console import Console

        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(errors="backslashreplace")
        width = None if sys.stdout.isatty() else 200
        self._console = Console(markup=False, emoji=False, highlight=False, width=width)

    def line(self, text: str = "", style: str | None = None) -> None:
        """One line, left for the terminal to wrap."""
        self._console.print(escape_terminal(text), style=style, soft_wrap=True)

    def heading(self, text: str) -> None:
        """A bold line after a blank one."""
        self.line()
        self.line(text, "bold")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
        """A table whose first `left` columns are text and the others numbers."""
        from rich.padding import Padding
        from rich.table import Table

        table = Table(box=None, pad_edge=False, header_style="dim")
        for i, name in enumerate(header):
            table.add_column(_short(name), justify="left" if i < left else "right", overflow="fold")
        for row in rows:
            table.add_row(*map(_short, row))
        self._console.print(Padding(table, (0, 0, 0, 2), expand=False))

    def estimates(
        self, systems: DataFrame, intervals: DataFrame, measures: Measures, size: str = "pairs"
    ) -> None:
        """A result's systems: their `size`, their values, their intervals and any controls."""
        shown = measured(systems, measures)
        controls = {key + suffix: each for suffix in _CONTROLS for key, each in shown.items()}
        by_system = estimates(systems, intervals, shown | measured(systems, controls))
        counts = [size, *["failed"] * (size == "pairs" and "failed" in {*systems} - {*shown})]
        rows, gap = [], [""] * len(counts)
        for name, numbers in by_system.items():
            values = [numbers[metric] for metric in shown]
            rows.append([name, *(show(systems[n][name], ",") for n in counts), *map(str, values)])
            rows.append(["  95%", *gap, *(value.interval for value in values)])
            for suffix, label in _CONTROLS.items():
                if any(levels := [str(numbers.get(metric + suffix, "")) for metric in shown]):
                    rows.append([label, *gap, *levels])
        labels = (each.label for each in shown.values())
        self.table(["system", *(each.removesuffix("_pairs") for each in counts), *labels], rows)

    def bar(self, share: float, width: int = 10) -> str:
        """A share as a bar of fixed width."""
        full, empty = "#." if self._console.options.ascii_only else "█·"
        return (full * round(share * width)).ljust(width, empty)


def _short(text: str) -> str:
    text = "-" if text == DASH else escape_terminal(text)
    return text if len(text) <= MAX_CELL else text[: MAX_CELL - 3] + "..."
