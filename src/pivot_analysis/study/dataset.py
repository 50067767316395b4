"""The study of one dataset: intervals, controls, health and comparisons."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.health import Health, check_health, give_away_tokens
from pivot_analysis.corpus.sentences import mixed
from pivot_analysis.pivots.algorithms import count_votes
from pivot_analysis.pivots.examples import SAMPLED_ROWS, held_out_kinds, kinds_of
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.held_out import reasons_to_withhold, role_accuracy, score_by_kind
from pivot_analysis.pivots.lexicon import Lexicon, pivot_marks
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.roles import pivot_roles
from pivot_analysis.study import accuracy, controls, rankings

EXAMPLES_PER_CASE = 6
LEGIBLE_LENGTH = (5, 14)
_OF_ACCURACY = r"accuracy|^(value|difference|low|high|p|p_holm)$"
_CASES = ("pivots", "none", "conflicting", "misleading")
"""In the order of `pivots.examples.KINDS`."""


def study_tables(
    corpus: Corpus,
    methods: Mapping[str, Method],
    predictions: accuracy.Predictions,
    logistic_weights: pd.DataFrame,
    example_thresholds: tuple[float, int],
    seeds: int,
    ngram_sentences: int,
) -> dict[str, pd.DataFrame]:
    """The `STUDY_TABLES` of a corpus, its pivots' roles and its accuracy by kind of example."""
    fits = {name: method.fit(corpus) for name, method in methods.items()}
    voters = {
        (accuracy.UNTUNED, n): fit.at(*accuracy.DEFAULT_THRESHOLDS) for n, fit in fits.items()
    }
    untuned = {key: {s: fit.predict(s) for s in ("dev", "test")} for key, fit in voters.items()}
    voters |= {("pivot", name): fit for name, fit in fits.items()}
    health, paper = check_health(corpus), fits["paper"]
    strong = paper.at(*example_thresholds)
    pivots = pivot_roles(corpus, paper.listed_words()).table
    by_role = pd.DataFrame(
        {"role": role, **row} for role, row in role_accuracy(paper, pivots).items()
    )
    tested = {name: predictions[name, ""]["test"] for name in ("logistic", "cnn")}
    by_kind = score_by_kind(corpus.test, held_out_kinds(paper, ["test"]), tested)
    accuracies = {
        "role_accuracy": by_role.reindex(columns=["role", "pivots", "accuracy", "low", "high"]),
        "kinds": by_kind.scores,
        "kind_tests": by_kind.comparisons,
        "accuracy": accuracy.accuracy_table(corpus, {**predictions, **untuned}, voters, health),
        "tests": accuracy.paired_tests(corpus, predictions, paper.seed),
        "seeds": controls.across_seeds(methods, fits, seeds),
        "shuffled": controls.shuffled_labels(fits),
        **controls.ablation(methods, fits),
        "leak": controls.label_leak(methods["released"], corpus),
        "rankings": rankings.compare_rankings(paper, logistic_weights),
        "ngrams": rankings.ngram_pivots(methods["paper"], corpus, ngram_sentences),
    }
    withheld = ". ".join(reasons_to_withhold(corpus, health)) if corpus.info.is_own else ""
    if withheld:
        for table in accuracies.values():
            table[table.filter(regex=_OF_ACCURACY).columns] = np.nan
    return accuracies | {
        "health": _health_table(paper, health).assign(withheld=withheld),
        "roles": pivots,
        "strong_pivots": strong_pivots(strong),
        "examples": sentence_examples(corpus, strong.lexicon, strong.seed),
    }


def _health_table(fit: PivotFit, health: Health) -> pd.DataFrame:
    corpus = fit.corpus
    give_aways = give_away_tokens(corpus, fit.counts.observed, fit.counts.sizes)
    row = {
        "train_size": len(corpus.final_train()),
        "dev_size": len(corpus.dev),
        "test_size": len(corpus.test),
        "test_length": corpus.test.sentences.lengths.mean(),
        "dev_from_train": corpus.info.dev_from_train,
        "classes": ", ".join(corpus.classes),
        "chance": 1 / len(corpus.classes),
        "largest_class_share": np.bincount(corpus.train.labels).max() / len(corpus.train),
        **{f"{split}_duplicates": count for split, count in health.duplicates.items()},
        **health.overlap,
        "conflicting": health.conflicting,
        "give_away_tokens": " ".join(token["word"] for token in give_aways),
        "label_token_stripped": ", ".join(corpus.info.label_token),
    }
    return pd.DataFrame([row])


def sentence_examples(corpus: Corpus, lexicon: Lexicon, seed: int) -> pd.DataFrame:
    """For each class and each `case` of the lexicon's vote, drawn test sentences, legible first."""
    test = corpus.test
    if corpus.info.offensive or not len(test):
        return pd.DataFrame(columns=["class", "case", "text", "marks"])
    drawn = test.take(np.lexsort((test.labels, mixed(test.keys, seed)))[:SAMPLED_ROWS])
    votes = count_votes(drawn.sentences, lexicon.matrix(corpus.words))
    columns = {
        "class": np.array(corpus.classes)[drawn.labels],
        "case": np.array(_CASES)[kinds_of(votes, drawn.labels)[0]],
        "text": corpus.decode(drawn.sentences),
    }
    table = pd.DataFrame(columns).drop_duplicates("text")
    is_legible = table["text"].str.split().str.len().between(*LEGIBLE_LENGTH)
    table = pd.concat([table[is_legible], table[~is_legible]])
    table = table.groupby(["class", "case"]).head(EXAMPLES_PER_CASE)
    table = table.sort_values("class", kind="stable", ignore_index=True)
    return table.assign(marks=pivot_marks(table["text"], lexicon))


def strong_pivots(fit: PivotFit, per_class: int = 10) -> pd.DataFrame:
    """Each class's pivots with the highest lower bound on their precision."""
    table = fit.lexicon.table.groupby("class", sort=False).head(per_class)
    return table.iloc[:0] if fit.corpus.info.offensive else table
