"""`pivots analyze` and its Python API."""

import csv
import json
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from pivot_analysis import InputError, Lexicon, PivotClassifier, analyze_corpus
from pivot_analysis.demo.generate import planted_pivots

NASTY = ["<script>alert(1)</script>", "=cmd()", "\x1b[31m", "[bold]", "$x^$"]


@pytest.fixture(scope="module")
def frame(generated):
    return pd.DataFrame(
        {"text": line, "label": path.suffix[1:]}
        for path in sorted(generated.train.glob("train.*"))
        for line in path.read_text().splitlines()
    )


def test_json_has_the_promised_keys(pivots, generated):
    found = pivots("analyze", generated.train, "--json").json
    assert found["rows"] == 2800
    assert found["accuracy"]["test"] > 0.85 > 0.65 > found["accuracy"]["shuffled_labels"]
    assert sum(found["accuracy"][key] for key in ("right", "tied", "wrong")) == pytest.approx(1)
    assert "tuned:dev" in found["signature"]
    for name, planted in planted_pivots("demo_strong").items():
        assert {pivot["word"] for pivot in found["pivots"][name][:5]} <= planted
        assert {"word", "precision", "count"} <= set(found["pivots"][name][0])


def test_a_word_seen_twice_does_not_lead():
    texts = ["good x"] * 95 + ["rare x"] * 2 + ["bad x"] * 92 + ["good y"] * 5
    texts = [f"{text} n{i}" for i, text in enumerate(texts)]
    found = analyze_corpus(texts, ["pos"] * 97 + ["neg"] * 97, p0=0.7, f0=1)
    assert found.top(1)["word"].tolist() == ["bad", "good"]


def test_three_unequal_classes_and_phrases():
    kinds = {"a": ("not good", 300), "b": ("good not", 60), "c": ("other words", 60)}
    rows = [(f"{text} n{i}", name) for name, (text, size) in kinds.items() for i in range(size)]
    texts, labels = zip(*rows, strict=True)
    assert analyze_corpus(texts, labels).accuracy["accuracy"]["test"] < 0.85
    assert analyze_corpus(texts, labels, ngrams=2).accuracy["accuracy"]["test"] == 1


def test_another_list_never_passes_for_the_authors_stop_words(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = analyze_corpus(frame, protocol="released")
    assert "stop:english" in found.signature
    assert any("stop words are unavailable" in warning for warning in found.warnings)
    with pytest.raises(InputError, match="authors' stop words are not in the cache"):
        analyze_corpus(frame, stop_words="authors")


def test_a_leaked_label_is_reported(frame):
    found = analyze_corpus(frame.assign(text="tag_" + frame["label"] + " " + frame["text"]))
    assert any("tag_" in warning for warning in found.warnings)


@pytest.fixture
def intents():
    """77 classes of 40 rows, each with a keyword in four of its five rows."""
    rows = [(i % 77, i // 77) for i in range(77 * 40)]
    texts = [f"about w{n} and v{(n + c) % 9} {f'key{c}' if n % 5 else 'it'}" for c, n in rows]
    return pd.DataFrame({"text": texts, "label": [f"intent_{c}" for c, _ in rows]})


def test_among_many_classes_a_keyword_is_no_leak_and_a_tag_is(intents):
    assert not any("leak:" in warning for warning in analyze_corpus(intents).warnings)
    tagged = intents.assign(text=intents["label"] + " " + intents["text"])
    assert any(
        "leak: 'intent_" in w for w in analyze_corpus(tagged, tokenizer="whitespace").warnings
    )


def test_search_puts_the_exact_word_first_and_admits_a_cut_list(browser_dom, intents, tmp_path):
    analyze_corpus(intents).save(tmp_path)
    page = (tmp_path / "report.html").read_text().replace('data-rest=""', 'data-rest="pivots.csv"')

    def search(query):
        script = f'q = document.querySelector("input"); q.value = "{query}";'
        script += 'q.dispatchEvent(new Event("input"));'
        (tmp_path / "typed.html").write_text(page.replace("</body>", f"<script>{script}</script>"))
        return browser_dom(tmp_path / "typed.html").partition("</main>")[0]

    found = search("key7")
    assert "<tbody><tr><td>key7</td>" in found and "may be among the weaker" not in found
    assert "may be among the weaker pivots, which are only in pivots.csv" in search("absent")


@pytest.mark.parametrize("column", ["word", "class"])
def test_a_lexicon_with_a_gap_is_refused(frame, tmp_path, column):
    analyze_corpus(frame).save(tmp_path)
    path = tmp_path / "lexicon.json"
    saved = json.loads(path.read_text())
    saved["pivots"][column][0] = None
    path.write_text(json.dumps(saved))
    with pytest.raises(InputError, match=r"lexicon\.json is damaged"):
        Lexicon.load(path)


@pytest.fixture
def nasty(pivots, frame, tmp_path):
    """A corpus full of markup and formulas, and its analysis into `tmp_path / "out"`."""
    first = frame["label"] == frame["label"][0]
    marked = frame.assign(id=[f"00{i}" for i in frame.index])
    marked.loc[first & (frame.index % 2 == 0), "text"] = " ".join([*NASTY, ""]) + marked["id"]
    marked.loc[1, "text"] = "=HYPERLINK(1)"
    marked.to_csv(tmp_path / "data.csv", index=False)
    done = pivots(
        "analyze", tmp_path / "data.csv", "--tokenizer", "whitespace", "--out", tmp_path / "out"
    )
    return marked, done


def test_out_keeps_ids_and_text_stays_text(nasty, tmp_path):
    marked, done = nasty
    assert done.status == 0 and "\x1b" not in done.out + done.err and "[bold]" in done.out
    exact = pd.read_parquet(tmp_path / "out/examples.parquet")
    assert exact[["id", "text"]].to_numpy().tolist() == marked[["id", "text"]].to_numpy().tolist()
    assert set(NASTY) <= set(Lexicon.load(tmp_path / "out/lexicon.json").words())
    for path in (tmp_path / "out").glob("*.csv"):
        assert not any(c.startswith("=") for row in csv.reader(path.open()) for c in row), path


def test_text_stays_text_in_a_browser(browser_dom, nasty, tmp_path):
    dom = browser_dom(tmp_path / "out/report.html")
    assert "<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>" in dom and " shown</span>" in dom
    assert "<script>alert" not in dom


def test_bad_input_exits_with_2_and_leaves_earlier_results(pivots, generated, tmp_path):
    assert pivots("analyze", generated.train, "--out", tmp_path / "out").status == 0
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    (tmp_path / "empty.csv").touch()
    for arguments in (
        [tmp_path / "empty.csv"],
        [tmp_path / "absent"],
        [generated.train, "--p0", 7],
    ):
        done = pivots("analyze", *arguments, "--out", tmp_path / "out", "--json")
        assert (done.status, done.out) == (2, "") and done.err.startswith("pivots: error: ")
    assert before == {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}


def test_standard_input_and_no_heavy_imports(frame, generated, tmp_path):
    program = (
        "import sys; from pivot_analysis.cli.main import main\n"
        "assert main(['analyze', '-', '--out', sys.argv[1]]) == 0\n"
        "assert main(['audit', '--train', sys.argv[2], sys.argv[3], '--out', sys.argv[1]]) == 0\n"
        "assert not {'torch', 'snakemake'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path, generated.train, generated.cg]
    done = subprocess.run(command, input=frame.to_csv(index=False), text=True, capture_output=True)
    assert done.returncode == 0 and "2,000 rows" in done.stdout, done.stderr


def test_the_classifier_follows_scikit_learn(frame):
    model = clone(PivotClassifier(p0=0.7, f0=5))
    assert cross_val_score(model, frame["text"], frame["label"], cv=3).min() > 0.85
    with pytest.raises(InputError, match="not fitted"):
        model.predict(["x"])
    numbered = PivotClassifier().fit(["good day", "bad day"] * 20, [7, 3] * 20)
    assert numbered.predict(["Good!", "bad"]).tolist() == [7, 3]


def test_davidsons_raw_tweets_need_only_the_two_column_flags(pivots, real_file):
    path = real_file("davidson:data/labeled_data.csv")
    found = pivots(
        "analyze", path, "--text-column", "tweet", "--label-column", "class", "--json"
    ).json
    assert (found["rows"], found["classes"]) == (24783, ["0", "1", "2"])
    assert found["accuracy"]["test"] > 0.6
