"""What a value would be under other settings, which may explain why it differs from the paper's."""

from collections.abc import Iterator

from pivot_analysis.study.accuracy import DEFAULT_THRESHOLDS, UNTUNED
from pivot_analysis.study.results import Results, Row

Alternative = tuple[str, float]
"""What was changed, in words, and the value that it gives."""

SETTING_NAMES = {
    "balance": "balancing of the classes",
    "count": "way of counting words",
    "frequency_test": "frequency test",
    "drop_stop_words": "treatment of stop words",
    "tie": "rule for tied votes",
    "histogram_bar": "rule for which sentences a bar counts",
    "histogram_bins": "edges of the bins",
}
OTHER_METHOD = {"paper": "the released code's", "released": "the printed method's"}


def single_changes(results: Results, key: Row, protocol: str) -> Iterator[Alternative]:
    """Our value for the published one that `key` names, with one setting changed at a time."""
    dataset, system, metric = key["dataset"], key["system"], key["metric"]
    if key["item"] == "figure5":
        which = {"class": system, "bin": float(metric.removeprefix("recall_"))}
        rows = results.rows("ablation_bars", dataset=dataset, protocol=protocol, **which)
        yield from ((_described(row), row["recall"]) for row in rows if row["setting"])
    if key["item"] != "table2":
        return
    test = {"dataset": dataset, "split": metric.removesuffix("_accuracy"), "subset": "all"}
    if system == "pivot":
        p0, f0 = DEFAULT_THRESHOLDS
        for row in results.rows("accuracy", **test, system=UNTUNED, protocol=protocol):
            yield f"the released code's thresholds (p0 = {p0}, f0 = {f0})", 100 * row["value"]
        rows = results.rows("ablation", dataset=dataset, protocol=protocol)
        yield from ((_described(row), 100 * row[metric]) for row in rows if row["setting"])
    for row in results.rows("accuracy", **test, system=f"{system}_capped"):
        yield "the authors' training recipe", 100 * row["value"]


def _described(row: Row) -> str:
    setting = row["setting"]
    return f"{OTHER_METHOD[row['protocol']]} {SETTING_NAMES[setting]} ({setting} = {row['value']})"
