"""The steps that `evaluate_systems` and `Evaluator` share. `keywords` are those of the former."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pivot_analysis.api.evaluation_result import Evaluation
from pivot_analysis.api.inputs import read_systems
from pivot_analysis.api.training import Train, Training, read_training
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.files import scorer_options
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.run import run_evaluation
from pivot_analysis.evaluation.scorers.hub import find_model
from pivot_analysis.evaluation.scorers.own_judge import label_table
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.names import class_order
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import System
from pivot_analysis.inputs.references import with_references
from pivot_analysis.inputs.systems import read_pairs
from pivot_analysis.messages import listing, quoted
from pivot_analysis.options import options_from


def read_options(keywords: Mapping[str, Any]) -> ScorerOptions:
    """The scorers that the keywords ask for, or else those of their fit."""
    fit = keywords.get("fit")
    return scorer_options(keywords, None if fit is None else AggregateFit.load(fit).recipe)


def read_train(
    train: Train | None, options: ScorerOptions, keywords: Mapping[str, Any], systems: Any
) -> Training:
    """The labelled data, or without any an empty corpus that has the judge's classes."""
    if train is not None:
        tell = keywords.get("progress") or (lambda _: None)
        return read_training(train, {**keywords, "seed": options.seed}, progress=tell)
    if not options.style_model:
        raise InputError(
            "Style needs a judge. Give labelled data or a declared corpus with --train, or your "
            "classifier with --style-model."
        )
    if options.vectors or (options.mask == "corpus" and not keywords.get("lexicon")):
        raise InputError("--vectors and --mask corpus need --train.")
    classes = keywords.get("classes") or _judges_classes(options, keywords, systems)
    if len(classes) < 2:
        raise InputError(
            f"The style model is only known to give {listing(classes) or 'labels'}. Map all its "
            "labels with --style-labels, or name the classes with --classes."
        )
    return Training(Corpus.from_texts({}, [str(name) for name in classes]))


def _judges_classes(options: ScorerOptions, keywords: Mapping[str, Any], systems: Any) -> list[str]:
    """A function has no list of labels, so it is tried on the systems' texts."""
    if options.style_labels:
        return list(dict.fromkeys(map(str, options.style_labels.values())))
    if not callable(options.style_model):
        return find_model(str(options.style_model)).labels
    reading = options_from(PairOptions, keywords)
    if isinstance(reading.output_column, list | tuple):
        reading = replace(reading, output_column=reading.output_column[0])
    specs = systems.values() if isinstance(systems, Mapping) else ()
    pairs = [read_pairs(spec, reading.sources, reading) for spec in specs]
    texts = [text for each in pairs for side in ("source", "output") for text in each[side]]
    labels = label_table(options.style_model, list(dict.fromkeys(texts))) if texts else []
    return sorted(labels, key=class_order)


def read_rewrites(
    systems: Mapping[str, Any], training: Training, keywords: Mapping[str, Any]
) -> list[System]:
    """The systems, with any references."""
    options, classes = options_from(PairOptions, keywords), training.corpus.classes
    read = read_systems(systems, training, options)
    names, human = [system.name for system in read], keywords.get("human")
    if human is not None and human not in names:
        raise InputError(f"--human {quoted(human)} is none of the systems {listing(names)}.")
    given = keywords.get("references")
    return read if given is None else with_references(read, given, classes, options)


def evaluate(
    training: Training, systems: Sequence[System], scorers: Scorers, human: str | None
) -> Evaluation:
    """Run the evaluation, and record how each file was read."""
    people = [human] if human else []
    result = run_evaluation(
        training.corpus, systems, scorers, human=people, warnings=training.warnings
    )
    of_systems = (reading for system in systems for reading in system.readings)
    readings = [*training.readings, *of_systems, *scorers.resources.readings]
    distinct = list({str(reading): reading for reading in readings}.values())
    return replace(Evaluation(**vars(result)), readings=distinct)
