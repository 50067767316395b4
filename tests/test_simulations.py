"""Error rates of the statistics, by seeded simulation. Run with -s to see the rates."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import stats
from pivot_analysis.audit.measures import EDITS
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.measures import SystemTerms, compare_systems
from pivot_analysis.pivots.method import Method
from pivot_analysis.study.correlation import correlate


def test_comparisons_with_five_outputs_for_each_source():
    """Neither system is better, but each has its own strengths among the sources."""
    rng, sources = np.random.default_rng(0), np.repeat(np.arange(100), 5)

    def audit():
        modified = 1 + rng.poisson(rng.gamma(2, 1, 100)[sources])
        edits = pd.DataFrame(
            {
                "source_length": 10,
                "output_length": 10,
                "copy": False,
                "modified": modified,
                "modified_pivots": rng.binomial(modified, rng.beta(1, 1, 100)[sources]),
                "distance": rng.poisson(rng.gamma(2, 1, 100)[sources]),
            }
        )
        return SystemTerms.of(edits, EDITS.values(), sources, 0 * sources)

    runs = [compare_systems({"a": audit(), "b": audit()}, 0) for _ in range(400)]
    tests = pd.concat(runs).query("metric in ['modified', 'pivot_share', 'masked_distance']")
    rate = (tests["p"] < 0.05).mean()
    print(f"false positives in {len(tests)} comparisons: {rate:.1%}")
    assert 0.03 <= rate <= 0.07


@pytest.mark.parametrize("balance", ["weight", "down"])
def test_significant_pivots_on_random_labels_with_repeated_rows(balance):
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        sentences = Sentences(rng.integers(150, size=1600, dtype=np.int32), np.arange(201) * 8)
        train = Split(sentences, rng.integers(2, size=200)).take(np.tile(np.arange(200), 5))
        corpus = Corpus([f"w{i}" for i in range(150)], "ab", train, Split.empty(), Split.empty())
        table = Method(p0=0.5, f0=1).with_settings(balance=balance).fit(corpus).lexicon.table
        assert len(table) > 100
        found.append(table["significant"].any())
    print(f"corpora with a significant pivot: {np.mean(found):.1%}")
    assert np.mean(found) <= 0.05


@pytest.mark.parametrize("sizes", [(198, 2), (1980, 20), (500, 500)])
def test_the_accuracy_interval_holds_the_truth(sizes):
    """2,000 rows at 99:1 leave a test split of 198 and 2."""
    rng, labels, held = np.random.default_rng(0), np.repeat([0, 1], sizes), []
    for recall in rng.uniform(0.02, 0.98, (1000, 2)):
        predictions = np.where(rng.random(len(labels)) < recall[labels], labels, 1 - labels)
        found = stats.balanced_accuracy(labels, predictions)
        held.append(found.low <= recall.mean() <= found.high)
    print(f"coverage with {sizes} rows: {np.mean(held):.1%}")
    assert np.mean(held) >= 0.93 and (sizes[1] < 500 or np.mean(held) < 0.975)


def test_the_intervals_of_15_pairs_hold_the_truth():
    """The masked distance is 0 in nine pairs of ten, as for a system that only swaps words."""
    rng, held = np.random.default_rng(0), []
    truth = {"modified": 3, "pivot_share": 0.6, "masked_distance": 0.1}
    for _ in range(300):
        modified = 1 + rng.poisson(2, 15)
        pivots = rng.binomial(modified, rng.beta(3, 2, 15))
        edits = {"modified": modified, "modified_pivots": pivots, "distance": rng.poisson(0.1, 15)}
        terms = SystemTerms.of(pd.DataFrame(edits), map(EDITS.get, truth), range(15), [0] * 15)
        held.append([e.low <= truth[key] <= e.high for key, e in terms.estimates(0).items()])
    print(f"coverage of {list(truth)}: {np.mean(held, axis=0)}")
    assert np.mean(held, axis=0).min() >= 0.92


@pytest.mark.parametrize("rho", [0, 0.9])
def test_the_interval_of_a_correlation_of_six_datasets_holds_the_truth(rho):
    rng, held = np.random.default_rng(0), []
    for x, noise in rng.normal(size=(400, 2, 6)):
        y = rho * x + np.sqrt(1 - rho**2) * noise
        found = correlate(pd.DataFrame({"dataset": range(6), "accuracy": x, "success": y}))
        held.append(found["low"] <= rho <= found["high"])
    print(f"coverage at {rho}: {np.mean(held):.1%}")
    assert 0.93 <= np.mean(held) <= 0.98
