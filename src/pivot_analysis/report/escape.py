"""Users' text stays text: one escape for each place where it is shown."""

import html
import re

# Control characters, overrides of the writing direction, and halves of characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # After a row's closing \\, these would be read as its arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$]|^[#+-](?=[#\s])|(?<=^\d)[.)](?=\s)")


def escape_terminal(text: object) -> str:
    """One line that cannot move the cursor, recolour or reorder: such characters are spelled out.

    Give the result to rich as `Text`, so that square brackets are not markup.
    """
    flat = re.sub(r"[\t\r\n]+", " ", str(text))
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], flat)


def escape_latex(text: object) -> str:
    """Text for a paragraph or a table cell."""
    return escape_terminal(text).translate(_LATEX)


def escape_markdown(text: object) -> str:
    """Text for a paragraph or a table cell, without links, emphasis, mathematics or HTML."""
    escaped = _MARKDOWN.sub(lambda match: "\\" + match[0], escape_terminal(text))
    return html.escape(escaped, quote=False)
