"""The public calls against the options that they take."""

import inspect

import pytest

import pivot_analysis
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.options import option_names

TAKES = {
    "analyze_corpus": [MethodOptions, CorpusOptions],
    "audit_systems": [MethodOptions, CorpusOptions, PairOptions],
    "evaluate_systems": [ScorerOptions, CorpusOptions, PairOptions],
}


def public_calls():
    for name in pivot_analysis.__all__:
        thing = getattr(pivot_analysis, name)
        if inspect.isfunction(thing) or name == "PivotClassifier":
            yield name, thing
        if inspect.isclass(thing):
            for member, call in inspect.getmembers(thing, inspect.isroutine):
                if member[0] != "_" and str(getattr(call, "__module__", "")).startswith("pivot_"):
                    yield f"{name}.{member}", call


@pytest.mark.parametrize("name", TAKES)
def test_every_flag_is_a_keyword(name):
    flags = {
        field
        for options in TAKES[name]
        for field in option_names(options)
        if "flag" in options.__dataclass_fields__[field].metadata
    }
    assert flags <= set(inspect.signature(getattr(pivot_analysis, name)).parameters)


def test_every_parameter_is_described():
    undescribed = [
        f"{name}({parameter})"
        for name, call in public_calls()
        for parameter in inspect.signature(call).parameters
        if parameter != "self" and f"{parameter}:" not in (inspect.getdoc(call) or "")
    ]
    assert undescribed == []
