"""Seeded synthetic text for the benchmarks: about 19 words a sentence, 300,000 Zipf words.

python benchmarks/generate.py {folder,csv,pairs} SENTENCES PATH
"""

import argparse
import string
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.corpus.sentences import Sentences, offsets_of
from pivot_analysis.storage import atomic_path

VOCABULARY = 300_000
MEAN_LENGTH = 19
CLASSES = ("negative", "positive")
SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}
CHUNK = 100_000
LEANING_SHARE = 0.1
EDITED_SHARE = 0.15
COMMA_SHARE = 0.05


class Language:
    """Made-up words, the frequent ones short. A tenth of them lean towards one class."""

    def __init__(self, seed: int = 0, size: int = VOCABULARY) -> None:
        self.rng = np.random.default_rng(seed)
        self.words = pa.array(self._spell(size))
        lean = self.rng.normal(size=size) * (self.rng.random(size) < LEANING_SHARE)
        lean[:50] = 0
        self.frequencies = [np.exp(sign * lean) / np.arange(1, size + 1) for sign in (-1, 1)]

    def _spell(self, size: int) -> list[str]:
        letters = "".join(self.rng.choice(list(string.ascii_lowercase), size * 16))
        words: dict[str, None] = {}
        start = 0
        while len(words) < size:
            length = 2 + int(np.log10(len(words) + 1)) + start % 3
            words[letters[start : start + length]] = None
            start += length + 1
        return list(words)

    def _draw(self, label: int, count: int) -> np.ndarray:
        frequencies = self.frequencies[label]
        counts = self.rng.multinomial(count, frequencies / frequencies.sum())
        return self.rng.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), counts))

    def sentences(self, label: int, count: int) -> Iterator[Sentences]:
        for start in range(0, count, CHUNK):
            size = min(CHUNK, count - start)
            lengths = 3 + self.rng.negative_binomial(4, 4 / (4 + MEAN_LENGTH - 3), size)
            yield Sentences(self._draw(label, lengths.sum()), offsets_of(lengths))

    def plain(self, sentences: Sentences) -> pa.Array:
        return join_words(self.words, sentences).cast(pa.string())

    def written(self, sentences: Sentences) -> pa.Array:
        """As people write: a capital, some commas and a full stop, all attached to words."""
        forms = [self.words, *(pc.binary_join_element_wise(self.words, end, "") for end in ",.")]
        form = (self.rng.random(len(sentences.ids)) < COMMA_SHARE).astype(np.int32)
        form[sentences.offsets[1:] - 1] = 2
        marked = sentences.with_ids(sentences.ids + form * len(self.words))
        return pc.ascii_capitalize(join_words(pa.concat_arrays(forms), marked)).cast(pa.string())

    def rewritten(self, sentences: Sentences, target: int) -> Sentences:
        """Some words replaced by words of the target class, and a few dropped."""
        chance = self.rng.random(len(sentences.ids))
        ids = np.where(chance < EDITED_SHARE, self._draw(target, len(chance)), sentences.ids)
        return sentences.with_ids(ids).keep_tokens(chance > EDITED_SHARE / 5)


def write_folder(language: Language, count: int, path: Path) -> None:
    """Tokenised `{train,dev,test}.<class>` files with `count` sentences between them."""
    path.mkdir()
    for split, share in SHARES.items():
        for label, name in enumerate(CLASSES):
            with (path / f"{split}.{name}").open("w") as file:
                for chunk in language.sentences(label, round(count * share / len(CLASSES))):
                    file.write("\n".join(language.plain(chunk).to_pylist()) + "\n")


def write_csv(language: Language, count: int, path: Path) -> None:
    """One shuffled table of untokenised `text` and `label`."""
    table = pa.concat_tables(
        pa.table({"text": language.written(chunk), "label": [name] * len(chunk)})
        for label, name in enumerate(CLASSES)
        for chunk in language.sentences(label, count // len(CLASSES))
    )
    csv.write_csv(table.take(language.rng.permutation(len(table))), path)


def write_pairs(language: Language, count: int, path: Path) -> None:
    """A system's outputs: `source`, `output` and `target`."""
    tables = [
        pa.table(
            {
                "source": language.plain(chunk),
                "output": language.plain(language.rewritten(chunk, target)),
                "target": [name] * len(chunk),
            }
        )
        for target, name in enumerate(CLASSES)
        for chunk in language.sentences(1 - target, count // len(CLASSES))
    ]
    csv.write_csv(pa.concat_tables(tables), path)


WRITERS = {"folder": write_folder, "csv": write_csv, "pairs": write_pairs}


def generate(kind: str, count: int, path: Path, seed: int = 0) -> None:
    """Every kind is written in the same language, but from its own sentences."""
    language = Language(seed)
    language.rng = np.random.default_rng([seed, list(WRITERS).index(kind) + 1])
    with atomic_path(path) as partial:
        WRITERS[kind](language, count, partial)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=WRITERS)
    parser.add_argument("count", type=int)
    parser.add_argument("path", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    generate(**vars(parser.parse_args()))
