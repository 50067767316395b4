"""Measure how well failed outputs and the roles of pivots are found, on people's data.

It reads the results folder of a default run, and prints figures of docs/outputs.md and
docs/style-words.md.
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

import pivot_analysis.pivots
from pivot_analysis import evaluate_systems
from pivot_analysis.audit.cleaning import failed_outputs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.storage import read_frame


def failures(results: Path) -> None:
    """Every rewrite by people or GPT that would count as failed."""
    total = 0
    for path in sorted(results.glob("data/*/pairs.parquet")):
        pairs = read_frame(path)
        for _, own in pairs[pairs["system"].str.contains("Human|GPT")].groupby("system"):
            total += len(own)
            for output in own["output"][failed_outputs(own["source"], own["output"])]:
                print(f"Failed: {output[:80]}")
    print(f"That is of {total:,} rewrites by people and GPT.")


def roles(results: Path) -> None:
    """The list and the signals against what people did to Yelp's pivots."""
    table = read_frame(results / "evaluation/yelp/scores/pivot_roles.parquet").query("rewrites > 0")
    is_style = {"list": table["decided_by"] == "list", "signals": table["style_probability"] > 0.5}
    for is_removed, called in pd.DataFrame(is_style).groupby(table["changed"] > 0.5):
        found = (called == is_removed).mean()
        print(
            f"Of {len(called)} pivots that people mostly {'remove' if is_removed else 'keep'}, "
            f"the list finds {found['list']:.0%} and the signals {found['signals']:.0%}."
        )


def success_from_content(results: Path) -> None:
    """Yelp's systems with roles from people's rewrites, and with roles from the signals."""
    corpus = Corpus.load(results / "data/yelp/corpus")
    labels = pd.Index(corpus.classes)[corpus.train.labels]
    train = pd.DataFrame({"text": corpus.decode(corpus.train.sentences), "label": labels})
    pairs = read_frame(results / "data/yelp/released.parquet").groupby("system")
    systems = {name: own[["source", "output", "target"]] for name, own in pairs}
    values = {}
    for name, human in (("with", "Human"), ("without", None)):
        found = evaluate_systems(train=train, systems=systems, scorers="local", human=human)
        values[name] = found.systems.query("not control")["success_by_content"].drop("Human")
    table = pd.DataFrame(values).dropna()
    rho = table.corr("spearman").iloc[0, 1]
    print(f"Success from content of {len(table)} systems, with and without: rho = {rho:.2f}.")


def register(path: Path) -> None:
    """The table of meanings on words that people labelled as style or content in abstracts."""
    meanings = read_frame(Path(pivot_analysis.pivots.__file__).with_name("meanings.parquet"))
    words = pd.read_csv(path).query("type in ('style', 'content')").merge(meanings, on="word")
    auc = roc_auc_score(words["type"] == "style", words["percent"])
    print(f"Register: AUC {auc:.2f} on {len(words)} of the table's {len(meanings):,} words.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--excess-words", type=Path, help="Kobak et al.'s excess_words.csv")
    arguments = parser.parse_args()
    for measure in (failures, roles, success_from_content):
        measure(arguments.results)
    if arguments.excess_words:
        register(arguments.excess_words)
