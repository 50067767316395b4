"""The Python names, columns, flags, config keys and targets. Each list may only grow."""

import dataclasses
import inspect
import re

import pandas as pd
import pytest

import pivot_analysis
from pivot_analysis import analyze_corpus, audit_systems, evaluate_systems

SYSTEMS = {"good": "good.csv", "poor": "poor.csv"}
DATASETS = ["yelp", "amazon", "caption", "gender", "paper", "politics", "reddit", "twitter"]


def members(cls):
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return {*dir(cls), *(field.name for field in fields)}


def parameters(name):
    """A call's positional parameters in order, and its keyword-only ones, as `name=default`."""
    call = pivot_analysis
    for part in name.split("."):
        call = getattr(call, part)
    positional, keywords = [], []
    for each in inspect.signature(call).parameters.values():
        text = each.name if each.default is each.empty else f"{each.name}={each.default!r}"
        (keywords if each.kind is each.KEYWORD_ONLY else positional).append(text)
    return positional, keywords


def columns(result, name):
    frame = getattr(result, name)
    frame = frame() if callable(frame) else frame
    assert isinstance(frame, pd.DataFrame)
    return [*filter(None, frame.index.names), *frame.columns]


def test_public_names_and_their_members(golden):
    for name, expected in golden("names").items():
        assert name in pivot_analysis.__all__
        assert set(expected) <= members(getattr(pivot_analysis, name)), name
    assert issubclass(pivot_analysis.InputError, ValueError)
    assert issubclass(pivot_analysis.InputError, pivot_analysis.PivotError)


def test_parameters_keep_their_order_and_defaults(golden):
    for name, expected in golden("parameters").items():
        positional, keywords = parameters(name)
        assert positional[: len(expected["positional"])] == expected["positional"], name
        assert set(expected["keywords"]) <= {*positional, *keywords}, name


def test_columns_of_the_results(folder, golden):
    results = {
        "Analysis": analyze_corpus("reviews.csv"),
        "Audit": audit_systems("reviews.csv", SYSTEMS),
        "Evaluation": evaluate_systems("reviews.csv", SYSTEMS, scorers="local", human="good"),
        "Lexicon": pivot_analysis.Lexicon.load("stored/lexicon.json"),
    }
    for name, expected in golden("columns").items():
        kind, frame = name.split(".")
        assert set(expected) <= set(columns(results[kind], frame)), name


def test_flags_of_every_command(pivots, capsys, golden):
    for command, expected in golden("flags").items():
        with pytest.raises(SystemExit, match="0"):
            pivots(*command.split()[1:], "--help")
        flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", capsys.readouterr().out, re.M)
        assert set(expected) <= set(flags), command


def test_every_config_key_is_accepted_and_every_target_exists(installed, folder):
    (folder / "every_key.yaml").rename(folder / "config.yaml")
    done = installed.pivots("run", "--list-target-rules", cwd=folder)
    assert done.status == 0, done.output
    names = [*DATASETS, "shakespeare", "reviews"]
    targets = {"all", "agreement", "transfer", "download", "refresh", *names}
    targets |= {f"refresh_{name}" for name in names}
    assert targets <= set(re.findall(r"^\w+", done.output, re.M))
