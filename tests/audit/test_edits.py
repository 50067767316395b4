"""The audit's measures against a plain transcription, and the pivot-swap baseline."""

import Levenshtein
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs, measure_edits, substitutions
from pivot_analysis.audit.summary import totals
from pivot_analysis.audit.swap import PivotSwap, disjoint_halves, random_swap
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.pivots.fit import fit_pivots
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import CHOICES, get_protocol

SENTENCE = st.lists(st.sampled_from("abcdef"), max_size=7)


def encoded(pairs):
    encoder = Encoder("whitespace")
    source, output = (encoder.encode([" ".join(p[side]) for p in pairs]) for side in (0, 1))
    return Pairs(source, output, np.zeros(len(pairs), int), encoder.words)


@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1), st.sampled_from(CHOICES["mask"]))
def test_edits_follow_their_definitions(pairs, mask):
    pivots, ids = set("abc"), encoded(pairs)
    is_pivot = np.array([word in pivots for word in ids.words.to_pylist()], bool)
    expected = []
    for source, output in pairs:
        modified = set(source) ^ set(output)
        hidden = {"modified": modified, "pivots": pivots, "modified_pivots": modified & pivots}[
            mask
        ]
        masked = (["_" if word in hidden else word for word in side] for side in (source, output))
        expected.append(
            [len(modified) / 2, len(modified & pivots) / 2, Levenshtein.distance(*masked)]
        )
    assert measure_edits(ids, is_pivot, mask, "words").to_numpy().tolist() == expected


def test_the_commonest_substitution():
    pairs = [(["a", "bad", "b"], ["a", "very", "good", "b"])] * 2 + [(["bad"], ["good"])] * 3
    assert substitutions(encoded(pairs)).iloc[0].tolist()[:2] == ["bad", "good"]


@pytest.fixture(scope="module")
def corpus():
    frames = ["the soup was {0} x{2}", "{1} staff x{2}"]
    words = {"neg": ("cold", "rude"), "pos": ("hot", "kind")}
    rows = [(f.format(*w, i), c) for c, w in words.items() for f in frames for i in range(30)]
    return Corpus.from_texts({"train": tuple(zip(*rows, strict=True))})


def test_controls_keep_the_target_and_the_length(corpus):
    auditor = Auditor.fit(corpus, Method(p0=0.7, f0=1))
    frame = pd.DataFrame(
        {"source": ["rude staff here", "the soup was cold today"], "target": "pos"}
    )
    pairs = auditor.encode(frame.assign(output=["kind staff here", "the soup was cold today"]))
    random = corpus.decode(auditor.by_chance(pairs).output)
    assert [text.rsplit(" ", 1)[0] for text in random] == ["kind staff", "the soup was hot"]
    found = totals(auditor.measure(pairs))
    assert (found["copy_rate"], found["pivot_share"], found["copies_in_distance_0"]) == (
        0.5,
        1,
        0.5,
    )


def test_paper_holds_the_sources_out_and_released_does_not(corpus):
    sources = [f"rude staff x{i}" for i in range(30)]
    for name, known in (("paper", False), ("released", True)):
        auditor = Auditor.fit(corpus, Method(get_protocol(name), 0.9, 5), sources)
        assert ("rude" in auditor.lexicon.words()) == known


def test_a_pivot_is_swapped_for_the_one_in_like_contexts(corpus):
    swap = PivotSwap.fit(fit_pivots(corpus, get_protocol(), p0=0.7, f0=5))
    source = corpus.encode(["rude staff and cold soup", "kind staff"])
    swapped = swap.rewrite(source, np.array([1, 0]))
    assert swapped.ids[[0, 3, 5]].tolist() == corpus.encode(["kind hot rude"]).ids.tolist()
    control = random_swap(source, swapped, np.array([999]))
    assert np.bincount(source.rows, control.ids == 999).tolist() == [2, 1]


def test_the_swap_and_its_judge_share_no_sentence(corpus):
    one, other = (set(c.decode(c.train.sentences)) for c in disjoint_halves(corpus))
    assert len(one) == len(other) == 60 and not one & other
