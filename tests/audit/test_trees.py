"""The tree distance against worked examples and its definition, and the cutting of long pairs."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_analysis.audit.structure.sample import passages
from pivot_analysis.audit.structure.trees import Parse, Tree, WordSwap, measure_trees, tree_edits


def parse(text):
    """From `word/head/label/tag` for each token."""
    words, heads, labels, tags = zip(*(token.split("/") for token in text.split()), strict=True)
    return Parse(words, tuple(map(int, heads)), labels, tags, tags)


def flat(node, start=0):
    """A `Tree` from nested `(label, children)`."""
    labels, firsts = (), ()
    for child in node[1]:
        below = flat(child, start + len(labels))
        labels, firsts = labels + below.labels, firsts + below.first_leaves
    return Tree((*labels, node[0]), (*firsts, start))


@cache
def by_definition(a, b):
    """The recursion on forests: delete the last root, insert it, or match the two."""
    if not a and not b:
        return 0
    options = []
    if a:
        options.append(1 + by_definition(a[:-1] + a[-1][1], b))
    if b:
        options.append(1 + by_definition(a, b[:-1] + b[-1][1]))
    if a and b:
        below, rest = by_definition(a[-1][1], b[-1][1]), by_definition(a[:-1], b[:-1])
        options.append(below + rest + (a[-1][0] != b[-1][0]))
    return min(options)


def test_zhang_and_shashas_example():
    a, b, e = (("a", ()), ("b", ()), ("e", ()))
    one = ("f", (("d", (a, ("c", (b,)))), e))
    other = ("f", (("c", (("d", (a, b)),)), e))
    assert flat(one) == Tree(tuple("abcdef"), (0, 1, 1, 0, 4, 0))
    assert tree_edits(flat(one), flat(other)) == 2


LABELS = st.sampled_from("abc")
TREES = st.recursive(
    st.tuples(LABELS, st.just(())),
    lambda below: st.tuples(LABELS, st.lists(below, min_size=1, max_size=3).map(tuple)),
    max_leaves=7,
)


@given(TREES, TREES)
def test_it_follows_the_definition(a, b):
    assert tree_edits(flat(a), flat(b)) == by_definition((a,), (b,))


AWFUL = "the/1/det/D food/2/nsubj/N was/-1/ROOT/V awful/2/acomp/A ./2/punct/P"


@pytest.mark.parametrize(
    ("output", "tree", "parts_of_speech"),
    [
        ("a/1/det/D room/2/nsubj/N is/-1/ROOT/V nice/2/acomp/A", 0, 0),
        ("the/1/det/D food/2/nsubj/N was/-1/ROOT/V not/2/neg/R awful/2/acomp/A", 1 / 5, 1 / 5),
        # Delete det, and relabel acomp.
        ("we/1/nsubj/N loved/-1/ROOT/V it/1/dobj/N", 2 / 4, 2 / 4),
        # A second sentence is two more nodes. Its word hangs from punctuation.
        (f"{AWFUL} go/-1/ROOT/V -/5/punct/P away/6/advmod/R", 2 / 6, 2 / 6),
        ("!/-1/ROOT/P", 1, 1),
    ],
)
def test_worked_sentences(output, tree, parts_of_speech):
    (row,) = measure_trees([[(parse(AWFUL), parse(output))]]).to_dict("records")
    assert (row["tree_distance"], row["pos_distance"]) == pytest.approx((tree, parts_of_speech))


def test_the_noise_anchor_swaps_one_pivot_for_a_word_of_its_role():
    sources = [parse(AWFUL), parse("a/1/det/D room/2/nsubj/N is/-1/ROOT/V nice/2/acomp/A")]
    _, swapped = WordSwap(sources, {"awful"}).passage(sources[0])
    assert " ".join(swapped) == "the food was nice ."
    before, after = WordSwap(sources, set()).passage(sources[0])
    assert sum(a != b for a, b in zip(before, after, strict=True)) == 1


TEXTS = st.lists(st.sampled_from(["a", "b", "c", "."]), max_size=200)


@given(TEXTS, TEXTS, st.integers(1, 3))
def test_passages_are_short_and_lose_nothing(source, output, times):
    source *= times
    parts = passages(source, output)
    assert max(len(side) for part in parts for side in part) <= 50
    whole = [[w for side in sides for w in side] for sides in zip(*parts, strict=True)]
    assert whole == [source, output]


def test_a_document_is_cut_at_the_same_sentences_on_both_sides():
    sentences = [f"sentence number {i} has seven words ." for i in range(30)]
    source = " ".join(sentences).split()
    parts = passages(source, ["a", "new", "opening", ",", *source])
    assert len(parts) > 4 and all(a == b and a[-1] == "." for a, b in parts[1:])
