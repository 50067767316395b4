"""The folder of a saved `Evaluator`. It holds arrays and JSON, and nothing that is run.

The judge, the word vectors and the pivots are stored. The n-gram counts are taken from the corpus
again, and pretrained models are named.
"""

import logging
import os
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.api.reading import Training
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.ngrams import NgramIndex
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.identity import correction_notes, require_same, scorers_of
from pivot_analysis.evaluation.options import ScorerOptions, default_cache
from pivot_analysis.evaluation.recipe import Classify
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels, Sample
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.resources import load_resources
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.report.out_folder import OutFiles, staged
from pivot_analysis.stats import Estimate
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

FORMAT, FORMAT_VERSION = "evaluator", 1
_CORPUS = [f"{s}.{p}.npy" for s in ("train", "dev", "test") for p in ("ids", "offsets", "labels")]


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
            index, (held_out, tested) = (
                NgramIndex(len(corpus.words), [arrays["bigrams"]]),
                saved["judge"],
            )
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
