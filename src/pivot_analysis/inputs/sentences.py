"""Reading the sentences that a user wants rewritten."""

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import named_column, undecided
from pivot_analysis.inputs.names import TABLE_SUFFIXES
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.source import PathLike, Source
from pivot_analysis.inputs.table import open_table, plain_lines, to_frame


def read_sentences(
    path: PathLike, text_column: str | None = None, encoding: str | None = None
) -> tuple[list[str], Reading, list[str]]:
    """The texts, how they were read, and warnings. Blank lines stay, so that rewrites line up.

    A file is a table if its name says so or a column is named: sentences hold commas too.
    """
    source, notes = Source(path, encoding), Notes()
    if text_column or source.suffix in TABLE_SUFFIXES:
        table = open_table(source, notes, wanted=[text_column] if text_column else [])
    else:
        table = plain_lines(source)
    column = named_column(table, "text", text_column)
    if column is None:
        column = 0 if len(table.columns) == 1 else named_column(table, "source")
    if column is None:
        raise undecided(table, "text")
    texts = to_frame(table, {"text": column}, notes)["text"].tolist()
    if not any(texts):
        raise InputError(f"{source.name}: holds no sentences.")
    return texts, table.reading({"text": column}, len(texts), None), notes.messages()
