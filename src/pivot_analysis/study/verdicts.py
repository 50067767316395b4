"""A verdict on every published value, by a rule that was fixed before anything was measured."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pivot_analysis.messages import show_p
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.study.accuracy import UNTUNED
from pivot_analysis.study.published_values import published_value, published_values
from pivot_analysis.study.reasons import OTHER_METHOD, nearest_run, single_changes
from pivot_analysis.study.results import Results, Row

COLUMNS = [
    *("item", "dataset", "system", "metric", "protocol", "edition"),
    *("published", "measured", "low", "high", "verdict", "note", "gap", "tolerance", "reason"),
    "extra",
]
REPRODUCED = "reproduced"
DIFFERS = "differs"
INDICATIVE = "indicative"
NOT_MEASURED = "not measured"
UNKNOWN_CAUSE = "cause unknown"
_TOLERANCE = {"table2": 1.0, "figure5": 0.02, "figure3": 0.02}
_PAPER_DATASETS = 8
_EDITION_CAVEATS = {
    "variant": "a copy of the corpus that differs in its size, splits or tokens",
    "reduced": "a reduced edition, not the paper's data",
    "stand-in": "a stand-in corpus, not the paper's data",
    "user": "a user's own data",
    "synthetic": "synthetic data",
}
_AUDIT_ITEMS = ("table3", "table4", "table5", "table6")
_AUDIT_METRICS = {
    "modified_percent": "modified_share",
    "pivot_percent": "pivot_share",
    "masked_distance_percent": "masked_distance_share",
}


@dataclass
class Measurement:
    """Our value for a published one. Any `caveats` make it indicative only."""

    value: float
    low: float = math.nan
    high: float = math.nan
    caveats: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    edition: str | None = None


def tolerance(item: str, metric: str, published: float) -> float:
    """1 point of accuracy, 0.02 of a bar or a correlation, or else the printed precision."""
    if item == "table1":
        return 1_000_000 if published >= 1_000_000 else 1000
    return 0.001 if metric == "p_value" else _TOLERANCE.get(item, 0.005)


def agrees(item: str, metric: str, published: float, measured: float) -> bool:
    """Whether our value is within the `tolerance`. Sizes were truncated, and p may have been."""
    allowed = tolerance(item, metric, published)
    if item == "table1":
        return measured // allowed == published // allowed
    if metric == "p_value":
        return published - allowed / 2 <= measured < published + allowed
    return abs(measured - published) <= allowed + 1e-9


def _scaled(row: Row, factor: float, column: str = "value") -> Measurement:
    return Measurement(factor * row[column], factor * row["low"], factor * row["high"])


def _corpus_value(results: Results, key: Row, protocol: str) -> Measurement | str:
    health = results.one("health", dataset=key["dataset"])
    if key["metric"] == "sentence_length":
        return Measurement(health["test_length"], remarks=("mean length of the test sentences",))
    return Measurement(health[key["metric"]])


def _accuracy(results: Results, key: Row, protocol: str) -> Measurement | str:
    which = {"dataset": key["dataset"], "protocol": protocol}
    split = key["metric"].removesuffix("_accuracy")
    row = results.one("accuracy", **which, system=key["system"], split=split, subset="all")
    found = _scaled(row, 100)
    if key["system"] == "pivot":
        chosen = results.one("grid", **which, chosen=True)
        found.remarks = (f"p0 = {chosen['p0']}, f0 = {chosen['f0']}, chosen on dev",)
    elif key["system"] == UNTUNED:
        found.remarks = ("an extra: the released code's default thresholds, not tuned",)
    return found


def _audit_metric(key: Row) -> tuple[str, int]:
    """Our name for a published metric of Tables 3 to 6, and the factor that gives its unit."""
    metric = _AUDIT_METRICS.get(key["metric"], key["metric"].removesuffix("_percent"))
    return metric, 100 if key["metric"].endswith("_percent") else 1


def _audit(results: Results, key: Row, protocol: str) -> Measurement | str:
    metric, factor = _audit_metric(key)
    which = {"dataset": key["dataset"], "system": key["system"]}
    row = results.row("audit", **which, protocol=protocol, metric=metric)
    if row is None:
        known = results.row("systems", **which)
        cause = f": {known['reason']}" if known else ""
        return f"this run trained no {key['system']}, and has no released outputs{cause}"
    if math.isnan(row["value"]):
        return "the outputs modify no word"
    found = _scaled(row, factor)
    whose = "our own run's" if row["system_kind"] == "ours" else "another run's"
    found.caveats = (f"{whose} outputs, not the paper's",)
    if failure := results.failure(row):
        found.caveats += (f"flagged, and so no evidence for any claim: {failure}",)
    found.remarks = (f"{row['pairs']} pairs at p0 = {row['p0']}, f0 = {row['f0']}",)
    return found


def _histogram_bar(results: Results, key: Row, protocol: str) -> Measurement | str:
    edge = float(key["metric"].removeprefix("recall_"))
    which = {"dataset": key["dataset"], "protocol": protocol, "class": key["system"], "bin": edge}
    if (row := results.row("histogram", **which)) is None:
        return f"the corpus has no class {key['system']}"
    found = _scaled(row, 1, "recall")
    if results.row("leak", dataset=key["dataset"]):
        found.remarks = ("measured without the label token that the corpus's files carry",)
    return found


def _correlation(results: Results, key: Row, protocol: str) -> Measurement | str:
    series = {"rates": "published", "accuracies": "measured", "classifier": "pivot"}
    row = results.row("correlations", **series, protocol=protocol, scope="headline")
    if row is None or math.isnan(row["r"]):
        return "needs three of the paper's datasets that are not stand-ins"
    found = _scaled(row, 1, "r") if key["metric"] == "correlation" else Measurement(row["p"])
    found.edition = row["kinds"]
    found.remarks = (f"{show_p(row['p_by_dataset'])} when whole datasets are permuted",)
    if row["kinds"] != "full" or row["datasets"] < _PAPER_DATASETS:
        found.caveats = (f"{row['datasets']} datasets, not all eight in the paper's edition",)
    return found


def _measure(results: Results, key: Row, protocol: str) -> Measurement | str:
    """Our value, or the reason that there is none."""
    edition = results.editions.get(key["dataset"])
    if key["item"] == "figure3":
        found = _correlation(results, key, protocol)
    elif edition is None:
        return "the dataset is not part of this run"
    elif not edition.available:
        return f"the dataset is not available: {edition.reason}"
    else:
        readers = {"table2": _accuracy, "figure5": _histogram_bar}
        reader = readers.get(key["item"], _audit) if key["system"] else _corpus_value
        found = reader(results, key, protocol)
        if isinstance(found, Measurement) and edition.kind != "full":
            found.caveats += (_EDITION_CAVEATS[edition.kind],)
    if isinstance(found, Measurement) and protocol == "released" and not results.authors_stop_words:
        found.caveats += ("this project's stop words, not the authors'",)
    return found


def _reason(results: Results, key: Row, protocol: str) -> str:
    """The single setting, or else the other protocol, under which our value would agree."""
    changes = list(single_changes(results, key, protocol))
    changes.sort(key=lambda change: abs(change[1] - key["published"]))
    for other in set(PROTOCOLS) - {protocol} if protocol else ():
        if isinstance(found := _measure(results, key, other), Measurement):
            changes.append((f"all {OTHER_METHOD[protocol]} settings together", found.value))
    for change, value in changes:
        if agrees(key["item"], key["metric"], key["published"], value):
            return f"with {change}, ours is {value:.{2 if key['item'] == 'table2' else 3}f}"
    return UNKNOWN_CAUSE


def _at_operating_point(results: Results, key: Row, protocol: str) -> str:
    """What the run nearest to the paper's gives for a value of Tables 3 to 6."""
    model = key["system"].removesuffix(" (ours)")
    point = nearest_run(results, key["dataset"], model, protocol)
    if point is None:
        return f"no unflagged run of {model} to compare at the paper's operating point"
    metric, factor = _audit_metric(key)
    published = published_value(key["dataset"], model, "modified")
    return (
        f"nearest unflagged run: {point['run']} gives {factor * point[metric]:.2f} (chosen for its "
        f"{point['modified']:.2f} modified words, the nearest to the published {published:.2f})"
    )


def _verdict(results: Results, key: Row, protocol: str) -> dict[str, Any]:
    edition = results.editions[key["dataset"]].edition if key["dataset"] in results.editions else ""
    row = {**key, "protocol": protocol, "edition": edition}
    found = _measure(results, key, protocol)
    if isinstance(found, str):
        return {**row, "verdict": NOT_MEASURED, "note": found}
    close = agrees(key["item"], key["metric"], key["published"], found.value)
    notes = [*found.caveats, *found.remarks]
    if math.isfinite(found.low):
        inside = found.low - 1e-9 <= key["published"] <= found.high + 1e-9
        notes.append(f"the published value is {'inside' if inside else 'outside'} our interval")
    verdict = INDICATIVE if found.caveats else REPRODUCED if close else DIFFERS
    reason = None
    if verdict == DIFFERS:
        reason = _reason(results, key, protocol)
    elif key["system"] and key["item"] in _AUDIT_ITEMS:
        reason = _at_operating_point(results, key, protocol)
    return row | {
        "edition": found.edition or edition,
        "measured": found.value,
        "low": found.low,
        "high": found.high,
        "verdict": verdict,
        "note": "; ".join(notes),
        "gap": found.value - key["published"],
        "tolerance": tolerance(key["item"], key["metric"], key["published"]),
        "reason": reason,
    }


def _with_extras(results: Results, key: Row) -> Iterator[Row]:
    """A published value, repeated for the untuned classifier and for our own trained models.

    All but the first are extras. Where no outputs of a model were released, ours come first.
    """
    dataset = key["dataset"]
    ours = results.rows("systems", dataset=dataset, system_kind="ours", role=key["system"])
    if not ours or results.row("systems", dataset=dataset, system=key["system"]):
        yield key
    if key["system"] == "pivot" and results.row("health", dataset=dataset, dev_from_train=True):
        yield {**key, "system": UNTUNED}  # The paper had no dev set to tune on.
    for system in ours:
        yield {**key, "system": system["system"]}


def verdict_table(results: Results) -> pd.DataFrame:
    """A row for each published value, or one for each protocol where the value depends on it."""
    rows = []
    for published in published_values().to_dict("records"):
        fixed = published["system"] in ("", "logistic", "cnn") and published["item"] != "figure3"
        for position, key in enumerate(_with_extras(results, published)):
            for protocol in [""] if fixed else PROTOCOLS:
                rows.append(_verdict(results, key, protocol) | {"extra": position > 0})
    return pd.DataFrame(rows, columns=COLUMNS)


def tally(results: Results) -> dict[str, Counter[str]]:
    """How many published values have each verdict, by protocol. Every total comes from here.

    A value counts once under a protocol, or under "" if it depends on none. Extras do not count.
    """
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("released", "paper", "")}
    for row in results.rows("reproduction", extra=False):
        if row["item"] != "abstract":
            counts[row["protocol"]][row["verdict"]] += 1
    return counts
