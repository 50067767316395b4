"""How good transfer systems are: style, similarity, fluency, and one score fitted to people."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from pivot_analysis.api.inputs import Inputs, Train, read_inputs
from pivot_analysis.audit.checks import check_system
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.evaluator import Evaluation, choose_fit, evaluate_pairs
from pivot_analysis.evaluation.own_scores import OwnScores
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.settings import Settings, WordSource
from pivot_analysis.messages import listing, quoted
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.storage import StrPath


def checked_pairs(inputs: Inputs) -> tuple[pd.DataFrame, list[str]]:
    """The pairs of all systems in input order, and every warning about them."""
    checks = [w for system in inputs.systems for w in check_system(inputs.corpus, system)]
    pairs = pd.concat([system.pairs for system in inputs.systems], ignore_index=True)
    return pairs[["system", "id", "source", "output", "target"]], [*inputs.warnings, *checks]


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
    keywords = dict(locals())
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
    inputs = read_inputs(train, systems, keywords)
    pairs, warnings = checked_pairs(inputs)
    if human is not None and human not in systems:
        raise InputError(f"--human {quoted(human)} is none of the systems {listing(systems)}.")
    if stored:
        stored.require_classes(inputs.corpus.classes)
    tell("Training the judge, the word vectors and the language model")
    chosen = Scorers(
        CorpusModels.fit(inputs.corpus, pairs["source"], settings, stored), settings, tell
    )
    people = None if human is None else pairs[pairs["system"] == human]
    tell("Scoring")
    return evaluate_pairs(chosen, choose_fit(chosen, fit), pairs, people, scores, warnings)
