"""How good transfer systems are: style, similarity, fluency, and one score fitted to people."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from pivot_analysis.api.systems import as_column, require_same_classes
from pivot_analysis.audit import checks
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.evaluator import Evaluation, choose_fit, evaluate_pairs
from pivot_analysis.evaluation.own_scores import OwnScores
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.settings import Settings, WordSource
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.systems import load_system
from pivot_analysis.messages import listing, quoted
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.storage import StrPath

Train: TypeAlias = StrPath | pd.DataFrame | Mapping[str, Any] | Sequence[StrPath]


@dataclass(frozen=True)
class Inputs:
    """A corpus, the pairs of all systems in input order, and what reading them brought up."""

    corpus: Corpus
    pairs: pd.DataFrame
    warnings: list[str]


def read_inputs(
    train: Train,
    systems: Mapping[str, Any],
    corpus_options: Mapping[str, Any],
    system_options: Mapping[str, Any],
) -> Inputs:
    """Read with the keyword arguments of `load_corpus` and of `load_system`."""
    if not isinstance(systems, Mapping) or not systems:
        raise InputError("Give at least one system, as {name: its pairs}.")
    read = load_corpus(train, **corpus_options)
    corpus, warnings, frames = read.corpus, list(read.warnings), []
    options = {**system_options, "sources": as_column(system_options.get("sources"), "source")}
    options["encoding"] = corpus_options.get("encoding")
    for name, spec in systems.items():
        system = load_system(str(name), as_column(spec, "output"), corpus.classes, **options)
        frames.append(system.pairs[["system", "id", "source", "output", "target"]])
        warnings += [*system.warnings, *(f"{name}: {w}" for w in _checks(corpus, system.pairs))]
    return Inputs(corpus, pd.concat(frames, ignore_index=True), warnings)


def _checks(corpus: Corpus, frame: pd.DataFrame) -> list[str]:
    encoder = corpus.encoder()
    source, output = encoder.encode(frame["source"]), encoder.encode(frame["output"])
    target = pd.Index(corpus.classes).get_indexer(frame["target"])
    pairs = Pairs(source, output, target, encoder.words)
    found = checks.pair_warnings(pairs)
    seen = checks.in_training_data(corpus, pairs)
    if seen > checks.NOTABLE_SHARE * len(pairs):
        found.append(
            f"{seen:,} of {len(pairs):,} sources are in the training data. A system trained on "
            "that data has seen its test set."
        )
    return found


def evaluate_systems(
    train: Train,
    systems: Mapping[str, Any],
    *,
    scorers: str = "pretrained",
    encoder: str | None = None,
    language_model: str | None = None,
    style_model: str | None = None,
    vectors: StrPath | None = None,
    mask: str = "none",
    style_words: WordSource = None,
    protected: WordSource = None,
    lexicon: StrPath | None = None,
    fit: StrPath | None = None,
    human: str | None = None,
    scores: OwnScores = None,
    device: str = "auto",
    seed: int = 0,
    sources: Any = None,
    target: str | None = None,
    labels: Mapping[str, str] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    split_column: str | None = None,
    classes: Sequence[str] | None = None,
    source_column: str | None = None,
    output_column: str | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Evaluation:
    """Score and rank systems, with scorers trained on the labelled data `train`.

    Systems are given as to `audit_systems`, and the options are those of `pivots evaluate`.
    `scores` is a table of your own scores, or `{name: function(sources, outputs)}`.
    """
    tell = progress or (lambda _: None)
    settings = Settings(
        scorers=scorers,
        encoder=encoder,
        language_model=language_model,
        style_model=style_model,
        vectors=vectors,
        mask=mask,
        style_words=style_words,
        protected=protected,
        device=device,
        seed=seed,
    )
    stored = None if lexicon is None else Lexicon.load(lexicon)
    tell("Reading the corpus and the outputs")
    inputs = read_inputs(
        train,
        systems,
        {
            "text_column": text_column,
            "label_column": label_column,
            "split_column": split_column,
            "classes": classes,
            "encoding": encoding,
            "sheet": sheet,
            "seed": seed,
        },
        {
            "sources": sources,
            "target": target,
            "labels": labels,
            "source_column": source_column,
            "output_column": output_column,
            "target_column": target_column,
            "id_column": id_column,
        },
    )
    pairs = inputs.pairs
    if human is not None and human not in systems:
        raise InputError(f"--human {quoted(human)} is none of the systems {listing(systems)}.")
    if stored:
        require_same_classes(stored, inputs.corpus)
    tell("Training the judge, the word vectors and the language model")
    chosen = Scorers(
        CorpusModels.fit(inputs.corpus, pairs["source"], settings, stored), settings, tell
    )
    people = None if human is None else pairs[pairs["system"] == human]
    tell("Scoring")
    return evaluate_pairs(chosen, choose_fit(chosen, fit), pairs, people, scores, inputs.warnings)
