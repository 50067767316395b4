"""The target `agreement`, from download to page, on a synthetic corpus and synthetic ratings."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
import yaml

WORDS = {"bad": ["awful", "bland", "stale"], "good": ["lovely", "tasty", "fresh"]}
THINGS = [f"dish{letter}{other}" for letter in "abcdef" for other in "abcdef"]


def files(random):
    """Raters see the style of the last word, and how many of the source's things are kept."""

    def sentence(things, mood):
        return f"the {' and the '.join(things)} were {random.choice(WORDS[mood])} ."

    found = {}
    for split, size in {"train": 300, "dev": 40, "test": 40}.items():
        for position, mood in enumerate(WORDS):
            lines = [sentence(random.choice(THINGS, 3), mood) for _ in range(size)]
            found[f"{split}.{position}"] = "\n".join(lines)
    for task in ("one", "two"):
        rows = []
        for _ in range(30):
            things = list(random.choice(THINGS, 3, replace=False))
            source = sentence(things, "bad")
            for system, (kept, mood) in enumerate([(3, "good"), (1, "good"), (2, "bad")]):
                output = sentence([*things[:kept], *random.choice(THINGS, 3 - kept)], mood)
                rows.append((source, output, f"s{system}", int(mood == "good"), kept))
        columns = ["source", "output", "system", "style", "content"]
        found[f"{task}.csv"] = pd.DataFrame(rows, columns=columns).to_csv(index=False)
    return found


@pytest.fixture(scope="module")
def ratings(installed, tmp_path_factory):
    home, checksums = tmp_path_factory.mktemp("agreement"), []
    (mirrored := home / "mirror/owner/toy/abc").mkdir(parents=True)
    (home / "registry/datasets").mkdir(parents=True)
    for name, text in files(np.random.default_rng(0)).items():
        (mirrored / name).write_text(text)
        checksums.append(f"toy:{name}\tsha256:{hashlib.sha256(text.encode()).hexdigest()}")
    (home / "registry/checksums.tsv").write_text("\n".join(checksums))
    edition = {split: f"toy:{split}.{{0,1}}" for split in ("train", "dev", "test")}
    shared = {"corpus": "toy", "target": "good", "headline": True, "cheats": ["s0"]}
    shared |= {name: name for name in ("source", "output", "system")}
    shared["ratings"] = {"style": "style", "content": "content"}
    declared = {
        "registry/sources": {"repositories": {"toy": {"repo": "owner/toy", "commit": "abc"}}},
        "registry/datasets/toy": {
            "classes": list(WORDS),
            "editions": {"made": {"kind": "synthetic", **edition}},
        },
        "registry/ratings": {
            t: shared | {"task": t, "table": f"toy:{t}.csv"} for t in ("one", "two")
        },
        "config": {
            "registry": "registry",
            "mirror": "mirror",
            "include": ["toy"],
            "datasets": {"toy": {"evaluation": {"ratings": True}}},
            "evaluation": {"scorers": "local", "ratings": False},
        },
    }
    for name, content in declared.items():
        (home / f"{name}.yaml").write_text(yaml.safe_dump(content))
    done = installed.pivots("run", "agreement", "--cores", 2, cwd=home)
    assert done.status == 0 and "ratings/agreement.html" in done.output, done.output
    return home / "results/ratings"


def test_each_measure_follows_the_aspect_that_was_planted(ratings):
    table = pd.read_csv(ratings / "agreement/correlations.csv")
    rho = table.set_index(["rated_set", "aspect", "measure"])["spearman"]
    for name in ("one", "two"):
        assert rho[name, "content", "local content"] > 0.5
        assert rho[name, "style", "local style"] > 0.7
        assert rho[name, "overall", "local f"] > 0.5


def test_a_copy_loses_and_the_fit_and_the_page_are_written(ratings, markup_shown):
    cheats = pd.read_csv(ratings / "agreement/cheats.csv").query("system == 'Copy (control)'")
    assert len(cheats) == 2 and cheats["loses"].all()
    assert "one, two" in json.loads((ratings / "agreement/fits/local.json").read_text())["credit"]
    assert markup_shown(ratings / "agreement.html") == []


def test_the_page_opens_with_its_answer_and_works_on_a_phone(ratings, open_page):
    tab = open_page(ratings / "agreement.html", phone=True)
    assert tab.in_first_screen(".answer") and "On overall quality" in tab.texts(".answer")[0]
    assert tab.phone_faults() == []
