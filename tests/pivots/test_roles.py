"""Style and content pivots: each signal finds what was planted, and is silent elsewhere."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pivot_analysis import InputError, analyze_corpus
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.scorers.retention import find_names
from pivot_analysis.evaluation.word_meanings import meaning_table
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.pivots.roles import pivot_roles


def filler(rng, size=6):
    return " ".join(f"w{n}" for n in rng.integers(200, size=size))


def books(seed):
    """Two authors of ten books. Every book has its author's two habits, and its own topic."""
    rng = np.random.default_rng(seed)
    rows = [
        (
            f"{filler(rng)} habit{author}{rng.integers(2)} topic{author}{book}",
            author,
            f"{author}{book}",
        )
        for author in "ab"
        for book in range(10)
        for _ in range(40)
    ]
    return pd.DataFrame(rows, columns=["text", "label", "book"])


def roles(analysis, prefix=""):
    pivots = analysis.pivots
    return pivots[pivots["word"].str.startswith(prefix)].set_index("word")["role"].to_dict()


@pytest.mark.parametrize("seed", range(3))
def test_documents_tell_habits_from_topics_in_any_order(seed):
    data = books(seed)
    found = analyze_corpus(data, document_column="book", p0=0.9, f0=10)
    assert list(roles(found, "habit").values()) == ["style"] * 4
    assert list(roles(found, "topic").values()) == ["content"] * 20
    assert found.accuracy["accuracy"][["style_pivots", "content_pivots"]].tolist() == [1, 1]
    assert found.to_dict()["accuracy"]["unknown_pivots"] is None
    shuffled = data.sample(frac=1, random_state=seed)
    again = analyze_corpus(shuffled, document_column="book", p0=0.9, f0=10)
    pd.testing.assert_frame_equal(again.pivots, found.pivots)


def test_files_are_documents_and_a_saved_corpus_keeps_them(tmp_path):
    for book, rows in books(0).groupby("book"):
        rows[["text", "label"]].to_csv(tmp_path / f"{book}.csv", index=False)
    found = analyze_corpus(tmp_path, p0=0.9, f0=10)
    assert set(roles(found, "topic").values()) == {"content"}
    found.loaded.corpus.save(tmp_path / "corpus")
    table, _ = pivot_roles(Corpus.load(tmp_path / "corpus"), found.fit.listed_words())
    pd.testing.assert_frame_equal(table, found.pivots)


@pytest.mark.parametrize("column", [None, "label", "row", "random"])
def test_documents_that_say_nothing_leave_roles_unknown(column):
    data = books(0).assign(row=range(800), random=np.random.default_rng(0).integers(20, size=800))
    found = analyze_corpus(data, document_column=column, p0=0.9, f0=10)
    assert set(found.pivots["role"]) == {"unknown"}
    assert {each["style_probability"] for each in found.to_dict()["pivots"]["a"]} == {None}
    assert any("--document-column" in warning for warning in found.warnings)


def reviews(good, bad):
    rng = np.random.default_rng(0)
    rows = [
        (f"The {filler(rng)} was {rng.choice(words.split())} here.", label)
        for label, words in (("good", good), ("bad", bad))
        for _ in range(300)
    ]
    return analyze_corpus(pd.DataFrame(rows, columns=["text", "label"]), p0=0.9, f0=10)


def test_meaning_tells_praise_from_its_subject():
    found = reviews("superb lovely pasta", "dreadful awful airport")
    assert set(found.top(role="style")["word"]) == {"superb", "lovely", "dreadful", "awful"}
    assert set(found.top(role="content")["word"]) == {"pasta", "airport"}
    with pytest.raises(InputError, match="role"):
        found.top(role="topic")


def test_meaning_is_silent_on_register_and_capitals_find_names():
    found = reviews("moreover thus Paris", "anyway gonna Texas")
    unknown = dict.fromkeys(["moreover", "thus", "anyway", "gonna"], "unknown")
    assert roles(found).items() >= (unknown | {"paris": "content", "texas": "content"}).items()


def test_only_capitals_inside_prose_count():
    encoder = Encoder()
    texts = [
        "Great food in Rome. Nice staff",
        "We love Rome!",
        "The Best Soup Ever",
        "Sadly it is all so AWFUL",
    ]
    encoder.encode([*texts, *texts, "we all love rome"])
    assert encoder.capitals() == {"rome": 1}


def test_peoples_rewrites_decide_and_unrelated_columns_do_not():
    rng = np.random.default_rng(0)
    stems = [filler(rng) for _ in range(400)]
    rude = [f"{stem} awful airport" for stem in stems]
    mild = [f"{stem} lovely {'awful' if i % 4 else ''}" for i, stem in enumerate(stems)]
    options = {"class_columns": ["rude", "mild"], "p0": 0.55, "f0": 100}
    found = analyze_corpus({"rude": rude, "mild": mild}, **options)
    assert roles(found) == {"airport": "style", "awful": "content", "lovely": "style"}
    unrelated = analyze_corpus({"rude": rude, "mild": mild[::-1]}, **options)
    assert roles(unrelated) == {"airport": "content", "awful": "style", "lovely": "style"}


def test_lists_lead_with_significant_words_also_if_tuning_leaves_them_out():
    rng = np.random.default_rng(0)
    rows = [
        (f"{filler(rng)} {label}{i % 100} {'moreover' * (rng.random() < share)}", label)
        for label, share in (("a", 0.6), ("b", 0.2))
        for i in range(1000)
    ]
    texts, labels = zip(*rows, strict=True)
    tuned = analyze_corpus(texts, labels)
    first = tuned.top(1).iloc[0]
    assert (first["word"], first["significant"], first["in_lexicon"]) == ("moreover", True, False)
    assert tuned.to_dict()["pivot_count"] == len(tuned.fit.lexicon.table) == len(tuned.pivots) - 1
    assert "moreover" not in set(analyze_corpus(texts, labels, p0=0.9).pivots["word"])


def test_the_model_of_meanings_is_scored_on_tasks_that_it_has_not_seen():
    rng = np.random.default_rng(0)
    vectors = pd.DataFrame(rng.normal(size=(900, 6)), [f"w{i}" for i in range(900)])
    vectors = vectors.div(np.linalg.norm(vectors, axis=1), axis=0)
    is_style = vectors[0].abs() > 0.5
    labels = pd.DataFrame({"word": vectors.index, "is_style": is_style.to_numpy()})[:800]
    labels = labels.assign(task=np.repeat(list("abcn"), 200), style="s", uses=1)
    labels.loc[600:, "is_style"] = rng.random(200) < 0.3
    table, agreement = meaning_table(labels, vectors)
    auc = agreement.set_index("task")["auc"]
    assert auc[["a", "b", "c"]].min() > 0.9 and auc["n"] == pytest.approx(0.5, abs=0.1)
    assert roc_auc_score(is_style[800:], table["percent"][800:]) > 0.9


def test_shakespeares_style_words_are_those_that_people_removed(real_file):
    sides = {
        name: read_lines(real_file(f"harsh19:data/train.{name}.nltktok"))
        for name in ("original", "modern")
    }
    rows = pd.DataFrame(sides)
    is_old = rows.index < len(rows) // 2
    data = pd.DataFrame({"text": rows["original"].where(is_old, rows["modern"]), "label": is_old})
    found = analyze_corpus(
        data.assign(play=rows.index // 200), document_column="play", p0=0.75, f0=9
    )
    rewrites = rows["modern"].where(is_old, rows["original"])
    uses = pd.DataFrame(
        (word, str(old).lower(), word not in rewrite.split())
        for text, rewrite, old in zip(
            normalize(data["text"]), normalize(rewrites), is_old, strict=True
        )
        for word in set(text.split())
    )
    removed = uses.groupby([0, 1])[2].mean()
    pivots = found.pivots
    is_style = removed[list(zip(pivots["word"], pivots["class"].str.lower(), strict=True))] > 0.5
    auc = {
        key: roc_auc_score(is_style, pivots[key].fillna(0.5))
        for key in ("style_probability", "precision")
    }
    print(auc)
    assert auc["style_probability"] > 0.9 and auc["precision"] < 0.5


def two_classes(first, second):
    texts = [
        f"{frame} am Tisch {n}."
        for frames in (first, second)
        for frame in frames
        for n in range(30)
    ]
    return analyze_corpus(texts, ["a"] * 30 * len(first) + ["b"] * 30 * len(second), p0=0.9, f0=5)


def test_capitals_mark_no_names_in_a_language_that_capitalises_nouns():
    found = two_classes(["Das Essen war eine Frechheit"], ["Das Essen war eine Freude"])
    assert roles(found) == {"frechheit": "unknown", "freude": "unknown"}
    assert not find_names(["Das Essen war eine Frechheit, sagte der Gast zum Kellner."] * 3)


def test_meaning_is_silent_on_function_words_and_on_a_class_without_praise_or_blame():
    found = two_classes(["not awful soup", "not terrible soup"], ["thou hast", "thee hath"])
    expected = {"awful": "style", "soup": "content", "not": "unknown", "hath": "unknown"}
    assert expected.items() <= roles(found).items()
