"""The folder of a saved `Evaluator`. It holds arrays and JSON, and nothing that is run.

The judge, the word vectors and the pivots are stored. The n-gram counts are taken from the corpus
again, and pretrained models are named.
"""

import os
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.api.training import Training
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.ngrams import NgramIndex
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.aggregate.fit_file import require_recipe
from pivot_analysis.evaluation.files import load_resources
from pivot_analysis.evaluation.options import Classify, ScorerOptions
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.readings import Reading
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
    del options["cache"], options["device"]
    if function := callable(options["style_model"]):
        options["style_model"] = None
    lists = {"style_words": given.style_words, "protected": given.protected}
    saved: dict[str, Any] = {
        "options": options | {key: sorted(words) or None for key, words in lists.items()},
        "function": function,
        "recipe": scorers.recipe,
        "classes": scorers.classes,
        "sources": sorted(models.sources),
        "warnings": training.warnings,
        "readings": [asdict(reading) for reading in training.readings],
        "written": [models.real.written, models.training.written],
    }
    stored = {"lexicon.json": models.lexicon, "fit.json": given.fit}
    saved["files"] = [name for name, each in stored.items() if each]
    names = ["evaluator.json", *saved["files"]]
    names += ["models.npz", "corpus.json", "words.txt", *_CORPUS] if models.judge else []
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
    require_recipe(saved["recipe"], scorers.recipe, f"{folder} was saved with")
    return training, scorers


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
        models = CorpusModels.fit(corpus, sources, resources, options.seed, None, (judge, vectors))
        real, probed = (
            replace(sample, written=texts)
            for sample, texts in zip((models.real, models.training), saved["written"], strict=True)
        )
        models = replace(models, real=real, training=probed)
    else:
        corpus = Corpus.from_texts({}, saved["classes"])
        models = CorpusModels.of_sources(corpus, sources, resources)
    readings = [Reading(**reading) for reading in saved["readings"]]
    training = Training(corpus, str(folder), saved["warnings"], readings)
    return training, Scorers(models, options, replace(resources, readings=()), lambda _: None)


def _absolute(value: Any) -> Any:
    """A file or folder must still be found from another working folder."""
    is_path = isinstance(value, str | os.PathLike) and Path(value).expanduser().exists()
    return str(Path(value).expanduser().resolve()) if is_path else value
