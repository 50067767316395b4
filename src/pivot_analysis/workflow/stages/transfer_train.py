"""One run of the workflow: train, choose a checkpoint on dev, and rewrite the test sentences."""

import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from pivot_analysis.classifiers.device import choose_device, describe_device
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.storage import StrPath, write_frame
from pivot_analysis.transfer.checkpoints import Check
from pivot_analysis.transfer.plan import run_settings
from pivot_analysis.transfer.results import FLAGS, write_outputs, write_summary
from pivot_analysis.transfer.rewriter import Rewriter, build_generator
from pivot_analysis.transfer.selection import Scorer, Scores, choose, failures
from pivot_analysis.transfer.training import train
from pivot_analysis.transfer.training_set import TrainingSet, sample

LOSSES = ("reconstruction", "style", "critic", "gate")


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def train_run(
    corpus: Corpus,
    run: str,
    section: Mapping[str, Any],
    folder: StrPath,
    *,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    say: Callable[[str], None] = _to_stderr,
) -> dict[str, Any]:
    """Write a run's files into `folder`, and return its summary.

    Checkpoints go to `checkpoints` beside that folder, where Snakemake never deletes them.
    """
    folder, settings, where = Path(folder), run_settings(run, section, seed), choose_device(device)
    if threads:
        torch.set_num_threads(threads)
    corpus = corpus.retokenize("default")
    data, test = (
        TrainingSet.from_corpus(corpus, settings),
        sample(corpus.test, settings.test_sentences),
    )
    if not len(test):
        raise InputError("There are no test sentences to rewrite.")
    judge = Judge.fit(corpus, settings.seed)
    on_dev = Scorer(judge, data.dev_texts, 1 - data.dev_labels)
    name = f"{corpus.info.dataset or 'transfer'} {run}"

    def progress(check: Check, steps: int) -> None:
        say(f"{name}: {_progress_line(check, steps, on_dev.score(check.outputs))}")

    training = train(data, settings, folder.parent / "checkpoints", where, progress)
    checks = training.checks
    scores = [on_dev.score(check.outputs) for check in checks]
    first = sum(check.warmup for check in checks)
    best = first + choose(scores[first:], settings.min_success)
    weights = training.stage.read_weights(checks[best].step)
    generator = build_generator(len(data.vocabulary), settings, weights).to(where)
    rewriter = Rewriter(generator, data.vocabulary, data.classes, data.max_length)

    began = time.process_time()
    sources, targets = corpus.decode(test.sentences), [data.classes[1 - k] for k in test.labels]
    outputs = rewriter.rewrite(sources, targets, beam=settings.beam, restore_unknown=False)
    rewriting_seconds = time.process_time() - began
    on_test = Scorer(judge, sources, 1 - test.labels)
    measured, hits, gate = on_test.score(outputs), on_test.hits(outputs), _gate_share(checks)
    flags = failures(measured)
    flags += ["low_success"] * (scores[best].success < settings.min_success)
    flags += ["gate_shut"] * (gate is not None and gate < 0.01)
    summary = {
        **{key: getattr(corpus.info, key) for key in ("dataset", "edition", "kind")},
        "run": run,
        "size": section["size"],
        "overrides": dict(section.get(settings.model) or {}),
        "chosen_step": checks[best].step,
        "steps": checks[-1].step,
        **measured._asdict(),
        "success_by_target": pd.Series(hits).groupby(np.array(targets)).mean().to_dict(),
        "dev": scores[best]._asdict(),
        "flags": flags,
        "gate_share": gate,
        "judge": judge.recipe,
        "judge_accuracy": judge.accuracy,
        "test_sentences": len(test),
        "test_split_sentences": len(corpus.test),
        "train_sentences": len(data.labels),
        "too_long": data.too_long,
        "max_length": data.max_length,
        "words": len(data.vocabulary.words),
        "seconds": checks[-1].seconds,
        "cpu_seconds": checks[-1].cpu_seconds,
        "rewriting_cpu_seconds": rewriting_seconds,
        "device": describe_device(where),
        "settings": asdict(settings),
    }
    rewriter.save(folder / "model")
    pairs = pd.DataFrame({"source": sources, "output": outputs, "target": targets})
    write_outputs(folder / "outputs.tsv", pairs)
    write_frame(folder / "checks.parquet", _check_table(checks, scores, best))
    write_frame(folder / "dev_outputs.parquet", _dev_outputs(checks, data))
    write_summary(folder / "summary.json", summary)
    say(f"{name}: chose step {checks[best].step}. On test: {_scores_line(measured)}")
    for flag in flags:
        say(f"{name}: warning: {FLAGS[flag]}.")
    return summary


def _scores_line(scores: Scores) -> str:
    return f"success {scores.success:.1%}, BLEU {scores.bleu:.1f}"


def _progress_line(check: Check, steps: int, scores: Scores) -> str:
    losses = ", ".join(f"{n} {check.losses[n]:.2f}" for n in LOSSES if n in check.losses)
    place = f"step {check.step}/{steps}{' (warm-up)' * check.warmup}, {check.seconds / 60:.1f} min"
    return f"{place}: {losses}. On dev: {_scores_line(scores)}"


def _gate_share(checks: list[Check]) -> float | None:
    """The share of steps after the warm-up on which CA's gate was open."""
    spans = np.diff([0, *(check.step for check in checks)])
    gated = [
        (c.losses["gate"], n) for c, n in zip(checks, spans, strict=True) if "gate" in c.losses
    ]
    return float(sum(g * n for g, n in gated) / sum(n for _, n in gated)) if gated else None


def _check_table(checks: list[Check], scores: list[Scores], best: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "step": check.step,
            "warmup": check.warmup,
            "chosen": check is checks[best],
            **{name: check.losses.get(name, np.nan) for name in LOSSES},
            **score._asdict(),
            "flags": " ".join(failures(score)),
            "seconds": check.seconds,
        }
        for check, score in zip(checks, scores, strict=True)
    )


def _dev_outputs(checks: list[Check], data: TrainingSet) -> pd.DataFrame:
    targets = [data.classes[1 - label] for label in data.dev_labels]
    frames = [
        pd.DataFrame(
            {"step": c.step, "source": data.dev_texts, "output": c.outputs, "target": targets}
        )
        for c in checks
    ]
    return pd.concat(frames, ignore_index=True)
