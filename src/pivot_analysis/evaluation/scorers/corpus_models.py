"""Everything that is learned from the corpus, once, and shared by all sets of scorers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pivot_analysis.classifiers.classes import capped_rows
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.scorers.ngram_lm import NgramLanguageModel
from pivot_analysis.evaluation.scorers.retention import find_names
from pivot_analysis.evaluation.scorers.vectors import WordVectors
from pivot_analysis.evaluation.scorers.words import load_words
from pivot_analysis.evaluation.settings import Settings
from pivot_analysis.pivots.fit import fit_pivots
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.protocol import get_protocol

MAX_TRAIN = 1_000_000
REAL_SENTENCES = 400
PROBE_SENTENCES = 2000
MASK_THRESHOLDS = {"p0": 0.7, "f0": 10}
_FEW = 10


@dataclass(frozen=True)
class Sample:
    """Normalised sentences and the positions of their classes."""

    texts: list[str]
    labels: np.ndarray


@dataclass(frozen=True)
class CorpusModels:
    """Models trained on a corpus without the sources that are to be judged."""

    corpus: Corpus
    digest: str
    """Identifies the corpus as it was given, whichever sources are held out."""
    judge: Judge
    vectors: WordVectors
    language_model: NgramLanguageModel
    lexicon: Lexicon
    style_words: frozenset[str]
    protected: frozenset[str]
    names: frozenset[str]
    """The proper names in the sources, as far as their capitals tell."""
    real: Sample
    """Held-out sentences, against which scores are scaled."""
    training: Sample
    warnings: tuple[str, ...]

    @classmethod
    def fit(
        cls, corpus: Corpus, sources: pd.Series, settings: Settings, lexicon: Lexicon | None = None
    ) -> "CorpusModels":
        """Train the judge, the word vectors and the language model, and mine the pivots."""
        style_words, protected = load_words(settings.style_words), load_words(settings.protected)
        seed, whole = settings.seed, corpus.retokenize("default")
        distinct = sources.drop_duplicates().tolist()
        corpus, warnings = whole.hold_out(distinct)
        judge = Judge.fit(corpus, seed)
        if not judge.accuracy >= 0.5 + 0.5 / len(corpus.classes):
            warnings.append(
                f"The style judge is right on only {judge.accuracy:.0%} of held-out sentences, "
                "so style accuracy and the score say little."
                if np.isfinite(judge.accuracy)
                else "No sentences are held out, so the style judge's accuracy is unknown."
            )
        train, words = corpus.final_train(), corpus.words.to_pylist()
        if len(train) > MAX_TRAIN:
            train = train.take(capped_rows(train.labels, MAX_TRAIN, seed))
        if lexicon is None:
            protocol = get_protocol("paper", balance="weight")
            p0, f0 = MASK_THRESHOLDS["p0"], int(MASK_THRESHOLDS["f0"])
            lexicon = fit_pivots(corpus, protocol, p0=p0, f0=f0, seed=seed).lexicon
        held_out = _held_out(corpus, train)
        if held_out is None:
            warnings.append(
                "Too few held-out sentences differ from the training data, so scores are scaled "
                "against training sentences and fluency is judged harshly."
            )
        file = None if settings.vectors is None else Path(settings.vectors)
        return cls(
            corpus,
            whole.digest()[:16],
            judge,
            WordVectors(train.sentences, words, file, seed),
            NgramLanguageModel(train.sentences, words),
            lexicon,
            style_words,
            protected,
            find_names(distinct) - style_words,
            _sample(corpus, train if held_out is None else held_out, REAL_SENTENCES, seed),
            _sample(corpus, corpus.train, PROBE_SENTENCES, seed),
            tuple(warnings),
        )

    @property
    def pivots(self) -> dict[str, str]:
        """The class of each one-word pivot, in the normaliser's spelling."""
        table = self.lexicon.table.sort_values("precision", kind="stable")
        found = zip(normalize(table["word"]), table["class"], strict=True)
        return {word: name for word, name in found if word and " " not in word}

    @property
    def masks(self) -> dict[str, frozenset[str]]:
        """The words that each available mask hides. Protected words are never hidden."""
        masks = {"none": frozenset[str](), "corpus": frozenset(self.pivots) - self.protected}
        return masks | ({"outside": self.style_words - self.protected} if self.style_words else {})


def _held_out(corpus: Corpus, train: Split) -> Split | None:
    """Dev and test sentences that no model was trained on, if every class has enough."""
    pool = Split.concat([corpus.dev, corpus.test])
    pool = pool.take(~np.isin(pool.sentences.hashes(), train.sentences.hashes()))
    sizes = np.bincount(pool.labels, minlength=len(corpus.classes))
    return pool if sizes.min() >= 1 and sizes.sum() >= _FEW else None


def _sample(corpus: Corpus, split: Split, size: int, seed: int) -> Sample:
    """Distinct sentences, equally many of each class.

    They are chosen by hash, so holding out other sources leaves the sample, and the cached scores
    of it, nearly unchanged.
    """
    multiplier = np.random.default_rng(seed).integers(2**63, dtype=np.uint64) | np.uint64(1)
    keys, chosen = split.sentences.hashes() * multiplier, []
    for label in range(len(corpus.classes)):
        rows = np.flatnonzero((split.labels == label) & (split.sentences.lengths > 0))
        first = np.unique(keys[rows], return_index=True)[1]
        chosen.append(rows[first[: max(size // len(corpus.classes), _FEW)]])
    sample = split.take(np.concatenate(chosen))
    return Sample(corpus.decode(sample.sentences), sample.labels.astype(np.int64))
