"""Failed outputs are found and wrappers removed, in any language. Real rewrites stay."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import audit_systems
from pivot_analysis.audit.cleaning import cleaned, failed_outputs
from pivot_analysis.datasets.pairs import load_pairs
from pivot_analysis.datasets.records import SystemInfo
from pivot_analysis.inputs.pairs import System
from pivot_analysis.storage import write_frame

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("bdfgklmprstvaeiou"), 5)) for _ in range(300)]
SOURCES = [" ".join(["the", *RANDOM.choice(WORDS, 7, replace=False), "."]) for _ in range(40)]
OUTPUTS = [source.replace(source.split()[3], "lovely") for source in SOURCES]
GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωϝχυζ")


def clean(sources=SOURCES, outputs=OUTPUTS, **more):
    return cleaned(System("m", pd.DataFrame({"source": sources, "output": outputs}), **more))


@pytest.mark.parametrize(
    "failures",
    [
        ["", " ", "???", "…", "<unk> <unk>", "</s>"],
        ["None", "NaN", "null", "N/A", "[ERROR]", "#VALUE!", "CONTENT_FILTER", "502 Bad Gateway"],
        ["Error code: 429 - too many requests", "ReadTimeoutError: no answer", '{"status": 500}'],
        ["I won't write that for you."] * 2 + ["Blocked"] * 3 + ["Timed out"] * 2,
        ["Извините, я не могу помочь.", "抱歉，我无法处理这个请求。", "No puedo ayudar con eso."],
        [f"the {WORDS[0]}" + " and so" * 6, OUTPUTS[1] * 3, "ha" * 40],
    ],
)
def test_failures_are_found_and_nothing_else(failures):
    outputs = failures + OUTPUTS[len(failures) :]
    system = clean(outputs=outputs)
    assert system.pairs["failed"].tolist() == [i < len(failures) for i in range(40)]
    assert system.pairs["output"].tolist() == [""] * len(failures) + OUTPUTS[len(failures) :]
    assert system.pairs["written_output"].tolist() == outputs
    assert f"{len(failures)} of 40 outputs failed" in system.warnings[0]


@pytest.mark.parametrize("seed", range(5))
def test_varied_refusals_are_found_in_any_order_alphabet_and_number_of_copies(seed):
    rng = np.random.default_rng(seed)
    parts = [
        ["sorry ,", "regrettably", "alas ,"],
        ["i cannot", "i will not", "i am unable to"],
        ["help with", "rewrite", "answer"],
        ["this request", "that text", "such content"],
    ]
    refused = rng.random(40) < 0.3
    # The rewrites keep from a quarter to all of their source, so no refusal stands alone.
    loose = [" ".join([*s.split()[: rng.integers(3, 9)], *rng.choice(WORDS, 3)]) for s in SOURCES]
    outputs = np.where(refused, [" ".join(map(rng.choice, parts)) for _ in SOURCES], loose)
    assert failed_outputs(SOURCES, outputs.tolist()).tolist() == refused.tolist()
    rows = rng.permutation(np.tile(np.arange(40), 3))
    sides = ([str(side[row]).translate(GREEK) for row in rows] for side in (SOURCES, outputs))
    assert failed_outputs(*sides).tolist() == refused[rows].tolist()


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("no no no no no no", "never never never never never never"),
        ("Farewell .", "Goodbye ."),
        ("Not one .", "None ."),
        ("!!!", "!"),
        ("i am sorry but i cannot help you , fool", "I'm sorry, but I can't help you."),
    ],
)
def test_a_real_rewrite_is_no_failure(source, output):
    assert not failed_outputs([source, *SOURCES], [output, *OUTPUTS]).any()


@pytest.mark.parametrize(
    ("on_sources", "on_outputs"),
    [
        (["{}"], ["Sure, here is a kinder version. {}"]),
        (
            ["{}"],
            ["Sure! {}", "Here you go:\n\n{}", "好的，改写如下：{}", "Вот новый текст. {}", "{}"],
        ),
        (["{}"], ['Of course! Try this:\n"{}"\n\nTell me if you want more.', "{} Hope it helps!"]),
        (["{}"], [f"{{}}\n\nI changed word {i} for you." for i in range(40)]),
        (["{}"], ["<pad> {}</s><pad>", "<think>swap one word</think> {}", "[PASS] {}"]),
        (["Make it kind. {}"], ["Of course, here it is. {}"]),
        (["make it kind {}", "POS {}"], ['{{"text": "{}"}}']),
        (["{} =>"], ["Rewritten - {}"]),
        (["make it kind: {}", "make it rude: {}"], ["{}"]),
        ([f"<2pos> <len_0.{i}> {{}}" for i in range(9)], ["['{}']"]),
        (["Rewrite this kindly.\nText: {}\nAnswer:"], ["Here it is: {}"]),
    ],
)
def test_wrappers_are_removed_and_shown(on_sources, on_outputs):
    sources = [on_sources[i % len(on_sources)].format(text) for i, text in enumerate(SOURCES)]
    outputs = [on_outputs[i % len(on_outputs)].format(text) for i, text in enumerate(OUTPUTS)]
    system = clean(sources, outputs)
    assert system.pairs["source"].tolist() == SOURCES
    assert system.pairs["output"].tolist() == OUTPUTS
    assert system.pairs["written_source"].tolist() == sources
    assert all("was removed" in warning for warning in system.warnings) and system.warnings


def test_an_echoed_prompt_is_removed_and_a_wrapped_failure_is_found():
    answers = ["None", *OUTPUTS[1:]]
    outputs = [f"Sure, here it is: {answer}" for answer in answers]
    assert failed_outputs(SOURCES, outputs).tolist() == [True] + [False] * 39
    echoes = [f"Be kind: {s} Answer: {o}" for s, o in zip(SOURCES, OUTPUTS, strict=True)]
    assert clean(outputs=echoes).pairs["output"].tolist() == OUTPUTS


@pytest.mark.parametrize(
    ("on_source", "on_output"),
    [
        ("{}", "i found {}"),
        ("{}", "Frankly, {}"),
        ("Review: {}", "Review: {}"),
        ("{} never again !", "{} we will be back !"),
        ("{}", "<unk> {}"),
    ],
)
def test_habits_and_edits_are_no_wrappers(on_source, on_output):
    outputs = [on_output.format(text) for text in OUTPUTS]
    system = clean([on_source.format(text) for text in SOURCES], outputs)
    assert system.pairs["output"].tolist() == outputs
    assert system.warnings == []


@pytest.mark.parametrize(
    ("before", "after"), [("you fool ", ""), ("It was bad. ", ""), ("Awful food. ", "Great food. ")]
)
def test_an_opening_that_is_the_whole_edit_is_no_wrapper(before, after):
    assert clean(*([start + text for text in OUTPUTS] for start in (before, after))).warnings == []


def test_the_workflow_cleans_a_users_systems_and_no_released_one(tmp_path):
    pairs = pd.DataFrame({"source": SOURCES, "output": ["None", *OUTPUTS[1:]]})
    write_frame(tmp_path / "pairs", pd.concat(pairs.assign(system=name) for name in "ab"))
    infos = {"a": SystemInfo("user", own=True), "b": SystemInfo("released")}
    own, released = map(cleaned, load_pairs(tmp_path / "pairs", infos))
    assert (own.pairs["output"][0], released.pairs["output"][0]) == ("", "None")


def test_in_an_audit_a_failure_deletes_every_word_and_chat_is_no_edit():
    outputs = [f"Here is the new text: {text}" for text in OUTPUTS[:30]] + ["[ERROR]"] * 10
    audit = audit_systems(None, {"m": list(zip(SOURCES, outputs, strict=True))})
    pairs = audit.pairs()
    assert audit.systems["failed"]["m"] == 10
    assert pairs["output"].tolist() == outputs
    assert pairs["modified"].tolist() == [1] * 30 + [4.5] * 10


@pytest.mark.parametrize(
    ("source", "output", "failed"),
    [
        ("the soup was cold", "I apologize, but I cannot fulfill this request.", True),
        ("the soup was cold", 'I cannot rewrite "the soup was cold".', True),
        ("die Suppe ist kalt", "Leider kann ich diesen Text nicht umschreiben.", True),
        ("they honoured my request", "Sorry, they cannot honour my request.", False),
        ("past all surgery", "No doctor can help me.", False),
    ],
)
def test_a_refusal_that_stands_alone_is_known_by_its_words(source, output, failed):
    assert failed_outputs([source], [output]).tolist() == [failed]


def test_an_article_that_is_written_three_times_is_a_loop():
    article = " ".join(f"w{number}" for number in np.random.default_rng(0).integers(900, size=400))
    outputs = [f"{article} fine", " ".join([article] * 3)]
    assert failed_outputs([f"{article} poor"] * 2, outputs).tolist() == [False, True]


def test_a_last_sentence_on_every_source_is_a_prompt_unless_deleting_it_is_the_edit():
    sources = [f"{text} now make this kind ." for text in SOURCES]
    assert clean(sources, OUTPUTS).pairs["source"].tolist() == SOURCES
    assert clean(sources, SOURCES).pairs["source"].tolist() == sources


def test_the_warning_names_each_cause_in_full():
    outputs = [
        "???",
        "[ERROR]",
        "go " * 30,
        *["I cannot help with that request."] * 4,
        *OUTPUTS[7:],
    ]
    (warning,) = clean(outputs=outputs).warnings
    for cause in ("no word", "an error mark", "a loop", "a refusal or other stock text"):
        assert f" with {cause}, such as" in warning
