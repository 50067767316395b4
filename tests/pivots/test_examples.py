"""The prediction for each of a user's rows."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import analyze_corpus


@pytest.fixture(scope="module")
def noise():
    """Random labels on rare words: only a lexicon that has seen a row can predict it."""
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{i}" for i in rng.integers(1500, size=6)) for _ in range(2000)]
    splits = rng.choice(["train", "dev", "test"], 2000, p=[0.7, 0.15, 0.15])
    return pd.DataFrame({"text": texts, "label": rng.choice(["a", "b"], 2000), "split": splits})


@pytest.mark.parametrize("splits", [["train", "dev", "test"], ["train", "test"]])
def test_no_row_is_predicted_by_pivots_that_were_mined_from_it(noise, splits):
    examples = analyze_corpus(noise[noise["split"].isin(splits)], p0=0.6, f0=1).examples().dropna()
    right = (examples["predicted"] == examples["label"]).groupby(examples["split"]).mean()
    assert right.to_dict() == pytest.approx(dict.fromkeys(["train", "dev", "test"], 0.5), abs=0.12)


def test_the_test_rows_agree_with_the_reported_accuracy(noise):
    analysis = analyze_corpus(noise, p0=0.6, f0=1)
    test = analysis.examples().query("split == 'test'")
    right = (test["predicted"] == test["label"]).fillna(False).groupby(test["label"]).mean()
    assert right.mean() == pytest.approx(analysis.accuracy["right"]["test"])


def test_other_columns_are_kept(noise):
    examples = analyze_corpus(noise.assign(shop=noise.index % 7, kind="mine")).examples()
    assert examples["shop"].tolist() == [str(i % 7) for i in range(2000)]
    assert set(examples["input_kind"]) == {"mine"} and "mine" not in set(examples["kind"])
