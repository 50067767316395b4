"""Each result's answer on planted, synthetic data, and the views that open with it."""

import itertools
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from pivot_analysis import analyze_corpus, audit_systems, evaluate_systems
from pivot_analysis.audit.answer import audit_answer
from pivot_analysis.cli.terminal import Screen
from pivot_analysis.evaluation.answer import evaluation_answer
from pivot_analysis.evaluation.leaderboard import standings
from pivot_analysis.evaluation.result import COPY, DatasetEvaluation
from pivot_analysis.inputs.notes import Reading

PAGES = {"analyze": "report.html", "audit": "audit.html", "evaluate": "evaluation.html"}
SOURCES = [f"the dish number {'x' * (n + 1)} was really awful today" for n in range(60)]


def planted(levels, seed=0, copy=0.0, output=lambda text: text.replace("awful", "great"), **more):
    """The answer for systems that score their `levels` plus noise. Equal levels share it."""
    frames = []
    for name, level in (levels | {COPY: copy}).items():
        noise = np.random.default_rng([seed, round(1000 * level)]).normal(0, 0.05, len(SOURCES))
        own = {key: values.get(name, 0.5) + noise for key, values in more.items()}
        pairs = {"system": name, "source": SOURCES, "output": [*map(output, SOURCES)]}
        scores = {"score": level + noise, "j": level, "sim": 0.5} | own
        frames.append(pd.DataFrame(pairs | scores).assign(target="good", control=name == COPY))
    scored = pd.concat(frames, ignore_index=True)
    found = standings(scored, [], 0)
    return evaluation_answer(found.systems, found.comparisons, scored, "score")


@settings(max_examples=10)
@given(seed=st.integers(0, 999), order=st.permutations(["win", "b", "c"]))
@example(seed=0, order=["c", "b", "win"])
def test_a_planted_winner_is_named_with_its_cost_in_any_order(seed, order):
    levels = {"win": 0.7, "b": 0.5, "c": 0.4}
    answer = planted({name: levels[name] for name in order}, seed, sim={"c": 0.9, "b": 0.2})
    assert re.fullmatch(r"win is best .*, significantly ahead of b and c\.", answer[0])
    assert answer[1:] == [
        "win is significantly worse than c in similarity.",
        "All outputs of win change only one or two words.",
    ]
    assert answer == planted(levels, seed, sim={"c": 0.9, "b": 0.2})


def test_equal_systems_are_told_apart_no_more_often_than_the_level_allows():
    firsts = [planted({"a": 0.5, "b": 0.501, "c": 0.2}, seed)[0] for seed in range(30)]
    assert sum("is best" in first for first in firsts) <= 3
    unsure = [first for first in firsts if "is best" not in first]
    assert all(re.search(r"but not significantly ahead of [ab]\.$", first) for first in unsure)


def test_twins_tie_at_the_top_of_three():
    first = planted({"b": 0.6, "low": 0.2, "a": 0.6})[0]
    assert first.endswith("is a tie between a and b.")


def test_no_system_is_best_unless_it_beats_the_controls():
    beaten = planted({"a": 0.5, "b": 0.3}, copy=0.8)[0]
    assert "best" not in beaten and beaten.endswith(f"significantly behind {COPY}.")
    level = planted({"a": 0.5}, copy=0.5)[0]
    assert level.endswith(f"not shown to beat {COPY}.")
    assert planted({"a": 0.5})[0].endswith("significantly more than every control.")


def test_a_lead_that_the_shared_sources_reverse_is_not_called_best():
    systems = pd.DataFrame({"score": [0.6, 0.5], "control": False}, ["a", "b"])
    tests = pd.DataFrame([{"a": "a", "b": "b", "metric": "score", "difference": -0.1, "p_holm": 0}])
    pairs = pd.DataFrame({"system": "a", "source": SOURCES, "output": SOURCES})
    first = evaluation_answer(systems, tests, pairs, "score")[0]
    assert first.endswith("but loses significantly to b on the texts that they share.")


def test_many_long_names_keep_the_answer_short():
    levels = {f"{'long ' * 40}{n}": 0.2 + n / 10 for n in range(8)}
    answer = planted(levels, sim=dict.fromkeys(list(levels)[:5], 0.9))
    assert " 7 is best" in answer[0] and "all seven other systems" in answer[0]
    assert "worse than five systems" in answer[1] and max(map(len, answer)) < 140


def test_words_alone_never_show_a_change_of_structure():
    reversed_words = planted({"a": 0.5}, output=lambda text: " ".join(text.split()[::-1]))
    assert reversed_words[-1].endswith("a parser tells whether their structure changes.")
    assert "change no word" in planted({"a": 0.5}, output=str.upper)[-1]


@pytest.fixture(scope="module")
def systems(generated):
    return {name: pd.read_csv(getattr(generated, name)) for name in ("cg", "ca", "human")}


@pytest.fixture(scope="module")
def audit(generated, systems):
    return audit_systems(generated.train, systems)


def misaligned(pairs):
    return pairs.assign(output=np.roll(pairs["output"], 1))


def test_an_audit_names_who_changes_least_in_any_order(audit, generated, systems):
    assert re.match(
        r"cg changes the fewest .* significantly fewer than ca and human", audit.answer[0]
    )
    assert audit.answer[1].startswith("Editing pivots is enough for most successes of")
    assert "structure changes" not in " ".join(audit.answer)
    assert audit_systems(generated.train, dict(reversed(systems.items()))).answer == audit.answer
    assert audit_answer(audit.intervals, audit.comparisons) == audit.answer


def test_an_audit_without_training_data_ties_twins_and_claims_no_pivots(systems):
    answer = audit_systems(None, {"b": systems["cg"], "a": systems["cg"]}).answer
    assert answer[0].endswith("a tie between a and b.")
    assert answer[1:] == [
        "Pivots need training data, and structure needs a parser, so neither was measured."
    ]


@pytest.mark.parametrize("every", [1, 3])
def test_an_audit_says_what_failed_and_calls_it_no_edit(every, generated, systems):
    pairs = systems["cg"]
    failing = pairs.assign(output=pairs["output"].mask(pairs.index % every == 0, "[ERROR]"))
    first = audit_systems(generated.train, {"ca": systems["ca"], "bad": failing}).answer[0]
    assert re.search(r"(100|3\d)% of the outputs of bad failed", first)
    assert every > 1 or first.startswith("ca changes")


def test_unrelated_text_is_not_said_to_edit_pivots(generated, systems):
    pairs = systems["human"]
    drawn = pairs.groupby("target")["output"].transform(np.random.default_rng(0).permutation)
    answer = audit_systems(generated.train, {"drawn": pairs.assign(output=drawn)}).answer
    assert "pivots is enough" not in " ".join(answer)


def test_a_system_that_lacks_sources_is_said_to():
    systems = pd.DataFrame({"score": [0.5, 0.6], "control": False}, ["whole", "part"])
    tests = pd.DataFrame(columns=["a", "b", "metric"])
    pairs = pd.DataFrame({"system": "whole", "source": SOURCES, "output": SOURCES})
    first = evaluation_answer(systems, tests, pairs, "score")[0]
    assert first.endswith("part scores higher, but with sources of the main test set missing.")


def test_a_constant_classifier_is_not_called_the_best(folder):
    reviews = pd.read_csv("reviews.csv")[["text", "label"]]
    common, rare = reviews["label"].unique()
    rows = pd.concat([reviews[reviews["label"] == common], reviews[reviews["label"] == rare][:70]])
    good = rows["label"].mask(np.arange(len(rows)) % 5 < 2, rare)
    found = analyze_corpus(
        rows.assign(constant=common, good=good), predictions=["constant", "good"]
    )
    assert "good has the best balanced accuracy" in " ".join(found.answer)


@pytest.mark.parametrize("seed", range(3))
def test_words_that_are_replaced_in_place_are_no_new_structure(seed, english):
    rng = np.random.default_rng(seed)
    nouns = ["soup", "bread", "waiter", "room", "salad", "coffee", "table", "music"]
    pairs = []
    for a, b in itertools.permutations(nouns, 2):
        source = f"the {a} near the {b} was very bad today".split()
        output = np.array(source, object)
        output[rng.choice(len(source), 3, replace=False)] = ["because", "runs", "quickly"]
        pairs.append((" ".join(source), " ".join(output)))
    found = audit_systems(None, {"rough": pairs}, parser=english)
    assert found.systems["tree_distance"].item() > 0.3
    assert found.systems["kind_restructured"].item() == 0 and "is kept" in found.answer[-1]


def test_trees_tell_a_swap_from_a_new_structure(english):
    nouns = ["soup", "bread", "waiter", "room", "salad", "coffee", "table", "music"]
    parts = list(itertools.permutations(nouns, 2))
    sources = [f"the {a} near the {b} was bad" for a, b in parts]
    outputs = {
        "swap": [f"the {a} near the {b} was good" for a, b in parts],
        "turn": [f"if you like a good {a} , sit near the {b}" for a, b in parts],
    }
    outputs["mute"] = [""] * len(sources)
    rewrites = {name: list(zip(sources, texts, strict=True)) for name, texts in outputs.items()}
    found = audit_systems(None, rewrites, parser=english)
    last = found.answer[-1]
    assert re.fullmatch(r"The structure changes in most .* of turn .* kept in most of swap\.", last)
    scores = evaluate_systems(None, {"swap": rewrites["swap"]}, scorers="local")
    tables = scores.systems, scores.comparisons, scores.sentences
    measured = found.intervals.dropna(subset="value")  # There is no training data.
    with_trees = evaluation_answer(*tables, None, measured)
    assert with_trees[-1] == "The structure is kept in most edited outputs of swap."
    unparsed = measured.copy()
    unparsed.loc[unparsed["metric"].str.contains("tree"), ["value", "low", "high"]] = np.nan
    assert evaluation_answer(*tables, None, unparsed)[-1] == "The trees were withheld for swap."


@pytest.mark.parametrize("run", [audit_systems, evaluate_systems])
def test_what_is_withheld_is_said(run, generated, systems):
    options = {"scorers": "local"} if run is evaluate_systems else {}
    broken = {"broken": misaligned(systems["cg"])}
    answer = run(generated.train, systems | broken, **options).answer
    assert len(answer) == 3 and answer[0].endswith("could not be compared with broken.")
    assert answer[2] == "Every measure was withheld for broken."
    nothing = run(generated.train, broken, **options).answer
    assert nothing[1:] == answer[2:] and not re.search(r"\d|nan", nothing[0])


def test_an_evaluation_without_style_ranks_nothing_and_survives_storage(systems, tmp_path):
    found = evaluate_systems(None, systems, scorers="local")
    assert found.answer[0] == "No system is ranked, because style was not measured."
    DatasetEvaluation(found, "demo", "full", "synthetic", False, False).save(tmp_path)
    assert DatasetEvaluation.load(tmp_path).result.answer == found.answer


def test_an_analysis_tells_planted_pivots_from_noise(folder):
    reviews = pd.read_csv("reviews.csv")
    guesses = np.random.default_rng(0).permutation(reviews["label"])
    found = analyze_corpus(reviews.assign(a=guesses, b=reviews["label"]), predictions=["a", "b"])
    assert "), significantly above chance" in found.answer[0]
    assert found.answer[2].endswith("b is the most accurate (100.0%), significantly ahead of a.")
    noise = analyze_corpus(reviews.assign(label=guesses), p0=0.5, f0=1).answer
    assert "not significantly above chance" in noise[0] and "noise" in noise[1]


def test_a_fit_says_how_well_it_predicts(json_of):
    inputs = "answers.csv --key stored/key.json --train reviews.csv"
    found = json_of(f"preferences fit {inputs} --scorers local --out fit")
    own, shipped = (f"{found['held_out'][name]['value']:.1%}" for name in ("f", "shipped f"))
    first, second = found["answer"]
    assert own in first and "), significantly above chance" in first and shipped in second


def lines_at_100(text):
    return sum(max(-(-cell_len(line) // 100), 1) for line in text.splitlines())


@pytest.fixture
def arguments(generated, systems, tmp_path):
    """Three systems with long, hostile names, and several warnings each."""

    def of(command):
        if command == "analyze":
            return [command, generated.train]
        specs = []
        for name, pairs in systems.items():
            outputs = pairs["output"].mask(pairs.index % 9 == 0, "")
            pairs.assign(output=outputs)[len(specs) :].to_csv(tmp_path / f"{name}.csv", index=False)
            specs.append(f"<b>[red]$x$ & {'very ' * 12}{name}={tmp_path / name}.csv")
        scorers = ["--scorers", "local"] * (command == "evaluate")
        return [command, "--train", generated.train, *specs, *scorers]

    return of


@pytest.mark.parametrize("command", PAGES)
def test_every_view_opens_with_the_same_answer(command, arguments, pivots, tmp_path, open_page):
    found = pivots(*arguments(command), "--json").json
    answer = found["answer"]
    assert 2 <= len(answer) <= 3
    brief = pivots(*arguments(command), "--out", tmp_path / "out")
    verbose = pivots(*arguments(command), "--verbose")
    for done in (brief, verbose):
        assert done.out.splitlines()[: len(answer)] == answer
    assert lines_at_100(brief.out + brief.err) <= 40 < lines_at_100(verbose.out + verbose.err)
    assert all(warning in verbose.err for warning in found["warnings"])
    if command != "analyze":
        assert "pairs without" in verbose.out and "left most often" in verbose.out
    for phone in (False, True):
        tab = open_page(tmp_path / "out" / PAGES[command], phone=phone)
        assert tab.texts(".answer p") == answer and tab.in_first_screen(".answer")
    assert tab.phone_faults() == []


def test_a_notebook_shows_the_answer(generated, systems):
    hostile = {"<b>$x$": systems["cg"]}
    for result in (
        analyze_corpus(generated.train),
        audit_systems(None, hostile),
        evaluate_systems(None, hostile, scorers="local"),
    ):
        shown = re.findall(r"<p><b>(.*?)</b></p>", result._repr_html_())
        assert [unescape(re.sub("</?span>", "", each)) for each in shown] == result.answer
        assert repr(result).splitlines()[: len(shown)] == result.answer


@given(
    warnings=st.lists(st.tuples(st.integers(0, 5), st.integers(1, 60)), max_size=30),
    files=st.integers(0, 12),
    used=st.integers(0, 37),
)
@example(warnings=[(0, 60)] * 9, files=5, used=37)
def test_a_warning_or_a_file_is_shown_or_counted(warnings, files, used, capsys):
    texts = [
        f"s{i}: {'abcdef'[kind] * 5 * size} is odd." for i, (kind, size) in enumerate(warnings)
    ]
    screen = Screen(brief=True)
    for _ in range(used):
        screen.line()
    screen.notes(
        [Reading(f"f{n}.csv", "CSV", None, None, {}, n % 3, None) for n in range(files)], texts
    )
    out, err = capsys.readouterr()
    assert lines_at_100(out + err) <= 40
    counted = sum(map(int, re.findall(r"--verbose shows (\d+) more", err)))
    assert sum(text in err for text in texts) + counted == len(texts)
    assert err.count(".csv") + sum(map(int, re.findall(r"(\d+) more file", err))) == files


def marked_and_plain(tab):
    """The words of a page's examples that are coloured as pivots, and those that are not."""
    return map(
        set,
        tab.get(
            """(() => {
              const found = [[], []];
              const shown = "section:not(#inputs) .sentence, .words";
              for (const each of document.querySelectorAll(shown)) {
                const texts = document.createTreeWalker(each, NodeFilter.SHOW_TEXT);
                while (texts.nextNode()) found[texts.currentNode.parentNode.closest("mark") ? 0 : 1]
                  .push(...texts.currentNode.data.split(/\\s+/).filter(Boolean));
              }
              return found;
            })()"""
        ),
    )


def test_an_audits_page_has_one_lexicon(generated, systems, tmp_path, open_page):
    """One system's sources are all that make `zork` a pivot, and its own lexicon lacks them."""
    train = analyze_corpus(generated.train).examples()[["text", "label"]]
    label, target = train["label"].unique()
    sources = [f"zork {text}" for text in train["text"][train["label"] == label].unique()[:40]]
    train = pd.concat([train, pd.DataFrame({"text": sources, "label": label})])
    seen = [(source, source.removeprefix("zork "), target) for source in sources]
    found = audit_systems(train, systems | {"seen": seen}, p0=0.95, f0=30)
    assert "zork" in set(found.pivots["word"]) - set(found.auditors["seen"].lexicon.words())
    assert "seen" not in set(found.examples()["system"])
    found.save(tmp_path)
    tab = open_page(tmp_path / "audit.html")
    marked, plain = marked_and_plain(tab)
    assert marked and marked <= set(found.pivots["word"]) and plain.isdisjoint(found.pivots["word"])
    strong = tab.texts("#difficulty details td:first-child")
    assert strong and set(strong) <= marked


def test_an_audits_page_leads_with_the_kinds(audit, tmp_path, open_page):
    replace(audit, warnings=[]).save(tmp_path)
    tab = open_page(tmp_path / "audit.html")
    assert tab.in_first_screen(".stacks") and "no evidence" not in tab.texts("main")[0]
    assert len(re.findall(r"n = \d+", tab.texts("#difficulty")[0])) == 6


def test_an_analysis_page_calls_only_the_words_that_vote_pivots(generated, tmp_path, open_page):
    found = analyze_corpus(generated.train, p0=[0.6, 0.7], f0=[100, 120])
    voters = set(found.pivots["word"][found.pivots["in_lexicon"]])
    assert set(found.pivots["word"]) > voters
    found.save(tmp_path)
    tab = open_page(tmp_path / "report.html")
    marked, plain = marked_and_plain(tab)
    assert marked and marked <= voters and plain.isdisjoint(voters)
    assert set(tab.texts(".lexicon td:first-child")) <= voters
