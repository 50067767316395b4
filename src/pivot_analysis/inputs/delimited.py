"""CSV and TSV, parsed by Arrow a block at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import (
    HEAD_ROWS,
    Batch,
    Table,
    column_names,
    find_header,
    keep_rows,
    scan_rows,
)
from pivot_analysis.inputs.lines import raw_lines
from pivot_analysis.inputs.names import column_key, known_columns
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import BLOCK_SIZE, Source

FORMATS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}
MAX_WIDE_SHARE = 0.1
csv.field_size_limit(max(csv.field_size_limit(), 3 * limits.MAX_LINE_BYTES))


def _rows(text: str, separator: str, quoting: bool = True) -> Iterator[tuple[list[str], int]]:
    """The first rows of `text`, of any widths, each with the number of its last line."""
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=separator != "\t",
    )
    return ((row, reader.line_num) for row in islice(reader, HEAD_ROWS))


def _well_quoted(separator: str, end: str = "") -> str:
    """A pattern for rows in which every quote opens a cell, closes one or is doubled."""
    ends = re.escape(separator).replace("\\\t", r"\t") + r"\n"
    return rf'\A(?:(?:"(?:[^"]|"")*" *|[^"{ends}]*)[{ends}])*{end}\z'


def find_separator(source: Source, wanted: Sequence[str]) -> str | None:
    """The separator that best cuts the first lines into equal rows, or None for plain lines."""
    head, known = source.head_text, known_columns(wanted)
    if hint := re.match(r'"?sep=([\t,;|])"?\n', head):
        return hint[1]
    expected = {".csv": ",", ".tsv": "\t", ".tab": "\t"}.get(source.suffix)
    scores = {}
    for separator in FORMATS:
        readings = (
            [row for row, _ in _rows(head, separator, quoting)] for quoting in (True, False)
        )
        rows = max(readings, key=_regularity)
        share = _regularity(rows)
        named = any(len(known.intersection(map(column_key, row))) > 1 for row in rows[:30])
        if named or share >= (0.5 if separator in ("\t", expected) else 0.9):
            # Punctuation inside sentences is followed by a space; a separator seldom is.
            in_prose = separator != "\t" and head.count(separator + " ") * 2 > head.count(separator)
            usual = 0.2 * (separator == "\t") + 0.01 * (separator == expected)
            scores[separator] = named + share + usual + 0.3 * (len(rows[0]) > 1) - 0.5 * in_prose
    if not scores and expected and all(len(row) < 2 for row, _ in _rows(head, expected)):
        return expected  # a table of one column
    return max(scores, key=scores.__getitem__, default=None)


def _regularity(rows: list[list[str]]) -> float:
    """The share of the filled rows that have the commonest width above one."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)


def open_delimited(source: Source, separator: str, wanted: Sequence[str] | None) -> Table:
    """Find a file's quoting and, unless `wanted` is None, its header, from its first block."""
    text = _joined(next(raw_lines(source, Notes()))[0]).to_pybytes().decode()
    quoting = separator != "\t" or not _has_bare_quotes(text)
    rows, last_lines = zip(*_rows(text, separator, quoting), strict=True)
    first, has_header = find_header(rows, wanted or ())
    has_header &= wanted is not None
    filled = [row for row in rows[first:] if any(map(str.strip, row))] or list(rows)
    width = Counter(map(len, filled)).most_common(1)[0][0]
    while not has_header and first and len(rows[first - 1]) == width and any(rows[first - 1]):
        first -= 1  # a row that merely has an empty cell is data, not a title
    header = rows[first] if has_header else []
    if header and len(header) == width - 1 and all(row[0].isdigit() for row in filled[1:]):
        header = ["", *header]  # R leaves out the name of its column of row numbers
    names = column_names(header, 0 if header else max(width, 1))
    titles = [last_lines[i] for i in range(first) if any(map(str.strip, rows[i]))]
    skipped = (0, *last_lines)[first + has_header]
    scan = _Scanner(source, separator, quoting, len(names), skipped, titles)
    return Table(source.name, FORMATS[separator], names, scan, has_header, "line", source.encoding)


def _has_bare_quotes(text: str) -> bool:
    """Whether a TSV was written without quoting, so that every quote in it is text."""
    if '"' not in text or len({line.count("\t") for line in text.split("\n")} - {0}) > 1:
        return False
    cut_cell = '(?:"(?:[^"]|"")*)?' if len(text) >= BLOCK_SIZE else ""
    return not pc.match_substring_regex(text, _well_quoted("\t", cut_cell)).as_py()


def _joined(lines: pa.Array) -> pa.Buffer:
    """The bytes of consecutive lines."""
    offsets = np.frombuffer(lines.buffers()[1], np.int32)
    return lines.buffers()[2][offsets[lines.offset] : offsets[lines.offset + len(lines)]]


@dataclass(frozen=True)
class _Scanner:
    """Streams the rows below the first `skipped` lines. `titles` are lines above the header."""

    source: Source
    separator: str
    quoting: bool
    width: int
    skipped: int
    titles: list[int]

    def __call__(self, positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        name = self.source.name
        notes.count(name, "skipped {} above the table", self.titles)
        lines, first, n_rows = pa.array([], pa.string()), self.skipped + 1, 0
        too_wide: list[int] = []
        for more, numbers in raw_lines(self.source, notes):
            lines = pa.concat_arrays([lines, more[max(0, first - numbers[0]) :], pa.array(["\n"])])
            columns, starts = self._parse(lines, first, too_wide)
            # The last row is the blank line added above, or else a quoted cell that goes on.
            yield [columns[i][:-1] for i in positions], starts[:-1]
            lines, first = lines[starts[-1] - first : -1], starts[-1]
            n_rows += len(starts) - 1
            if len(too_wide) > max(3, MAX_WIDE_SHARE * (n_rows + len(too_wide))):
                raise InputError(
                    f"{name}, line {too_wide[0]}: this and {len(too_wide) - 1:,} more rows have "
                    f"more than {self.width} cells. Put quotes around text that contains "
                    f"{self.separator!r}, or save the table as JSON Lines or xlsx."
                )
            if lines.nbytes > limits.MAX_LINE_BYTES:
                break
        if len(lines):
            raise self._unclosed_quote(first)
        message = f"skipped {{}} with more than {self.width} cells; quote text that contains "
        notes.count(name, message + repr(self.separator), too_wide)

    def _parse(self, lines: pa.Array, first: int, too_wide: list[int]) -> Batch:
        """Every column, and the line on which each row starts. Short rows are padded."""
        odd: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            odd[row.number - 1] = (
                self.separator if row.text == "```" else row.text
            )  # a Markdown fence
            return "skip"

        data, names = _joined(lines), [str(i) for i in range(self.width)]
        table = arrow_csv.read_csv(
            data,
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quoting and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        columns = [column.combine_chunks() for column in table.columns]
        size = len(table) + len(odd)
        spans, fits = np.ones(size, np.int64), np.ones(size, bool)
        if size < len(lines):  # some cells hold line breaks
            breaks = sum(np.asarray(pc.count_substring(column, "\n")) for column in columns)
            spans[np.delete(np.arange(size), list(odd))] += breaks
            spans[list(odd)] += np.array([text.count("\n") for text in odd.values()], np.int64)
        starts = np.cumsum(spans) - spans
        self._check_quotes(lines, starts, first)
        if odd:
            rows = [next(_rows(text, self.separator, self.quoting))[0] for text in odd.values()]
            order = np.argsort(np.append(np.delete(np.arange(size), list(odd)), list(odd)))
            padded = zip(columns, scan_rows(rows, range(self.width)), strict=True)
            columns = [pa.concat_arrays(both).take(order) for both in padded]
            fits[list(odd)] = [not any(map(str.strip, row[self.width :])) for row in rows]
            fits[-1] = True
            too_wide += (starts[~fits] + first).tolist()
        return keep_rows((columns, starts + first), fits)

    def _check_quotes(self, lines: pa.Array, starts: np.ndarray, first: int) -> None:
        """Refuse a stray quote that made one cell of several lines."""
        if len(long := np.flatnonzero(np.diff(starts) > 1)):
            rows = pc.binary_join(pa.ListArray.from_arrays(starts, lines).take(long), "")
            sound = np.asarray(pc.match_substring_regex(rows, _well_quoted(self.separator)))
            if not sound.all():
                raise self._unclosed_quote(first + starts[long[sound.argmin()]])

    def _unclosed_quote(self, line: int) -> InputError:
        return InputError(
            f"{self.source.name}, line {line}: a quote opens a cell and does not close it. If the "
            'quote is text, write the cell as """...", and check that the file is complete.'
        )
