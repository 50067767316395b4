"""Everything that is learned from the corpus, once, and shared by all sets of scorers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.sentences import mixed
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.scorers import similarity
from pivot_analysis.evaluation.scorers.ngram_lm import NgramLanguageModel
from pivot_analysis.evaluation.scorers.passages import by_passage
from pivot_analysis.evaluation.scorers.resources import Resources
from pivot_analysis.evaluation.scorers.retention import find_names, masked
from pivot_analysis.evaluation.scorers.style import Verdicts
from pivot_analysis.evaluation.scorers.vectors import WordVectors
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import get_protocol
from pivot_analysis.pivots.roles import EVIDENCE, pivot_roles
from pivot_analysis.stats import text_keys

MAX_TRAIN = 1_000_000
REAL_SENTENCES = 400
PROBE_SENTENCES = 1000
LETTER_MODEL_WORDS = 300_000
MASK_P0, MASK_F0 = 0.7, 10
_FEW = 10

Written = Callable[[np.ndarray], list[str]]
"""From positions in a corpus's train, dev and test, end to end, to the sentences as written."""


Losses = Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray]]
"""From texts to their negative log-likelihoods and their numbers of tokens."""


@dataclass(frozen=True)
class Sample:
    """Normalised sentences and the positions of their classes."""

    texts: list[str]
    labels: np.ndarray
    written: list[str]
    """The same sentences in their own case and punctuation."""

    def first(self, size: int) -> "Sample":
        """About `size` of them, equally many of each class."""
        by_class = pd.Series(self.labels).groupby(self.labels)
        rows = by_class.head(max(size // by_class.ngroups, _FEW)).index
        return Sample(
            [self.texts[i] for i in rows], self.labels[rows], [self.written[i] for i in rows]
        )


@dataclass(frozen=True)
class CorpusModels:
    """Models trained on a corpus without the sources that are to be judged.

    Without training data the corpus has only classes, and the four models are None.
    """

    corpus: Corpus
    digest: str
    """Identifies the corpus as it was given, whichever sources are held out."""
    sources: frozenset[str]
    judge: Judge | None
    vectors: WordVectors | None
    language_model: NgramLanguageModel | None
    lexicon: Lexicon | None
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
        cls,
        corpus: Corpus,
        sources: pd.Series,
        resources: Resources,
        written: Written | None = None,
        trained: tuple[Judge, Mapping[str, np.ndarray]] | None = None,
    ) -> Self:
        """Train the judge, the word vectors and the language model, and mine the pivots.

        `written` is for a corpus whose tokeniser dropped the case. `trained` is the judge and the
        vectors of an earlier fit to the same data.
        """
        written = written or corpus.decode_rows
        if resources.lexicon:
            resources.lexicon.require_classes(corpus.classes)
        whole, distinct = corpus.retokenize("default"), frozenset(sources.unique())
        corpus, warnings = whole.hold_out(list(distinct))
        judge, table = trained or (Judge.fit(corpus), None)
        train, words = _sample(corpus.final_train(), MAX_TRAIN), corpus.words.to_pylist()
        method = Method(get_protocol("paper", balance="weight"), MASK_P0, MASK_F0)
        real, unseen = _held_out(corpus, train)
        probed = _balanced_sample(corpus.train, PROBE_SENTENCES)
        samples = _as_written([real, probed], whole, written)
        return cls(
            corpus,
            whole.digest()[:16],
            distinct,
            judge,
            WordVectors(train.sentences, words, resources.vectors, table),
            NgramLanguageModel(unseen.sentences, words),
            resources.lexicon or method.fit(corpus).lexicon,
            resources.style_words,
            resources.protected,
            find_names(distinct) - resources.style_words,
            samples[0],
            samples[1],
            tuple(warnings),
        )

    @classmethod
    def of_sources(cls, corpus: Corpus, sources: pd.Series, resources: Resources) -> Self:
        """For an empty corpus. The sources stand in for real sentences, and have no classes."""
        texts = pd.Series(sources.unique())
        written = list(texts[text_keys(texts, 0).argsort()[:REAL_SENTENCES]])
        real = Sample(normalize(written), np.full(len(written), -1), written)
        if resources.lexicon:
            resources.lexicon.require_classes(corpus.classes)
        untrained = (None, None, None, resources.lexicon)
        lists = (resources.style_words, resources.protected, frozenset[str]())
        return cls(
            corpus, "none", frozenset(texts), *untrained, *lists, real, real, ()
        ).for_sources(sources)

    def for_sources(self, sources: pd.Series) -> Self:
        """The same models, knowing the names in other sources."""
        return replace(self, names=find_names(sources.unique()) - self.style_words)

    @cached_property
    def pivots(self) -> dict[str, str]:
        """The class of each one-word pivot, in the normaliser's spelling."""
        if self.lexicon is None:
            return {}
        table = self.lexicon.table.sort_values("precision", kind="stable")
        found = zip(normalize(table["word"]), table["class"], strict=True)
        return {word: name for word, name in found if word and " " not in word}

    @cached_property
    def roles(self) -> pd.DataFrame:
        """The role of each of `pivots`, by the corpus's signals."""
        if not (self.lexicon and self.pivots):
            return pd.DataFrame(columns=["word", "class", "role", "style_probability", *EVIDENCE])
        table = self.lexicon.table.assign(word=normalize(self.lexicon.table["word"]))
        table = table[table["word"].map(self.pivots) == table["class"]].drop_duplicates("word")
        return pivot_roles(self.corpus, table).table

    @cached_property
    def letter_model(self) -> NgramLanguageModel:
        """It needs no word boundaries, and learns from a few hundred sentences."""
        train = self.corpus.train
        size = int(LETTER_MODEL_WORDS / max(train.sentences.lengths.mean(), 1))
        texts = self.corpus.decode(_sample(train, size).sentences)
        return NgramLanguageModel.of_letters(sorted({*texts} - {*self.real.texts}))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of the training data."""
        ids = np.unique(self.corpus.train.sentences.ids)
        return frozenset(self.corpus.words.take(ids).to_pylist())

    @property
    def masks(self) -> dict[str, frozenset[str]]:
        """The words that each available mask hides. Protected words are never hidden."""
        masks = {"none": frozenset[str](), "corpus": frozenset(self.pivots) - self.protected}
        return masks | ({"outside": self.style_words - self.protected} if self.style_words else {})

    def score(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The measures that need no download, which every set of scorers reports."""
        sources, outputs, _ = self.sides(pairs)
        columns = {"bleu": similarity.bleu(sources, outputs)}
        for mask, words in self.masks.items():
            if mask == "corpus" and self.lexicon is None:
                continue
            sides = masked(sources, words), masked(outputs, words)
            suffix = "" if mask == "none" else f"_{mask}_mask"
            if self.vectors:
                columns[f"sim_vectors{suffix}"] = by_passage(self.vectors.cosine, *sides)
            columns[f"chrf{suffix}"] = similarity.chrf(*sides)
        if self.language_model:
            found = perplexity(self.language_model.losses, outputs)
            columns["pp_corpus"], columns["pp_corpus_tokens"] = found
        return pd.DataFrame(columns, index=pairs.index)

    def verdicts(self, written: Sequence[str]) -> Verdicts:
        """What the corpus's judge says of texts."""
        assert self.judge
        p = self.judge.probabilities(normalize(written))
        return Verdicts(p, p.argmax(axis=1))

    def sides(self, pairs: pd.DataFrame) -> tuple[list[str], list[str], np.ndarray]:
        """The normalised sources and outputs, and the position of each target class."""
        target = pd.Index(self.corpus.classes).get_indexer(pairs["target"])
        return normalize(pairs["source"]), normalize(pairs["output"]), target


def perplexity(losses: Losses, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's perplexity and its number of tokens, which are NaN and 0 for an empty one."""
    loss, tokens = losses(texts)
    tokens = tokens * np.array([bool(text) for text in texts])
    return np.where(tokens > 0, np.exp(loss / np.maximum(tokens, 1)), np.nan), tokens


def _held_out(corpus: Corpus, train: Split) -> tuple[Split, Split]:
    """Real sentences, and what of `train` a language model may learn without seeing them.

    They are from dev and test if every class has enough there that `train` lacks.
    """
    pool = Split.concat([corpus.dev, corpus.test])
    pool = pool.take(~np.isin(pool.hashes, train.hashes))
    sizes = np.bincount(pool.labels, minlength=len(corpus.classes))
    if sizes.min() >= 1 and sizes.sum() >= _FEW:
        return _balanced_sample(pool, REAL_SENTENCES), train
    real = _balanced_sample(train, min(len(np.unique(train.hashes)) // _FEW, REAL_SENTENCES))
    rest = train.take(~np.isin(train.hashes, real.hashes))
    return real, rest if len(rest) else train


def _sample(split: Split, size: int) -> Split:
    """At most `size` rows, in an order that is neither the file's nor the seed's."""
    return split.take(np.lexsort((split.labels, mixed(split.keys)))[:size])


def _balanced_sample(split: Split, size: int) -> Split:
    """Distinct sentences, equally many of each class.

    They are chosen by key, so holding out other sources leaves the sample, and the cached scores
    of it, nearly unchanged.
    """
    keys, chosen, labels = mixed(split.keys), [], np.unique(split.labels)
    for label in labels:
        rows = np.flatnonzero((split.labels == label) & (split.sentences.lengths > 0))
        first = np.unique(keys[rows], return_index=True)[1]
        chosen.append(rows[first[: max(size // len(labels), 1)]])
    return split.take(np.concatenate(chosen))


def _as_written(parts: Sequence[Split], whole: Corpus, written: Written) -> list[Sample]:
    """Find the sentences of `parts` in the corpus, and ask once for all of them as written."""
    hashes = np.concatenate([split.labelled_hashes() for split in whole.splits.values()])
    wanted = np.concatenate([part.labelled_hashes() for part in parts])
    rows = np.flatnonzero(np.isin(hashes, wanted))
    # Of several spellings of one sentence, the first in the alphabet stands for all.
    text = dict(sorted(zip(hashes[rows].tolist(), written(rows), strict=True), reverse=True))
    return [
        Sample(
            whole.decode(part.sentences),
            part.labels.astype(np.int64),
            [text[key] for key in part.labelled_hashes()],
        )
        for part in parts
    ]
