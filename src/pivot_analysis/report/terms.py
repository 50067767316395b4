"""The terms that pages define where they use them, and readers' names for published values."""

from pathlib import Path

import yaml

from pivot_analysis.audit.measures import EDITS
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.study.reasons import SETTING_NAMES

_WORDS = yaml.safe_load(Path(__file__).with_name("terms.yaml").read_bytes())
TERMS, _METRICS, _SYSTEMS = _WORDS["terms"], _WORDS["metrics"], _WORDS["systems"]
VERDICTS = _WORDS["verdicts"]
SETTINGS = SETTING_NAMES | _WORDS["settings"]
_DECIMALS = {"table1": 0, "figure3": 3, "figure5": 3}


def definition(term: str) -> str:
    """What one of `TERMS`, or the label of a measure, means."""
    measures = {each.label: each.description for each in (EDITS | all_measures()).values()}
    return (measures | TERMS)[term]


def value_name(item: str, system: str, metric: str) -> str:
    """`Figure 5, humorous: recall at precision 0.5 to 0.6`, from the keys of reproduction.csv."""
    if item == "figure5":
        edge = float(metric.removeprefix("recall_"))
        name = f"recall at precision {edge:.1f} to {edge + 0.1:.1f}"
    else:
        name = _METRICS.get(metric, metric.replace("_percent", " (% of pairs)").replace("_", " "))
    place = f"{item[:-1].capitalize()} {item[-1]}"
    return f"{place}, {system_name(system)}: {name}" if system else f"{place}: {name}"


def system_name(system: str) -> str:
    """A classifier's name for readers. Any other name stays as it is."""
    return _SYSTEMS.get(system, system)


def value_format(item: str) -> str:
    """The format of the values in one of the paper's tables or figures."""
    return f",.{_DECIMALS.get(item, 2)}f"
