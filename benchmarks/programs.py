"""The programs that are timed, other than `pivots` itself. Each imports only what it needs.

python benchmarks/programs.py NAME PATH...     prints what it measured, as JSON
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

Report = dict[str, float]
CNN_TEST_SENTENCES = 10_000
LARGE_CNN_STEPS = 200


def _lines(files: list[Path], labels: list[str]) -> Iterator[str]:
    for path in files:
        with path.open() as file:
            for line in file:
                labels.append(path.suffix)
                yield line


def count_folder(folder: Path) -> Report:
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(analyzer=str.split, binary=True)
    return {"rows": vectorizer.fit_transform(_lines(sorted(folder.iterdir()), [])).shape[0]}


def count_csv(path: Path) -> Report:
    import pandas as pd
    from sklearn.feature_extraction.text import CountVectorizer

    return {"rows": CountVectorizer(binary=True).fit_transform(pd.read_csv(path)["text"]).shape[0]}


def sklearn_logistic(folder: Path) -> Report:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = CountVectorizer(analyzer=str.split, binary=True, dtype=float)
    train_labels: list[str] = []
    test_labels: list[str] = []
    train = vectorizer.fit_transform(_lines(sorted(folder.glob("train.*")), train_labels))
    test = vectorizer.transform(_lines(sorted(folder.glob("test.*")), test_labels))
    start = time.perf_counter()
    accuracy = LogisticRegression().fit(train, train_labels).score(test, test_labels)
    return {"accuracy": accuracy, "fit_seconds": time.perf_counter() - start}


def logistic(folder: Path) -> Report:
    from pivot_analysis.classifiers.fit import fit_baseline
    from pivot_analysis.classifiers.settings import get_settings
    from pivot_analysis.inputs.corpus import load_corpus

    corpus = load_corpus(folder, tokenizer="whitespace").corpus
    start = time.perf_counter()
    accuracy = fit_baseline(corpus, get_settings("logistic"), "cpu").accuracy["test"]
    return {"accuracy": accuracy, "fit_seconds": time.perf_counter() - start}


def large_cnn(folder: Path) -> Report:
    """The CNN set up on the whole corpus, and stopped after its first steps: an epoch is long."""
    from pivot_analysis.classifiers import training
    from pivot_analysis.classifiers.fit import fit_baseline
    from pivot_analysis.classifiers.settings import get_settings
    from pivot_analysis.inputs.corpus import load_corpus

    every_batch = training.shuffled_batches
    training.shuffled_batches = lambda *options: every_batch(*options)[:LARGE_CNN_STEPS]
    corpus = load_corpus(folder, tokenizer="whitespace").corpus
    corpus.dev, corpus.test = (s.take(range(0, len(s), 100)) for s in (corpus.dev, corpus.test))
    settings = get_settings("cnn", overrides={"epochs": 1, "check_sentences": None})
    fit = fit_baseline(corpus, settings, "cpu")
    return {"accuracy": fit.accuracy["test"], "steps": LARGE_CNN_STEPS}


def yelp_csv(out: Path) -> Report:
    """Shen et al.'s dev set, as a user's CSV."""
    import pandas as pd

    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.store import Store

    store = Store(Sources.from_config({"cache": out.parent / "cache"}))
    paths = store.fetch([f"shen:data/yelp/sentiment.dev.{k}" for k in (0, 1)]).values()
    classes = zip(paths, ("negative", "positive"), strict=True)
    rows = [(line, label) for path, label in classes for line in path.read_text().splitlines()]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(out, index=False)
    return {}


def yelp_rewrites(out: Path) -> Report:
    """The 1,000 rewrites by people that Li et al. released, as a user's CSV."""
    import pandas as pd

    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.store import Store

    store = Store(Sources.from_config({"cache": out.parent / "cache"}))
    paths = store.fetch([f"li:evaluation/outputs/yelp/sentiment.test.{k}.human" for k in (0, 1)])
    rows = [
        (*line.split("\t")[:2], target)
        for path, target in zip(paths.values(), ("positive", "negative"), strict=True)
        for line in path.read_text(errors="replace").splitlines()
    ]
    pd.DataFrame(rows, columns=["source", "output", "target"]).to_csv(out, index=False)
    return {}


def prepare_yelp(out: Path) -> Report:
    """Reduced Yelp without dev, and with a test sample: what remains to be timed is training."""
    from dataclasses import replace

    from pivot_analysis.classifiers.classes import capped_rows
    from pivot_analysis.corpus.corpus import Split
    from pivot_analysis.datasets.editions import choose_edition
    from pivot_analysis.datasets.prepare import prepare
    from pivot_analysis.datasets.sources import Sources

    sources, pin = Sources.from_config({"cache": out.parent / "cache"}), {"edition": "reduced"}
    corpus = prepare(choose_edition("yelp", pin, sources), pin, sources)
    test = corpus.test.take(capped_rows(corpus.test.labels, CNN_TEST_SENTENCES, seed=0))
    replace(corpus, dev=Split.empty(), test=test).save(out)
    return {}


def cnn(folder: Path) -> Report:
    from pivot_analysis.classifiers.fit import fit_baseline
    from pivot_analysis.classifiers.settings import get_settings
    from pivot_analysis.corpus.corpus import Corpus

    corpus = Corpus.load(folder)
    fit = fit_baseline(corpus, get_settings("cnn", overrides={"epochs": 1}), "cpu")
    return {"accuracy": fit.accuracy["test"], "sentences": len(corpus.train)}


def plain_cnn(folder: Path) -> Report:
    from plain_cnn import train_and_test

    from pivot_analysis.corpus.corpus import Corpus

    corpus = Corpus.load(folder)
    return {"accuracy": train_and_test(corpus), "sentences": len(corpus.train)}


def prepare(folder: Path, out: Path) -> Report:
    from pivot_analysis.inputs.corpus import load_corpus

    load_corpus(folder, tokenizer="whitespace").corpus.save(out)
    return {}


def audit(folder: Path, pairs_file: Path) -> Report:
    """Read the pairs, then mine, measure, control and resample under each protocol."""
    from pivot_analysis.audit.auditor import Auditor
    from pivot_analysis.audit.summary import audit_pairs
    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.inputs.table import read_table
    from pivot_analysis.pivots.method import Method
    from pivot_analysis.pivots.protocol import get_protocol

    corpus = Corpus.load(folder)
    pairs, report = read_table(pairs_file).frame, {}
    for name in ("paper", "released"):
        auditor = Auditor.fit(corpus, Method(get_protocol(name)), pairs["source"])
        report[name] = audit_pairs(auditor, auditor.encode(pairs)).estimates["pivot_share"].value
    return report


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*map(Path, sys.argv[2:]))))
