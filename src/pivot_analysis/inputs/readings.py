"""The record of how an input was read, so that a user can check it."""

from collections.abc import Mapping
from dataclasses import dataclass

from pivot_analysis.messages import plural, quoted


@dataclass(frozen=True)
class Reading:
    """How one file was read. `str()` gives it as one line.

    Attributes:
        file: The file, as the user named it.
        format: Such as "CSV", "JSON Lines" or "lines".
        encoding: None for data that is not a text file.
        sheet: The sheet of a workbook.
        columns: The column that was taken for each role, such as {"text": "review"}.
        rows: How many rows were used.
        classes_from: Where the classes or targets came from: a column, a flag or the file's name.
    """

    file: str
    format: str
    encoding: str | None
    sheet: str | None
    columns: Mapping[str, str]
    rows: int
    classes_from: str | None

    def __str__(self) -> str:
        form = [self.format, self.encoding, self.sheet and f"sheet {quoted(self.sheet)}"]
        parts = [
            ", ".join(filter(None, [*form, plural(self.rows, "row")])),
            ", ".join(f"{role} = {quoted(name)}" for role, name in self.columns.items()),
            self.classes_from,
        ]
        return f"{self.file}: {'; '.join(filter(None, parts))}"
