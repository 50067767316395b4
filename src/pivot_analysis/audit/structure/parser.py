"""A spaCy pipeline as a dependency parser, which parses each distinct text once."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module, metadata
from itertools import islice
from typing import Any

import regex

from pivot_analysis.audit.structure.install import how_to_get, locate
from pivot_analysis.audit.structure.sample import Passage
from pivot_analysis.audit.structure.trees import TOP, Parse, ParsedPair
from pivot_analysis.corpus.tokenize import SPACELESS, tokenize
from pivot_analysis.errors import InputError
from pivot_analysis.messages import quoted
from pivot_analysis.storage import StrPath

Words = tuple[str, ...]

_UNUSED = ["ner", "lemmatizer", "trainable_lemmatizer", "senter", "textcat", "entity_ruler"]
_BATCH = 128
_ADDED_SPACE = regex.compile(rf"(?<=[{SPACELESS}ー。、]) | (?=[{SPACELESS}ー。、])")


class Parser:
    """A pipeline, by its package's name or its folder."""

    def __init__(self, model: StrPath) -> None:
        if (folder := locate(model)) is None:
            raise InputError(how_to_get(model))
        self.folder = folder
        try:
            import spacy
            from thinc.api import use_ops

            with use_ops("numpy", use_blis=False):  # NumPy's own products are faster.
                self._nlp = spacy.load(folder, exclude=_UNUSED)
            self._parses: dict[Words, Parse] = {}
            (probe,) = self.parse([("a", "b")])
        except Exception as error:  # A damaged file raises whatever its reader does.
            cause = " ".join(str(error).split())[:300] or type(error).__name__
            raise InputError(
                f"The parser {quoted(model, 200)} cannot be loaded: {cause}"
            ) from error
        if not all(probe.labels) or not all(probe.tags):
            raise InputError(
                f"The pipeline {quoted(model, 200)} gives no dependency labels or no parts of "
                "speech. Name one with a parser and a tagger, such as en_core_web_sm."
            )
        self.language: str = self._nlp.lang
        self.name = "{lang}_{name}-{version}".format(**self._nlp.meta)
        self.common_words: set[str] = self._nlp.Defaults.stop_words

    @cached_property
    def recipe(self) -> str:
        """The name and a digest of the weights, which are the same by name and by folder."""
        digest = hashlib.sha256()
        for path in sorted(self.folder.glob("*/model")):
            digest.update(path.read_bytes() if path.is_file() else b"")
        return f"{self.name}-{digest.hexdigest()[:8]}"

    def split(self, text: str) -> Words:
        """A text's tokens for the parser. Case and spacing, which differ by system, are lost."""
        tokens = tokenize(text)
        if self.language == "en":  # These are its tokens already, and `<unk>` stays whole.
            return tuple(tokens)
        joined = _ADDED_SPACE.sub("", " ".join(tokens))
        return tuple(token.text for token in self._nlp.make_doc(joined) if not token.is_space)

    def parse(
        self, texts: Iterable[Words], progress: Callable[[str], None] = lambda _: None
    ) -> list[Parse]:
        """The parse of each text."""
        from spacy.tokens import Doc

        texts = list(texts)
        new = sorted(set(texts) - self._parses.keys())
        docs = self._nlp.pipe((Doc(self._nlp.vocab, list(w)) for w in new), batch_size=_BATCH)
        for done, (words, doc) in enumerate(zip(new, docs, strict=True)):
            self._parses[words] = _as_parse(doc)
            if done % _BATCH == 0:
                progress(f"{done:,} of {len(new):,} sentences parsed")
        return [self._parses[words] for words in texts]

    def parse_pairs(
        self, pairs: Sequence[list[Passage]], progress: Callable[[str], None]
    ) -> list[ParsedPair]:
        """Parse both sides of every passage."""
        parses = self.parse((side for pair in pairs for each in pair for side in each), progress)
        sides = zip(parses[::2], parses[1::2], strict=True)
        return [list(islice(sides, len(pair))) for pair in pairs]


def _as_parse(doc: Any) -> Parse:
    tokens = list(doc)
    return Parse(
        words=tuple(token.text for token in tokens),
        heads=tuple(TOP if token.head.i == token.i else token.head.i for token in tokens),
        labels=tuple(token.dep_ for token in tokens),
        parts_of_speech=tuple(token.pos_ or token.tag_ for token in tokens),
        tags=tuple(token.tag_ or token.pos_ for token in tokens),
    )


def import_spacy_without_torch() -> None:
    """Save the seconds that spaCy spends on importing torch, which only its plug-ins need.

    spaCy then has no torch for the rest of the process, so this is for our own processes only.
    """
    plugins = metadata.entry_points(group="spacy_factories")
    if "torch" in sys.modules or any(not each.module.startswith("spacy.") for each in plugins):
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        with suppress(Exception):  # `Parser` reports it.
            import_module("spacy")
    finally:
        del sys.modules["torch"]
