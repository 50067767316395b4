"""`evaluate_systems`: style, similarity, fluency, and one score fitted to people."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from pivot_analysis.api.evaluation_result import Evaluation
from pivot_analysis.api.evaluation_steps import evaluate, read_options, read_rewrites, read_train
from pivot_analysis.api.training import Train
from pivot_analysis.evaluation.files import load_resources
from pivot_analysis.evaluation.options import Classify, WordSource
from pivot_analysis.evaluation.own_scores import OwnScores
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.storage import StrPath


def evaluate_systems(
    train: Train | None,
    systems: Mapping[str, Any],
    *,
    scorers: str | None = None,
    encoder: str | None = None,
    language_model: str | None = None,
    style_model: str | Classify | None = None,
    style_labels: Mapping[str, str] | None = None,
    meaning: str = "auto",
    references: Any = None,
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
    class_columns: Sequence[str] | None = None,
    source_column: str | None = None,
    output_column: str | Sequence[str] | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Evaluation:
    """Score and rank systems, with scorers that are trained on labelled data.

    Args:
        train: The labelled data, as for `analyze_corpus`, or the name of a declared corpus such as
            `yelp`. It may be None if there is a `style_model`.
        systems: Each system's name and its pairs, as for `audit_systems`.
        scorers: `universal`, `pretrained`, `sentiment` or `local` (no download). None takes those
            of `fit`, or else `universal`.
        encoder: A sentence-transformers model for similarity, by Hugging Face name or folder.
        language_model: A left-to-right language model for perplexity, by name or folder.
        style_model: The judge of style accuracy: a classifier by name or folder, or a function
            from a list of texts to their labels or to rows of probabilities.
        style_labels: Maps the labels of `style_model` to classes.
        meaning: Whether a rewrite's meaning is to be `kept` or `changed`. `auto` asks the judge.
        references: People's rewrites, for BLEU and chrF: a file, a table or a list of texts, or a
            list of several such sets.
        vectors: A GloVe or word2vec file. None learns word vectors from `train`.
        mask: What `sim` ignores: `none`, `corpus` (the pivots) or `outside` (`style_words`).
        style_words: The words that are style: `sentiment`, `archaic`, a file or a collection.
        protected: Content words, which are never masked and are no evidence of style.
        lexicon: A saved `lexicon.json` to use in place of mining the pivots.
        fit: A `fit.json` from `pivots preferences fit`. None takes the shipped fit.
        human: The name of the system that is people's rewrites.
        scores: Your own scores: one or more tables with `source` and `output`, or
            `{name: function(sources, outputs)}`.
        device: Where pretrained models run: `auto`, `cpu` or `cuda`.
        seed: Seeds every split, sample and interval.
        sources: The sources, for systems that hold only outputs: a file, a table or a list.
        target: The target class of pairs that name none.
        labels: Maps classes as the systems' files write them to those of `train`.
        text_column: The column of texts, by name or number. None finds it.
        label_column: The column of labels. None finds it.
        split_column: The column that says train, dev or test.
        classes: Keep only these classes, in this order. Without `train`, the judge's classes.
        class_columns: For a table with a column of texts for each class, those columns.
        source_column: The column of sources. None finds it by name.
        output_column: The column of outputs, or one for each system. None finds it by name.
        target_column: The column of target classes. None finds it by name.
        id_column: The column on which outputs are joined to `sources`.
        encoding: The encoding of text files. None detects UTF-8, UTF-16 or Windows-1252.
        sheet: The sheet to read of a workbook.
        progress: Called with a few words at each step.
    """
    keywords, tell = dict(locals()), progress or (lambda _: None)
    options = read_options(keywords)
    training = read_train(train, options, keywords, systems)
    read = read_rewrites(systems, training, keywords)
    tell("Loading the scorers")
    resources = load_resources(options, lexicon, fit, scores)
    judged = pd.concat([system.pairs["source"] for system in read])
    trained = Scorers.fit(training.corpus, judged, options, resources, tell, training.written)
    tell("Scoring")
    return evaluate(training, read, trained, human)
