"""Reading the sentences that a user wants rewritten."""

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import named_column, undecided
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import PathLike, as_source
from pivot_analysis.inputs.table import TABLE_SUFFIXES, open_table, to_frame


def read_sentences(
    path: PathLike, text_column: str | None = None, encoding: str | None = None
) -> tuple[list[str], list[str]]:
    """The texts and any warnings. Blank lines stay, so that rewrites line up with their file.

    A file is a table if its name says so or a column is named: sentences hold commas too.
    """
    source, notes = as_source(path, encoding), Notes()
    if text_column is None and source.suffix not in TABLE_SUFFIXES:
        texts = read_lines(source, notes=notes)
    else:
        table = open_table(source, wanted=[text_column] if text_column else [])
        column = named_column(table, "text", text_column)
        if column is None:
            column = 0 if len(table.columns) == 1 else named_column(table, "source")
        if column is None:
            raise undecided(table, "text", [])
        texts = to_frame(table, notes).iloc[:, column].tolist()
    if not any(texts):
        raise InputError(f"{source.name}: holds no sentences.")
    return texts, notes.messages()
