"""From a blinded sheet to a new fit. The raters here are simulated."""

from urllib.parse import unquote

import pandas as pd
import pytest

from pivot_analysis.evaluation.human.answers import rater_agreement
from pivot_analysis.evaluation.human.preferences import blinded_sheet, read_key


@pytest.fixture
def sampled(pivots, generated, tmp_path):
    systems = [f"good={generated.human}", f"poor={generated.ca}"]
    arguments = ["preferences", "sample", "--train", generated.train, *systems, "--pairs", 120]
    assert pivots(*arguments, "--out", tmp_path).status == 0
    assert "exists" in pivots(*arguments, "--out", tmp_path).err
    return read_key(tmp_path / "key.json"), pd.read_csv(tmp_path / "sheet.csv")


def test_the_sheet_is_blind_and_shuffled(sampled, tmp_path):
    key, sheet = sampled
    assert len(sheet) == sheet["source"].nunique() == 120 and (sheet["a"] != sheet["b"]).all()
    assert 40 < (key["system_a"] == "good").sum() < 80
    assert list(sheet) == ["id", "source", "target", "a", "b", "choice"]
    assert "system" not in (tmp_path / "rate.html").read_text().replace("system-ui", "").replace(
        "apple-system", ""
    )


def test_keys_answer_the_page(sampled, tmp_path, open_page):
    tab = open_page(tmp_path / "rate.html")
    tab.click("#rater")
    tab.press(*"ann", "Enter", "a", "b", "b", "Backspace", "t")
    saved = unquote(tab.get("save.href").partition(",")[2])
    answers = [
        f"{name},{choice},ann"
        for name, choice in zip(sampled[0]["id"], ["a", "b", "tie"], strict=False)
    ]
    rows = [row.rpartition(",")[0] for row in saved.split()]
    assert rows == ["id,choice,rater", *answers] and "pair 4 of 120" in tab.texts("#count")[0]


def test_answers_are_read_back_and_refit(pivots, generated, sampled, tmp_path):
    key, sheet = sampled
    right = (key["system_a"] == "good").map({True: "a", False: "b"})
    sheet.assign(choice=right).to_csv(tmp_path / "ann.csv", index=False)
    sloppy = sheet.assign(choice=[" Tie"] * 12 + [""] * 20 + list(right[32:].str.upper()))
    sloppy.rename(columns=str.title).to_excel(tmp_path / "ben.xlsx", index=False)
    common = ["--train", generated.train, "--scorers", "local", "--json"]
    files = [tmp_path / "ann.csv", tmp_path / "ben.xlsx", "--key", tmp_path / "key.json"]
    found = pivots("preferences", "fit", *files, *common, "--out", tmp_path / "fit").json
    assert (found["raters"], found["shared_pairs"]) == (2, 100)
    assert found["agreement"]["value"] == pytest.approx(0.88)
    assert found["wins"]["good"] > 0.9 and found["held_out"]["f"]["value"] > 0.8

    using = ["evaluate", generated.cg, *common, "--fit", tmp_path / "fit/fit.json"]
    assert not any("new corpus" in warning for warning in pivots(*using).json["warnings"])
    assert "similarity recipe" in pivots(*using, "--mask", "corpus").err
    pooling = ["--pool", tmp_path / "fit/preferences.json", "--out", tmp_path / "both"]
    assert pivots("preferences", "fit", *files, *common, *pooling).status == 0
    assert '"preferences": 416' in (tmp_path / "both/fit.json").read_text()

    afresh = ["preferences", "rescore", tmp_path / "fit/preferences.json", *common[:2], "--json"]
    assert pivots(*afresh, "--out", tmp_path / "again").json["t"] == pytest.approx(found["t"])
    assert pivots(*afresh, "--mask", "corpus", "--out", tmp_path / "masked").status == 0
    masked = [*using[:-1], tmp_path / "masked/fit.json", "--mask", "corpus"]
    assert pivots(*masked).status == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"choice": "maybe"}, "line 2: the choice 'maybe'"),
        ({"choice": "a", "id": "p0"}, "not in the key"),
        ({}, "no answers"),
    ],
)
def test_bad_answers_are_located(pivots, sampled, tmp_path, change, message):
    sampled[1].assign(**change).to_csv(tmp_path / "bad.csv", index=False)
    done = pivots("preferences", "agreement", tmp_path / "bad.csv", "--key", tmp_path / "key.json")
    assert done.status == 2 and message in done.err


def test_krippendorffs_alpha():
    # Ten pairs, four disagreements, 14 a and 6 b: 1 - 19 * 4 / (14 * 6).
    answers = pd.DataFrame(
        {
            "rater": list("x" * 10 + "y" * 10),
            "id": [*range(10)] * 2,
            "choice": list("abaaaaaaba" + "bbbaabaaaa"),
        }
    )
    key = pd.DataFrame({"id": range(10), "source": list("abcdefghij")})
    assert rater_agreement(answers, key)["alpha"]["value"] == pytest.approx(1 - 76 / 84)


def test_showing_a_source_again_narrows_no_interval():
    def widths(times):
        key = pd.DataFrame({"source": [f"s{n}" for n in range(60)] * times}).reset_index(names="id")
        one = key.assign(rater="x", choice=list("aab") * 20 * times)
        other = key.assign(rater="y", choice=list("abbab") * 12 * times)
        found = rater_agreement(pd.concat([one, other], ignore_index=True), key)
        return [found[name]["high"] - found[name]["low"] for name in ("agreement", "alpha")]

    assert widths(5) == pytest.approx(widths(1), rel=0.05)


def test_a_missing_final_stop_does_not_show():
    texts = ["so good", "So good.", "so good ,", "so good !", 'it is "good."']
    key = pd.DataFrame({"id": "p", "target": "x", "source": "bad", "a": texts, "b": "bad ."})
    sheet = blinded_sheet(key)
    assert sheet["a"].tolist()[:4] == ["So good.", "So good.", "So good.", "So good!"]
    assert sheet["a"][4].count(".") == 1 and {*sheet["source"], *sheet["b"]} == {"Bad."}
