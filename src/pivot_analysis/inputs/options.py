"""What a user can say about input files. Each field is a keyword, a flag and a config key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from pivot_analysis.options import key_values, names, option


def _column(help: str) -> Any:
    return option(None, help, metavar="C")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """Settings that apply to every input."""

    id_column: str | None = _column("joins outputs to sources (none: by row); kept in results")
    encoding: str | None = option(None, "default: UTF-8, UTF-16 or Windows-1252", metavar="NAME")
    sheet: str | None = option(None, "of every workbook; A,B if they differ", metavar="NAME")

    def columns(self, role: str) -> list[str]:
        """The columns that the user gave for a role, such as `output`."""
        given = getattr(self, f"{role}_column", getattr(self, f"{role}_columns", None))
        listed = given if isinstance(given, list | tuple) else [given]
        return [str(name) for name in listed if name is not None and (role, name) != ("id", "none")]

    def column(self, role: str) -> str | None:
        """The first of `columns`."""
        return next(iter(self.columns(role)), None)

    @property
    def wanted(self) -> list[str]:
        """All column names that the user gave, which help to find a header."""
        roles = (each.name.partition("_column")[0] for each in fields(self))
        return [name for role in roles for name in self.columns(role)]


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(FileOptions):
    """How to read labelled data."""

    text_column: str | None = _column("default: found by name or content")
    label_column: str | None = _column("default: found by name or content")
    split_column: str | None = _column("says train, dev or test")
    document_column: str | None = _column("the book, author or thread of a row (default: its file)")
    classes: Sequence[str] | None = option(
        None, "keep only these classes, in this order", metavar="A,B", type=names
    )
    class_columns: Sequence[str] | None = option(
        None, "a column of texts for each class, which is named after it", metavar="A,B", type=names
    )


@dataclass(frozen=True, kw_only=True)
class PairOptions(FileOptions):
    """How to read systems' outputs."""

    sources: Any = option(
        None, "the sources, for files of outputs only", name="--source", metavar="FILE"
    )
    target: str | None = option(None, "the target of pairs that name none", metavar="CLASS")
    labels: Mapping[str, str] | None = option(
        None,
        "which training class each class in the output files is",
        metavar="0=A,1=B",
        type=key_values,
    )
    source_column: str | None = _column("default: found by name")
    output_column: str | Sequence[str] | None = option(
        None, "once for all systems, or once for each", metavar="C", action="append"
    )
    target_column: str | None = _column("default: found by name")
    source_class_column: str | None = _column("the class that each source has")
    reference_column: str | Sequence[str] | None = option(
        None, "of --references; may be repeated", metavar="C", action="append"
    )
