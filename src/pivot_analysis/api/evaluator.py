"""`Evaluator`: scorers that are trained once, used many times and saved.

Its folder holds arrays and JSON, and nothing that is run. The judge, the word vectors and the
pivots are stored. The n-gram counts are taken from the corpus again, and pretrained models are
named.
"""

import logging
import os
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pivot_analysis.api.evaluation import (
    EvaluateCall,
    Evaluation,
    RankingOptions,
    evaluate,
    read_classes,
    read_rewrites,
)
from pivot_analysis.api.reading import Train, Training
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.ngrams import NgramIndex
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation import withholding
from pivot_analysis.evaluation.identity import correction_notes, require_same, scorers_of
from pivot_analysis.evaluation.options import ScorerOptions, default_cache
from pivot_analysis.evaluation.pairs import as_measured, as_written, with_judged_targets
from pivot_analysis.evaluation.recipe import Classify
from pivot_analysis.evaluation.run import FIRST_COLUMNS
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels, Sample
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.resources import load_resources
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.notes import Notes, Reading
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import System
from pivot_analysis.inputs.systems import read_sources
from pivot_analysis.inputs.targets import ClassMatcher
from pivot_analysis.messages import listing
from pivot_analysis.options import option_names, options_from
from pivot_analysis.report.out_folder import OutFiles, staged
from pivot_analysis.stats import Estimate
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

_OF_SYSTEMS = {*option_names(PairOptions), *option_names(RankingOptions)}
_OF_TRAINING = {*option_names(EvaluateCall)} - _OF_SYSTEMS - {"train", "systems"}
_OF_TRAINING |= {"encoding", "sheet"}
FORMAT, FORMAT_VERSION = "evaluator", 1
_CORPUS = [f"{s}.{p}.npy" for s in ("train", "dev", "test") for p in ("ids", "offsets", "labels")]


class Evaluator:
    """Scorers that are trained once and stay in memory, for a notebook or a training loop.

    Args:
        train: The labelled data or a declared corpus, as for `evaluate_systems`.
        sources: The test sentences: a file, a table or a list. They are kept out of training. With
            them, every number equals that of `evaluate_systems`. They are needed without `train`.
        keywords: Those of `evaluate_systems` that concern `train` and the scorers.
    """

    def __init__(self, train: Train | None = None, *, sources: Any = None, **keywords: Any) -> None:
        _require_known(keywords, _OF_TRAINING)
        if train is None and sources is None:
            raise InputError("Without `train`, give `sources`, against which scores are scaled.")
        call, held_out = EvaluateCall(train, {}, **keywords), pd.Series([], dtype=object)
        if sources is not None:
            held_out = read_sources(sources, options_from(PairOptions, keywords))
            held_out = held_out[held_out != ""]
        resources = call.resources()
        runner = ModelRunner(call.device, default_cache(), call.tell, keep=True)
        copies = pd.DataFrame({"source": held_out, "output": held_out, "target": None})
        training = read_classes(call, resources, runner, lambda: copies)
        self._scorers = Scorers.fit(training.corpus, held_out, resources, runner, training.written)
        self._training, self._fit = replace(training, written=None), self._scorers.aggregate_fit()

    def __repr__(self) -> str:
        return f"<Evaluator of {listing(self.classes)}: the {self._scorers.recipe.name} scorers>"

    @property
    def classes(self) -> list[str]:
        """The classes that can be targets."""
        return list(self._scorers.classes)

    def evaluate(self, systems: Mapping[str, Any], **keywords: Any) -> Evaluation:
        """Score and rank systems, with intervals, controls, paired tests and warnings.

        Args:
            systems: Each system's name and its pairs, as for `evaluate_systems`.
            keywords: Those of `evaluate_systems` that concern the systems, such as `sources`,
                `target`, `references`, `human` and `scores`.
        """
        _require_known(keywords, _OF_SYSTEMS)
        call = EvaluateCall(None, systems, **keywords)
        read = as_measured(read_rewrites(call, self._training, {}), self._scorers.recipe)
        scorers = self._for(text for system in read for text in system.pairs["source"])
        return evaluate(call, self._training, read, scorers)

    def score(
        self,
        sources: Iterable[str],
        outputs: Iterable[str],
        target: str | Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """A row of scores for each pair, without the intervals, controls and checks.

        A scorer that fails its self-test on these sources gives NaN, and logs why.
        The rows are in order, and keep the index of any Series that is given.

        Args:
            sources: The texts that were rewritten.
            outputs: The rewrite of each.
            target: The target class of all pairs, or of each. None takes a class that the judge
                does not give the source.
        """
        pairs = _pairs(sources, outputs, target, self.classes)
        given = System("", pairs.assign(system="", source_class=None))
        (stated,) = as_measured([given], self._scorers.recipe)
        scorers = self._for(stated.pairs["source"])
        (system,) = with_judged_targets([stated], scorers)
        tasks = stated.pairs.drop_duplicates(["source", "target"])
        faults = [("", fault) for fault in withholding.scorer_faults(scorers, tasks)]
        for reason in withholding.reasons(faults, 1):
            logging.getLogger(__name__).warning(reason)
        scored = withholding.withhold(scorers.score_pairs(system.pairs, self._fit), faults)
        scored = as_written(scored).drop(columns=["system", "source_class"])
        scored = scored[list(dict.fromkeys([*FIRST_COLUMNS[1:], *scored]))]
        indexes = [each.index for each in (sources, outputs, target) if isinstance(each, pd.Series)]
        if not all(index.equals(indexes[0]) for index in indexes):
            raise InputError("These Series have different indexes. Align them, or pass lists.")
        return scored.set_axis(indexes[0]) if indexes else scored

    def save(self, folder: StrPath) -> list[str]:
        """Write the encoded corpus and what was trained on it, and return the files' names.

        Args:
            folder: Where to write. It is created if need be.
        """
        return save_scorers(folder, self._training, self._scorers)

    @classmethod
    def load(
        cls, folder: StrPath, device: str = "auto", style_model: Classify | None = None
    ) -> Self:
        """Open a folder from `save`. Its scores are as before, unless the scorers were corrected.

        Args:
            folder: What `save` wrote.
            device: Where pretrained models run: `auto`, `cpu`, `cuda` or `mps`.
            style_model: The judge, if it was a function, since those are not saved.
        """
        loaded = cls.__new__(cls)
        loaded._training, loaded._scorers = load_scorers(folder, device, style_model)
        loaded._fit = loaded._scorers.aggregate_fit()
        return loaded

    def _for(self, sources: Iterable[str]) -> Scorers:
        """Names are found in all sources together, so a part of the test set scores as in it."""
        known = self._scorers.models.sources
        new = set(sources) - known
        return self._scorers.for_sources(pd.Series([*known, *new])) if new else self._scorers


def _require_known(keywords: Mapping[str, Any], known: set[str]) -> None:
    if unknown := sorted(keywords.keys() - known):
        raise TypeError(
            f"Unexpected keyword {unknown[0]!r}. Choose from {listing(sorted(known), 30)}."
        )


def _pairs(sources: Any, outputs: Any, target: Any, classes: Sequence[str]) -> pd.DataFrame:
    if isinstance(sources, str) or isinstance(outputs, str):
        raise InputError("Give `sources` and `outputs` as lists of texts, even for one pair.")
    columns = {"source": list(sources), "output": list(outputs)}
    for_all = isinstance(target, str) or not isinstance(target, Iterable)
    columns["target"] = [target] * len(columns["source"]) if for_all else list(target)
    if len({*map(len, columns.values())}) > 1 or not columns["source"]:
        sizes = ", ".join(f"{len(values):,} {name}s" for name, values in columns.items())
        raise InputError(f"Give an output and a target for each source. There are {sizes}.")
    if not all(isinstance(text, str) for text in (*columns["source"], *columns["output"])):
        raise InputError('Every source and output must be a string. An empty output is "".')
    matcher, given = ClassMatcher(classes), {str(t) for t in columns["target"] if t is not None}
    names = {label: matcher.require(label, "target", "", Notes()) for label in given}
    columns["target"] = [None if t is None else names[str(t)] for t in columns["target"]]
    for side in ("source", "output"):
        columns[side] = [text.strip() for text in columns[side]]
    return pd.DataFrame(columns, dtype=object)


def save_scorers(folder: StrPath, training: Training, scorers: Scorers) -> list[str]:
    """Write the files, all or none, and return their names."""
    models, given = scorers.models, scorers.resources
    options = dict(vars(scorers.options))
    for key in ("encoder", "language_model", "style_model", "vectors"):
        options[key] = _absolute(options[key])
    del options["device"]
    options["scorers"] = scorers_of(scorers.identity)
    if function := callable(options["style_model"]):
        options["style_model"] = None
    lists = {"style_words": given.style_words, "protected": given.protected}
    saved: dict[str, Any] = {
        "options": options | {key: sorted(words) or None for key, words in lists.items()},
        "function": function,
        "recipe": scorers.identity,
        "classes": scorers.classes,
        "sources": sorted(models.sources),
        "warnings": training.warnings,
        "readings": [asdict(reading) for reading in training.readings],
        "written": [models.real.written, models.training.written],
        "labels": [models.real.labels, models.training.labels],
    }
    stored = {"lexicon.json": models.lexicon, "fit.json": given.fit}
    saved["files"] = [name for name, each in stored.items() if each]
    names = ["evaluator.json", *saved["files"]]
    if models.judge:
        names += ["models.npz", "corpus.json", "words.txt", *_CORPUS]
        for name, split in training.corpus.splits.items():
            names += [f"{name}.{part}.npy" for part in split.optional()]
    with staged(folder, OutFiles("Evaluator.save", tuple(names))) as stage:
        for name, each in stored.items():
            if each:
                each.save(stage / name)
        if (judge := models.judge) and models.vectors:
            training.corpus.save(stage / "corpus")
            for path in list((stage / "corpus").iterdir()):
                path.rename(stage / path.name)
            table = {} if given.vectors else models.vectors.table
            saved |= {"judge": [judge.held_out, judge.tested], "vector_words": list(table)}
            vectors, (bigrams,) = np.array(list(table.values())), judge.index.keys
            np.savez(stage / "models.npz", weights=judge.weights, bigrams=bigrams, vectors=vectors)
        write_versioned(stage / "evaluator.json", FORMAT, FORMAT_VERSION, saved)
    return names


def load_scorers(
    folder: StrPath, device: str, function: Classify | None
) -> tuple[Training, Scorers]:
    """Read a folder from `save_scorers`. `function` is the judge that could not be saved."""
    saved = read_versioned(Path(folder, "evaluator.json"), FORMAT, FORMAT_VERSION)
    if saved.get("function") and not function:
        raise InputError(
            f"{folder} was saved with a function as its judge. Give it as `style_model`."
        )
    try:
        training, scorers = _restore(Path(folder), saved, device, function)
    except InputError:
        raise
    except (KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"The evaluator in {folder} is damaged: {error!r}.") from error
    require_same(saved["recipe"], scorers.identity, f"{folder} was saved with")
    effect = "What it learned is applied with today's corrected aspects."
    notes = correction_notes(saved["recipe"], scorers.identity, "The saved evaluator", effect)
    for note in notes:
        logging.getLogger(__name__).warning(note)  # `Evaluator.score` returns no warnings.
    return replace(training, warnings=[*training.warnings, *notes]), scorers


def _restore(
    folder: Path, saved: dict[str, Any], device: str, function: Classify | None
) -> tuple[Training, Scorers]:
    own = {"style_model": function} if function else {}
    options = ScorerOptions(**saved["options"] | own, device=device)
    files = (
        folder / name if name in saved["files"] else None for name in ("lexicon.json", "fit.json")
    )
    resources, sources = load_resources(options, *files), pd.Series(saved["sources"], dtype=object)
    if "judge" in saved:
        corpus = Corpus.load(folder)
        with np.load(folder / "models.npz", allow_pickle=False) as arrays:
            index = NgramIndex(len(corpus.words), [arrays["bigrams"]])
            held_out, tested = saved["judge"]
            parts = (index, arrays["weights"], Estimate(*np.array(held_out, float)), tested)
            judge = Judge(tuple(corpus.classes), corpus.tokenizer, corpus.words, *parts)
            vectors = dict(zip(saved["vector_words"], arrays["vectors"], strict=True))
        models = CorpusModels.fit(corpus, sources, resources, None, (judge, vectors))
        samples = zip(saved["written"], saved.get("labels", [None, None]), strict=True)
        real, probed = (_sample(corpus, written, labels) for written, labels in samples)
        models = replace(models, real=real, training=probed)
    else:
        corpus = Corpus.from_texts({}, saved["classes"])
        models = CorpusModels.of_sources(corpus, sources, resources)
    readings = [Reading(**reading) for reading in saved["readings"]]
    training = Training(corpus, str(folder), saved["warnings"], readings)
    runner = ModelRunner(device, default_cache(), lambda _: None, keep=True)
    return training, Scorers(models, replace(resources, readings=()), runner)


def _sample(corpus: Corpus, written: list[str], labels: list[int] | None) -> Sample:
    """Stored sentences. Where their labels were not stored, the corpus has them."""
    if labels is None:
        corpus = corpus.retokenize("default")
        rows = Split.concat([*corpus.splits.values()])
        known = pd.Series(rows.labels, rows.sentences.hashes())
        found = known[~known.index.duplicated()].reindex(corpus.encode(written).hashes())
        written = [text for text, is_known in zip(written, found.notna(), strict=True) if is_known]
        labels = found.dropna().tolist()
    return Sample(normalize(written), np.array(labels, np.int64), written)


def _absolute(value: Any) -> Any:
    """A file or folder must still be found from another working folder."""
    is_path = isinstance(value, str | os.PathLike) and Path(value).expanduser().exists()
    return str(Path(value).expanduser().resolve()) if is_path else value
