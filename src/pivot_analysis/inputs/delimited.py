"""CSV and TSV. Well-formed blocks go through Arrow; others through a parser that forgives."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.decode import Block, as_arrow, text_blocks
from pivot_analysis.inputs.layout import (
    Batch,
    Table,
    batch_of,
    check_width,
    column_names,
    find_header,
)
from pivot_analysis.inputs.names import KNOWN_COLUMNS, column_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source

SEPARATORS = "\t,;|"
SNIFFED_ROWS = 300
MAX_RAGGED_SHARE = 0.1
_OPEN_QUOTE = re.compile(r' *"(?:[^"]++|"")*+\Z')


@dataclass(frozen=True)
class Dialect:
    """How a file separates and quotes its cells, and how many a row has (0 while unknown)."""

    separator: str
    quoting: bool = True
    width: int = 0

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        ends = re.escape(self.separator) + r"\n"
        return re.compile(rf'(?: *"((?:[^"]++|"")*+)" *|([^{ends}]*+))([{ends}])')

    @cached_property
    def well_formed(self) -> str:
        """An RE2 pattern for text whose every quote opens, closes or is doubled."""
        ends = re.escape(self.separator).replace("\\\t", r"\t") + r"\n"
        return rf'\A(?:(?:"(?:[^"]|"")*"|[^"{ends}]*)[{ends}])*\z'

    def records(self, text: str, final: bool = True) -> Iterator[tuple[list[str], int]]:
        """Each row of `text` with the position where it ends.

        A quote is syntax only if it closes just before a separator; any other is text. Unless
        `final`, stops before a row whose quote may close in text still to come.
        """
        start = 0
        while start < len(text):
            end = text.index("\n", start) + 1
            line = text[start : end - 1]
            row = line.split(self.separator)
            if self.quoting and '"' in line:
                parsed = self._quoted_record(text, start, final)
                if parsed is None:
                    return
                if not self._swallows_rows(text[start : parsed[1] - 1], parsed[0]):
                    row, end = parsed
            yield row, end
            start = end

    def _quoted_record(self, text: str, at: int, final: bool) -> tuple[list[str], int] | None:
        row = []
        while True:
            if not final and _OPEN_QUOTE.match(text, at):
                return None
            match = self._cell.match(text, at)
            assert match is not None
            row.append(match[2] if match[1] is None else match[1].replace('""', '"'))
            at = match.end()
            if match[3] == "\n":
                return row, at

    def _swallows_rows(self, raw: str, row: list[str]) -> bool:
        """Whether two stray quotes merely look like a pair, around cells that stand alone."""
        if not self.width or (self.separator != "\t" and len(row) >= self.width):
            return False
        lines = raw.split("\n")
        complete = all(line.count(self.separator) == self.width - 1 for line in lines)
        return complete and (len(lines) > 1 or len(row) != self.width)


def sniff_separator(head: str, suffix: str = "", wanted: Sequence[str] = ()) -> str | None:
    """The separator that best cuts `head` into equal rows, or None for plain lines."""
    if hint := re.match(r'"?sep=([\t,;|])"?\n', head):
        return hint[1]
    known = KNOWN_COLUMNS | {column_key(name) for name in wanted if not name.isdigit()}
    expected = {".csv": ",", ".tsv": "\t", ".tab": "\t"}.get(suffix)
    scores = {}
    for separator in SEPARATORS:
        rows = [row for row, _ in islice(Dialect(separator).records(head), SNIFFED_ROWS)]
        widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
        regular = max((n for width, n in widths.items() if width > 1), default=0)
        if not regular:
            continue
        named = any(len({column_key(cell) for cell in row} & known) > 1 for row in rows[:30])
        share = regular / widths.total()
        if named or share >= (0.5 if separator in ("\t", expected) else 0.9):
            scores[separator] = named + share + 0.2 * (separator == "\t")
            scores[separator] += 0.01 * (separator == expected) - 0.5 * _cuts_prose(rows, separator)
    if not scores and expected:  # a table of one column
        records = islice(Dialect(expected).records(head), SNIFFED_ROWS)
        return expected if all(len(row) == 1 for row, _ in records) else None
    return max(scores, key=lambda separator: scores[separator], default=None)


def _cuts_prose(rows: list[list[str]], separator: str) -> bool:
    """Punctuation inside sentences is followed by a space; a separator seldom is."""
    cells = [cell for row in rows for cell in row[1:] if cell]
    return separator != "\t" and sum(cell[0] == " " for cell in cells) > len(cells) / 2


def open_delimited(source: Source, separator: str, wanted: Sequence[str] = ()) -> Table:
    """Find the quoting and the header of a file, from its first block."""
    text = next(text_blocks(source, Notes())).data.decode()
    dialect = Dialect(separator, quoting=not _has_bare_quotes(text, separator))
    records = list(islice(dialect.records(text), SNIFFED_ROWS))
    check_width(source.name, max(len(row) for row, _ in records))
    rows = [row for row, _ in records]
    first, has_header = find_header(rows, wanted)
    filled = [row for row in rows[first:] if any(map(str.strip, row))] or rows
    usual = Counter(map(len, filled)).most_common(1)[0][0]
    if not has_header:  # a first row that merely lacks a cell is data, not a title
        while first and len(rows[first - 1]) == usual and any(map(str.strip, rows[first - 1])):
            first -= 1
    header = rows[first] if has_header else None
    if header and len(header) == usual - 1 and all(row[0].isdigit() for row in filled[1:]):
        header = ["", *header]  # R leaves out the name of its column of row numbers
    dialect = replace(dialect, width=len(header) if header else usual)
    skipped = first + has_header
    first_line = text.count("\n", 0, records[skipped - 1][1]) + 1 if skipped else 1
    titles = [i + 1 for i in range(first) if any(map(str.strip, rows[i]))]

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        notes.count(source.name, "skipped {} above the table", titles)
        return _scan(source, dialect, first_line, positions, notes)

    return Table(source.name, column_names(header, dialect.width), scan, has_header)


def _has_bare_quotes(text: str, separator: str) -> bool:
    """Whether a TSV was written without quoting, so that every quote in it is text."""
    if separator != "\t" or '"' not in text:
        return False
    lines = [line for line in text.split("\n") if "\t" in line]
    if len({line.count("\t") for line in lines}) > 1:
        return False
    quoted_lines = "".join(line + "\n" for line in lines if '"' in line).encode()
    pattern = Dialect(separator).well_formed
    return not _matches(quoted_lines, pattern) and not _matches(text.encode(), pattern)


def _matches(data: bytes, pattern: str) -> bool:
    return bool(pc.match_substring_regex(as_arrow(data).view(pa.binary()), pattern)[0].as_py())


def _scan(
    source: Source, dialect: Dialect, first_line: int, positions: Sequence[int], notes: Notes
) -> Iterator[Batch]:
    rest, line = b"", first_line
    n_rows, ragged = 0, list[int]()
    for block in chain(text_blocks(source, notes), [None]):
        final = block is None or len(rest) > limits.MAX_LINE_BYTES
        if block is None:
            block = Block.of(rest, line)
        elif rest:
            block = Block.of(rest + block.data, line)
        elif (skip := line - block.first_line) > 0:
            block = Block.of(block.data[block.ends[min(skip, len(block.ends)) - 1] + 1 :], line)
        if not block.data:
            continue
        parsed = None if final else _parse_clean(block, dialect, positions)
        batch, rest = parsed or _parse_rough(block, dialect, positions, final, ragged)
        line += len(block.ends) - rest.count(b"\n")
        n_rows += len(batch.places)
        if len(ragged) > max(3, MAX_RAGGED_SHARE * (n_rows + len(ragged))):
            raise InputError(
                f"{source.name}, line {ragged[0]}: this and {len(ragged) - 1:,} more rows have "
                f"more than {dialect.width} cells. Put quotes around text that contains "
                f"{dialect.separator!r}, or save the table as JSON Lines or xlsx."
            )
        yield batch
    message = f"skipped {{}} with more than {dialect.width} cells; quote text that contains "
    notes.count(source.name, message + repr(dialect.separator), ragged)


def _parse_clean(
    block: Block, dialect: Dialect, positions: Sequence[int]
) -> tuple[Batch, bytes] | None:
    """Parse whole rows with Arrow and return the unfinished rest; None if the block is rough."""
    data, last_lines = block.data, np.arange(len(block.ends))
    if dialect.quoting and b'"' in data:
        quotes = np.flatnonzero(np.frombuffer(data, np.uint8) == ord('"'))
        last_lines = np.flatnonzero(np.searchsorted(quotes, block.ends) % 2 == 0)
        if not len(last_lines) or (dialect.separator == "\t" and len(last_lines) < len(block.ends)):
            return None
        data = data[: block.ends[last_lines[-1]] + 1]
        if not _matches(data, dialect.well_formed):
            return None
    names = [str(i) for i in range(dialect.width)]
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if dialect.quoting else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[i] for i in sorted(set(positions))],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(last_lines):
        return None
    places = np.append(0, last_lines[:-1] + 1) + block.first_line
    columns = [table[names[i]].chunks[0] for i in positions]
    if any(len(column) != len(places) for column in columns):
        return None
    return Batch(columns, places), block.data[len(data) :]


def _parse_rough(
    block: Block, dialect: Dialect, positions: Sequence[int], final: bool, ragged: list[int]
) -> tuple[Batch, bytes]:
    """Parse row by row. The lines of rows with too many cells are added to `ragged`."""
    text = block.data.decode()
    rows, places = [], []
    start, line = 0, block.first_line
    for row, end in dialect.records(text, final):
        if any(map(str.strip, row[dialect.width :])):
            ragged.append(line)
        elif row != ["```"]:
            rows.append(row)
            places.append(line)
        line += text.count("\n", start, end)
        start = end
    return batch_of(rows, places, positions), text[start:].encode()
