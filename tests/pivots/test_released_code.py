"""The `released` protocol against the results of the authors' own code."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.summary import totals
from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.stop_words import fetch_stop_words
from pivot_analysis.pivots.fit import fit_pivots
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import get_protocol

EXPECTED = yaml.safe_load(Path(__file__).with_name("released_code.yaml").read_text())
RELEASED = get_protocol("released")
DISTANCES = [*(f"distance_{d}" for d in range(7)), "distance_over_6"]


@pytest.fixture(scope="module")
def real(mirror, tmp_path_factory):
    sources = Sources(cache=tmp_path_factory.mktemp("cache"), mirror=mirror, offline=True)
    data = {"stop_words": fetch_stop_words("authors", sources).words}
    for name, edition in (("caption", "full"), ("yelp", "reduced")):
        record = choose_edition(name, {"edition": edition}, sources)
        corpus = prepare(record, {}, sources)
        data[name] = corpus, collect_systems(record, {}, corpus.classes, sources)[0]
    return data


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda e: f"{e['dataset']}-{e['p0']}-{e['f0']}")
def test_every_value(real, expected):
    corpus, pairs = real[expected["dataset"]]
    options = {"p0": expected["p0"], "f0": expected["f0"], "stop_words": real["stop_words"]}
    auditor = Auditor.fit(corpus, Method(RELEASED, **options), pairs["source"])
    fit, labels = auditor.pivots, corpus.test.labels
    assert fit.pivots.sum(axis=0).tolist() == expected["pivots"]
    assert np.bincount(labels).tolist() == expected["test_total"]
    assert np.bincount(labels[fit.predict("test") == labels]).tolist() == expected["test_correct"]
    if "histogram" in expected:
        bars = fit.histogram()["recall"].tolist()
        assert bars == pytest.approx(np.ravel(expected["histogram"]), abs=5.01e-5)
    for system, audit in expected["audit"].items():
        edits = auditor.measure(auditor.encode(pairs[pairs["system"] == system]))
        ours = totals(edits)
        assert len(edits) == audit["pairs"]
        for name in ("sentence_length", "modified", "pivot_share", "masked_distance"):
            assert ours[name] == pytest.approx(audit[name], abs=5.01e-5), (system, name)
        assert [ours[d] for d in DISTANCES] == pytest.approx(audit["distance_shares"], abs=5.01e-5)


def test_the_published_caption_accuracy(real):
    fit = fit_pivots(real["caption"][0], RELEASED, p0=0.7, f0=1, stop_words=real["stop_words"])
    assert 100 * fit.accuracy("test").value == pytest.approx(69.20)


def test_tuned_accuracy_on_reduced_yelp(real):
    assert fit_pivots(real["yelp"][0], get_protocol("paper")).accuracy("test").value >= 0.885
