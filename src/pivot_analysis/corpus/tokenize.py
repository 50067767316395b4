"""The tokenisers.

Both cut text at ASCII white space and then turn each piece into tokens, so a corpus needs the
Python code here only once per distinct piece. The default one is the normaliser behind every
measure: texts that look the same get the same tokens.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from pivot_analysis.errors import InputError

_ESCAPE = regex.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_PIECE = re.compile(r"\S+", re.ASCII)
#: Most pieces are a word and perhaps a stop, and need none of the repairs.
_PLAIN_PIECE = re.compile(r"(?!cannot)([a-z]{1,99})([,.!?]?)", re.ASCII | re.IGNORECASE)
_BACKSLASH_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\r\\n|\\[nt"'/]""")
#: Text that was decoded with the wrong Western or Cyrillic code page has one of these.
_MAYBE_MOJIBAKE = re.compile("[\x80-\xffЂ]")
_INVISIBLE = regex.compile(
    r"""
    \x1b\[[0-9;]*m | [\x00-\x08\x0e-\x1b\x7f]           # terminal colours and control codes
  | [\p{Default_Ignorable_Code_Point}--[\u200c\u200d\U000e0020-\U000e007f]]
    # Joiners and tags shape Arabic and Indic letters, emoji and flags, and do nothing elsewhere.
  | (?<![\p{Arabic}\p{M}\p{Extended_Pictographic}\p{Emoji_Modifier}])[\u200c\u200d]
    """,
    regex.VERBOSE | regex.VERSION1,
)
TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’ʼ´", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("‐‑", "-")
)
_BORROWED = "аеіјорсѕухАВЕІЈКМНОРСЅТХοΑΒΕΗΙΚΜΝΟΡΤΧ"
_LOOK_ALIKES = str.maketrans(_BORROWED, "aeijopcsyxABEIJKMHOPCSTXoABEHIKMNOPTX")
#: A word in Latin letters, of which some were swapped for Cyrillic or Greek ones of their shape.
_DISGUISED = regex.compile(rf"\b(?=\w*[a-zA-Z])[a-zA-Z{_BORROWED}]+\b")
#: Treebank's spellings, and what lower-casing makes of İ.
_SPELLINGS = {
    "``": '"',
    "''": '"',
    "i\u0307": "i",
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
    "cannot": "can not",
}
_SPELLING = re.compile(r"``|''|i\u0307|-[lr][rsc]b-|\bcannot\b")
_CLITIC = r"'(?:s|m|d|re|ve|ll)"
#: The scripts that are cut into characters, for use inside a pattern's brackets.
SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[[\w]--[{SPACELESS}ー]]"
_LONGEST = 999  # a longer run is cut, since matching it would exhaust the stack
_TOKEN = rf"""
    (?:https?://|www\.)[!-~]*[a-z0-9/]                  # an address
  | </?[a-z_]+>                                         # a placeholder such as <unk>
  | <3 | [:;]-?[()](?![()]) | [:;]-?[dp](?!\w)          # an emoticon
  | (?:n't|{_CLITIC})(?!{_LETTER})                      # a clitic
  | (?:[a-z]\.){{2,}}(?!{_LETTER})                      # u.s.
  | \p{{Katakana}}[\p{{Katakana}}ー]* | [{SPACELESS}ー]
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


def fix_mojibake(text: str) -> str:
    """Undo decoding with the wrong code page, which turns `é` into `Ã©`."""
    from ftfy import fix_encoding  # It is slow to load.

    return fix_encoding(text)


def _escaped_text(escape: re.Match[str]) -> str:
    r"""What `\n`, `\"` or `\u00e9` stands for, as corpora such as Yelp Polarity write them."""
    text = escape[0].replace("\\/", "/").encode().decode("unicode_escape")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _default_piece(piece: str) -> list[str]:
    plain = _PLAIN_PIECE.fullmatch(piece)
    if plain:
        return [token for token in (plain[1].lower(), plain[2]) if token]
    piece = unescape(piece)
    if "\\" in piece:
        piece = _BACKSLASH_ESCAPE.sub(_escaped_text, piece)
    if _MAYBE_MOJIBAKE.search(piece):
        piece = fix_mojibake(piece)
    if not (piece.isascii() and piece.isprintable()):
        piece = unicodedata.normalize("NFKC", _INVISIBLE.sub("", piece).translate(TYPOGRAPHY))
        piece = _DISGUISED.sub(lambda word: word[0].translate(_LOOK_ALIKES), piece)
    piece = _SPELLING.sub(lambda match: _SPELLINGS[match[0]], piece.lower())
    return [token for part in piece.split() for token in _token_pattern().findall(part)]


@dataclass(frozen=True)
class Tokenizer:
    """A tokeniser, in the parts that let Arrow do most of the work.

    Attributes:
        split_piece: The tokens of a piece of text without white space.
        single: Matches pieces that are one token as they stand, apart from the `compounds`.
        compounds: Words that are several tokens.
        joins: Patterns and replacements that span white space. They apply before text is cut.
        in_context: Matches mojibake that shows only in the whole text, which is then repaired.
        trigger: Text without a match needs neither of those two. All patterns are valid in RE2.
    """

    split_piece: Callable[[str], list[str]]
    single: str
    compounds: tuple[str, ...] = ()
    joins: tuple[tuple[str, str], ...] = ()
    in_context: str = ""
    trigger: str = ""


_APOSTROPHE = "(?:'|’|&apos;|&#39;)"
_END = "($|[^a-zA-Z0-9])"
_OPEN = "(?:<|&lt;)"
_CLOSE = "(?:>|&gt;)"
_BLOCK_TAG = "p|div|hr|li|ul|ol|blockquote|h[1-6]"
_INLINE_TAG = "a|b|i|u|em|strong|span|font"
_ATTRIBUTES = r"""(?: +[a-z-]+=(?:"[^"<>]*"|'[^'<>]*'|[^ <>]*))* */?"""
_JOINS = (
    # HTML's line breaks and blocks are white space, and its inline tags are not seen.
    (f"(?i){_OPEN} ?/? ?br ?/? ?{_CLOSE}", " "),
    (f"(?i){_OPEN}/?(?:{_BLOCK_TAG}){_ATTRIBUTES}{_CLOSE}", " "),
    (f"(?i){_OPEN}/?(?:{_INLINE_TAG}){_ATTRIBUTES}{_CLOSE}", ""),
    # Other tokenisers write "don 't", "do n ' t", "i ' ve", "l' eau", "gon na" and "x @-@ ray".
    (f"(?i)([a-z ]n)(?: {_APOSTROPHE} ?|{_APOSTROPHE} )(t){_END}", r"\1'\2\3"),
    (f"(?i)([a-z]) ?{_APOSTROPHE} (s|m|d|re|ve|ll){_END}", r"\1'\2\3"),
    (f"(?i)(^| )([cdjlmnst]|qu) ?{_APOSTROPHE} ([aehiouyà-ÿÀ-Þ])", r"\1\2'\3"),
    (rf"(?i)\b(gon|wan) (na){_END}", r"\1\2\3"),
    (rf"(?i)\b(got) (ta){_END}", r"\1\2\3"),
    (" @([-.,])@ ", r"\1"),
)
#: UTF-8's `ş`, `ą` or `و` read as Windows-1252 is two ordinary letters, and `à` may lose one.
_IN_CONTEXT = "[ÄÅØÙ][\xa0-\xbfŒ-˜–-™]|á[ˆ-˜–-™]|Ã "
_TRIGGERS = (
    rf"{_OPEN} ?/? ?(?:br|{_BLOCK_TAG}|{_INLINE_TAG})[ />&]",
    f"{_APOSTROPHE} | {_APOSTROPHE}t",
    "gon na|wan na|got ta|@ ",
    _IN_CONTEXT,
)
TOKENIZERS = {
    "whitespace": Tokenizer(str.split, single="^[!-~]+$"),
    "default": Tokenizer(
        _default_piece,
        single=f"^[a-z0-9_]{{1,{_LONGEST}}}$",
        compounds=("cannot",),
        joins=_JOINS,
        in_context=_IN_CONTEXT,
        trigger="(?i)" + "|".join(_TRIGGERS),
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
    if rules.trigger and re.search(rules.trigger, text, re.ASCII):
        if re.search(rules.in_context, text):
            text = fix_mojibake(text)
        for pattern, replacement in rules.joins:
            text = re.sub(pattern, replacement, text, flags=re.ASCII)
    return [token for piece in _PIECE.findall(text) for token in _split_piece(piece, tokenizer)]


def normalize(texts: Iterable[str], tokenizer: str = "default") -> list[str]:
    """Each text as its tokens joined by spaces."""
    return [" ".join(tokenize(text, tokenizer)) for text in texts]
