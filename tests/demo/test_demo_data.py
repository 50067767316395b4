"""The generated corpora behind `pivots demo`."""

import pytest

from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.demo.generate import planted_pivots, write_demo
from pivot_analysis.pivots.fit import fit_pivots
from pivot_analysis.pivots.protocol import get_protocol


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    datasets = write_demo(tmp_path_factory.mktemp("demo"))["datasets"]
    sources = Sources(offline=True)
    loaded = {}
    for name, settings in datasets.items():
        record = choose_edition(name, settings, sources)
        corpus = prepare(record, settings, sources)
        loaded[name] = corpus, *collect_systems(record, settings, corpus.classes, sources)
    return loaded


def test_it_is_seeded_and_a_second_call_touches_nothing(tmp_path):
    def state(seed):
        write_demo(tmp_path, seed)
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    first = state(0)
    assert state(0) == first
    assert all(body != first[path][0] for path, (body, _) in state(1).items())


def test_everything_is_labelled_synthetic(demo):
    assert {corpus.info.kind for corpus, _, _ in demo.values()} == {"synthetic"}
    _, pairs, systems = demo["demo_strong"]
    assert [system.role for system in systems.values()] == ["CG", "CA", None]
    assert all("generated" in name for name in systems)
    assert [system.kind for system in systems.values()] == ["synthetic", "synthetic", "human"]
    assert pairs.groupby("system").size().tolist() == [200] * 3


def test_the_planted_pivots_and_no_other_words_are_recovered(demo):
    for name in ("demo_strong", "demo_medium"):
        table = fit_pivots(demo[name][0], get_protocol("paper"), p0=0.7, f0=20).lexicon.table
        found = {label: set(rows["word"]) for label, rows in table.groupby("class")}
        assert found == planted_pivots(name)
    assert {"$", "_num_"} <= planted_pivots("demo_strong")["negative"]


def test_the_three_corpora_differ_in_strength(demo):
    fits = [fit_pivots(corpus, get_protocol("paper")) for corpus, _, _ in demo.values()]
    strong, medium, weak = (fit.accuracy("test").value for fit in fits)
    assert strong > medium + 0.05 > weak + 0.1 > 0.65
