"""How numbers and measures are written, in pages, table files and the terminal alike."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from math import isnan, nan
from typing import Any, NamedTuple

import pandas as pd

DASH = "–"


def show(value: Any, spec: str = "") -> str:
    """A value in a format such as `.1%`. A missing one is a dash, and a boolean is yes or no."""
    if pd.isna(value):
        return DASH
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else format(value, spec)


@dataclass(frozen=True)
class Number:
    """A value with its format and, if it has them, its 95% interval and its p-value."""

    value: float
    spec: str = ",.2f"
    low: float = nan
    high: float = nan
    p: float = nan

    def __str__(self) -> str:
        return show(self.value, self.spec)

    @property
    def interval(self) -> str:
        """`10.1 to 12.3%`, or "" if there is none."""
        if isnan(self.low) or pd.isna(self.value):
            return ""
        return f"{show(self.low, self.spec).removesuffix('%')} to {show(self.high, self.spec)}"

    @property
    def margin(self) -> str:
        """Half the width of the interval, or "" if there is none."""
        half = (self.high - self.low) / 2
        return "" if isnan(half) else show(half, self.spec)


class Measure(NamedTuple):
    """A statistic's name for readers, and the format of its values."""

    label: str
    spec: str


Measures = Mapping[str, Measure]
AUDIT = {
    "copy_rate": Measure("Copies", ".1%"),
    "modified": Measure("Modified words", ".2f"),
    "pivot_share": Measure("Pivot share", ".1%"),
    "masked_distance": Measure("Masked distance", ".2f"),
    "distance_0": Measure("Distance 0", ".1%"),
}
TREES = {
    "tree_distance": Measure("Tree distance", ".2f"),
    "same_tree": Measure("Same tree", ".1%"),
    "pos_distance": Measure("Part-of-speech distance", ".2f"),
}
HYBRIDS = {
    "pivot_edits_suffice": Measure("Pivot edits alone", ".1%"),
    "other_edits_suffice": Measure("Other edits alone", ".1%"),
}
KINDS = {
    "kind_copy": Measure("Copy", ".0%"),
    "kind_pivot_swap": Measure("Pivot swap", ".0%"),
    "kind_reworded": Measure("Reworded", ".0%"),
    "kind_unparsed": Measure("Reworded or restructured", ".0%"),
    "kind_restructured": Measure("Restructured", ".0%"),
    "kind_unrelated": Measure("Unrelated", ".0%"),
}
"""From the least change to the most."""
LEADERBOARD = {
    "score": Measure("Score", ".3f"),
    "acc": Measure("Style accuracy", ".1%"),
    "sim": Measure("Similarity", ".3f"),
    "pp": Measure("Perplexity", ".1f"),
    "j": Measure("J", ".3f"),
    "retention": Measure("Content kept", ".1%"),
    "ref_bleu": Measure("BLEU", ".1f"),
    "ref_chrf": Measure("chrF", ".1f"),
}
CONTENT = {
    "sim_vectors": Measure("No mask", ".3f"),
    "sim_vectors_corpus_mask": Measure("Corpus mask", ".3f"),
    "sim_vectors_outside_mask": Measure("Outside list", ".3f"),
    "retention_names": Measure("Names kept", ".1%"),
    "retention_numbers": Measure("Numbers kept", ".1%"),
    "retention_topic_words": Measure("Topic words kept", ".1%"),
    "success_by_content": Measure("Success from content", ".1%"),
}
OTHERS = {
    "intensity": Measure("Intensity", ".3f"),
    "sim_encoder": Measure("Encoder", ".3f"),
    "chrf": Measure("Self-chrF", ".3f"),
    "bleu": Measure("Self-BLEU", ".3f"),
    "pp_corpus": Measure("Corpus perplexity", ".1f"),
    "g": Measure("G", ".1f"),
}


def leaderboard_measures(systems: pd.DataFrame, own_scores: list[str]) -> Measures:
    """Those of the leaderboard's measures that `systems` has, followed by a user's own."""
    known = {name: measure for name, measure in LEADERBOARD.items() if name in systems}
    return known | {name: Measure(name, ".4g") for name in own_scores}


def scorer_notes(about: Mapping[str, Any]) -> list[str]:
    """From an evaluation's `scorers`: how good the judge is, and what the scorers assumed."""
    notes = []
    if size := about.get("judge_sentences"):
        right = Number(about["judge_accuracy"], ".1%", *about["judge_interval"])
        notes.append(
            f"The style judge ({about['judge']}) is right on {right} ({right.interval}) of "
            f"{size:,} {about['judge_tested_on']}."
        )
    if meaning := about.get("meaning"):
        verb = "change" if meaning == "changed" else "keep"
        notes.append(f"Similarity takes the style to {verb} the meaning.")
    if surface := about.get("surface"):
        notes.append(f"Style includes: {', '.join(surface)}.")
    labels = ((LEADERBOARD[name].label, text) for name, text in about.get("sacrebleu", {}).items())
    return notes + [
        f"{label} is sacreBLEU's, against the references: {text}." for label, text in labels
    ]


def estimates(
    systems: pd.DataFrame, intervals: pd.DataFrame, measures: Measures
) -> dict[str, dict[str, Number]]:
    """A result's values by system and metric, for those `measures` that it has."""
    bounds = intervals.set_index(["system", "metric"])[["low", "high"]].T.to_dict("list")
    specs = {metric: measure.spec for metric, measure in measures.items() if metric in systems}
    return {
        str(name): {m: Number(row[m], specs[m], *bounds.get((name, m), ())) for m in specs}
        for name, row in systems.to_dict("index").items()
    }


def numbers(intervals: pd.DataFrame, measures: Measures) -> dict[str, dict[str, Number]]:
    """By system, those rows of `intervals` that are one of `measures` or a control of one."""
    found: dict[str, dict[str, Number]] = {}
    for row in intervals.to_dict("records"):
        if measure := measures.get(row["metric"].removesuffix("_chance").removesuffix("_noise")):
            number = Number(row["value"], measure.spec, row["low"], row["high"])
            found.setdefault(row["system"], {})[row["metric"]] = number
    return found


class Comparison(NamedTuple):
    """System `a` minus system `b`, for each metric."""

    a: str
    b: str
    pairs: int
    differences: dict[str, Number]


def differences(comparisons: pd.DataFrame, measures: Measures) -> list[Comparison]:
    """A result's `comparisons` for each two systems. Shares differ by percentage points."""
    found: dict[tuple[str, str], Comparison] = {}
    for row in comparisons[comparisons["metric"].isin(list(measures))].to_dict("records"):
        a, b, spec = row["a"], row["b"], measures[row["metric"]].spec
        scale = 100 if spec.endswith("%") else 1
        value, low, high = (scale * row[key] for key in ("difference", "low", "high"))
        number = Number(value, "+" + spec.replace("%", "f"), low, high, row["p_holm"])
        found.setdefault((a, b), Comparison(a, b, row["pairs"], {}))
        found[a, b].differences[row["metric"]] = number
    return list(found.values())


def notebook_html(tables: Iterable[pd.DataFrame], warnings: Iterable[str]) -> str:
    """Tables and warnings for a notebook, in which no text is markup or mathematics."""
    shown = [table.to_html(float_format="{:.3f}".format, na_rep=DASH) for table in tables]
    shown += [f"<p>Warning: {html.escape(warning)}</p>" for warning in warnings]
    return "".join(shown).replace("$", "<span>$</span>")


def latex_table(alignment: str, header: list[str], body: list[str], caption: str) -> str:
    """A `table*` environment that fits the text width, around lines that are LaTeX already."""
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}, and LuaLaTeX for names in other scripts",
        r"\begin{table*}",
        r"\centering",
        r"\begin{adjustbox}{max width=\textwidth}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        rf"\caption{{{caption}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def sweep_grid(sweep: pd.DataFrame) -> tuple[list[str], dict[Any, list[tuple[float, float]]]]:
    """A heading for each p0 and, by system and f0, the pivot share and its chance level at each."""
    keys = product(sweep["system"].unique(), sweep["f0"].unique().tolist())
    grid: dict[Any, list[tuple[float, float]]] = {key: [] for key in keys}
    for row in sweep.drop_duplicates(["system", "p0", "f0"]).to_dict("records"):
        grid[row["system"], row["f0"]].append((row["pivot_share"], row["pivot_share_chance"]))
    return [f"p0 = {p0:g}" for p0 in sweep["p0"].unique()], grid
