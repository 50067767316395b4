"""The tokenisers.

Both cut text at white space and then turn each piece into tokens, so a corpus needs the Python
code here only once per distinct piece.
"""

import html
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from pivot_analysis.errors import InputError

_ESCAPE = regex.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_CONTROL = regex.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")  # with terminal colours
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’ʼ´", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‐‑", "-")
    # Soft hyphen, zero-width space, direction marks, word joiner, emoji selectors, byte-order mark
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", "")
)
_CLITIC = r"'(?:s|m|d|re|ve|ll)"
_SPACELESS = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_LETTER = rf"[[\w]--{_SPACELESS}]"
_LONGEST = 999  # a longer run is cut, since matching it would exhaust the stack
_TOKEN = rf"""
    (?:https?://|www\.)[!-~]*[a-z0-9/]                  # an address
  | </?[a-z_]+>                                         # a placeholder such as <unk>
  | <3 | [:;]-?[()](?![()]) | [:;]-?[dp](?!\w)          # an emoticon
  | (?:n't|{_CLITIC})(?!{_LETTER})                      # a clitic
  | (?:[a-z]\.){{2,}}(?!{_LETTER})                      # u.s.
  | \p{{Katakana}}[\p{{Katakana}}ー]* | {_SPACELESS}
  | (?:(?<!\w)[@\#])?{_LETTER}
    (?: (?!n't(?!{_LETTER})){_LETTER}                   # a word, up to any n't,
      | (?:-|(?!{_CLITIC}(?!{_LETTER}))')(?={_LETTER})  # with inner hyphens and apostrophes
      | (?<=\d)[.,:/](?=\d) ){{0,{_LONGEST}}}           # or a number with its separators
  | \.{{2,}} | -{{2,}}
  | \X                                                  # punctuation, or one whole emoji
"""


@cache
def _token_pattern() -> regex.Pattern[str]:
    return regex.compile(_TOKEN, regex.VERBOSE | regex.VERSION1)


def unescape(text: str) -> str:
    """Undo HTML escapes such as `&apos;`, also when doubled. `R&D` and `&copy=1` stay."""
    for _ in range(2):
        if "&" in text:
            text = _ESCAPE.sub(lambda match: html.unescape(match.group()), text)
    return text


def _default_piece(piece: str) -> list[str]:
    piece = unescape(piece if piece.isprintable() else _CONTROL.sub("", piece))
    if not piece.isascii():
        piece = unicodedata.normalize("NFKC", piece.translate(_TYPOGRAPHY))
    piece = piece.lower().replace("``", '"').replace("''", '"')
    return [token for part in piece.split() for token in _token_pattern().findall(part)]


@dataclass(frozen=True)
class Tokenizer:
    """A tokeniser, in the parts that let Arrow do most of the work. Patterns are valid in RE2."""

    split_piece: Callable[[str], list[str]]
    single: str
    """Matches pieces that are one token as they stand."""
    joins: tuple[tuple[str, str], ...] = ()
    """Patterns and replacements that are applied before text is cut."""
    join_triggers: tuple[str, ...] = ()
    """Text without any of these needs no joins."""


_APOSTROPHE = "(?:'|’|&apos;)"
_END = "($|[^a-zA-Z0-9])"
TOKENIZERS = {
    "whitespace": Tokenizer(str.split, single="^[!-~]+$"),
    "default": Tokenizer(
        _default_piece,
        single=f"^[a-z0-9_]{{1,{_LONGEST}}}$",
        # Other tokenisers write "don 't", "don ' t" and "i ' ve" for what is "do n't" and "i 've".
        joins=(
            (f"([a-zA-Z][nN]) {_APOSTROPHE} ?([tT]){_END}", r"\1'\2\3"),
            (f"([a-zA-Z]) {_APOSTROPHE} (s|m|d|re|ve|ll){_END}", r"\1'\2\3"),
        ),
        join_triggers=(" 't", " 'T", " ' ", " ’", " &apos;"),
    ),
}


def get_tokenizer(name: str) -> Tokenizer:
    """The tokeniser called `name`."""
    if name not in TOKENIZERS:
        raise InputError(f"Unknown tokenizer {name!r}. Choose from: {', '.join(TOKENIZERS)}.")
    return TOKENIZERS[name]


@lru_cache(maxsize=1 << 16)
def _split_piece(piece: str, tokenizer: str) -> list[str]:
    return TOKENIZERS[tokenizer].split_piece(piece)


def tokenize(text: str, tokenizer: str = "default") -> list[str]:
    """The tokens of one text."""
    rules = get_tokenizer(tokenizer)
    if any(trigger in text for trigger in rules.join_triggers):
        for pattern, replacement in rules.joins:
            text = regex.sub(pattern, replacement, text)
    return [token for piece in text.split() for token in _split_piece(piece, tokenizer)]


def normalize(texts: Iterable[str], tokenizer: str = "default") -> list[str]:
    """Each text as its tokens joined by spaces."""
    return [" ".join(tokenize(text, tokenizer)) for text in texts]
