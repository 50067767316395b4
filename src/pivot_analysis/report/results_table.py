"""The results table of a paper, in LaTeX, Markdown, CSV and HTML."""

import html
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.leaderboard import standings
from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.messages import listing, quoted
from pivot_analysis.report import formats
from pivot_analysis.report.escape import escape_latex, escape_markdown, escape_terminal
from pivot_analysis.report.formats import Measure, Number

DEFAULT_COLUMNS = ("acc", "sim", "pp", "ref_bleu", "ref_chrf", "bleu", "j", "score")
_LESS_IS_BETTER = ("pp", "pp_corpus", "success_by_content")
_PERCENT = ("bleu", "chrf", "chrf_corpus_mask", "chrf_outside_mask")
"""These are printed from 0 to 100, as sacreBLEU does."""
MEASURES = formats.LEADERBOARD | formats.OTHERS | formats.CONTENT
MEASURES |= {
    "fluent": Measure("Fluent", ".1%"),
    "sim_vectors": Measure("Word vectors", ".3f"),
    "chrf_corpus_mask": Measure("Self-chrF, corpus mask", ".3f"),
    "chrf_outside_mask": Measure("Self-chrF, outside list", ".3f"),
}
_ALPHA = 0.05


class Column(NamedTuple):
    """A measure for all pairs, or for those with one `target`."""

    target: str
    metric: str
    label: str
    less_is_better: bool

    @property
    def group(self) -> str:
        return self.target and f"To {self.target}"


class Cell(NamedTuple):
    """A value, whether it is the best of its column, and the test against the best."""

    number: Number
    best: bool = False

    @property
    def worse(self) -> bool:
        return self.number.p < _ALPHA


@dataclass(frozen=True, repr=False)
class ResultsTable:
    """Systems by measures, with the controls last."""

    columns: Sequence[Column]
    rows: dict[str, list[Cell]]
    controls: Sequence[str]
    note: str
    signature: str

    def to_frame(self) -> pd.DataFrame:
        """Unrounded values. Each has its `_low`, `_high`, `_best`, and `_p` against the best."""
        names = [
            "_".join(filter(None, [c.metric, c.target and "to", c.target])) for c in self.columns
        ]
        suffixes = ("", "_low", "_high", "_best", "_p")
        rows = [
            [system, system in self.controls]
            + [x for n, best in cells for x in (n.value, n.low, n.high, best, n.p)]
            for system, cells in self.rows.items()
        ]
        headings = ["system", "control", *(name + s for name in names for s in suffixes)]
        return pd.DataFrame(rows, columns=headings)

    def to_markdown(self) -> str:
        """A pipe table and its note."""
        headings = [escape_markdown(heading) for heading in self._headings()]
        rule = ["---", *["---:"] * len(self.columns)]
        body = self._body(escape_markdown, "**%s**", "†")
        lines = [f"| {' | '.join(line)} |" for line in (headings, rule, *body)]
        notes = map(escape_markdown, [self.note, f"Signature: {self.signature}"])
        return "\n\n".join(["\n".join(lines), *notes]) + "\n"

    def to_latex(self) -> str:
        """A `table*` environment that fits the text width."""

        def text(value: str) -> str:
            return escape_latex(value).replace("–", "--").replace("†", r"$\dagger$")

        def row(cells: Sequence[str]) -> str:
            return " & ".join(cells) + r" \\"

        arrows = {True: r"$\downarrow$", False: r"$\uparrow$"}
        header = [
            row(["System", *(f"{text(c.label)} {arrows[c.less_is_better]}" for c in self.columns)])
        ]
        if self.columns[0].target:
            spans = [
                (group, len(list(run))) for group, run in groupby(c.group for c in self.columns)
            ]
            width = spans[0][1]
            rules = (
                rf"\cmidrule(lr){{{2 + i * width}-{1 + (i + 1) * width}}}"
                for i in range(len(spans))
            )
            groups = (rf"\multicolumn{{{n}}}{{c}}{{{text(group)}}}" for group, n in spans)
            header = [row(["", *groups]), " ".join(rules), *header]
        body = [row(line) for line in self._body(text, r"\textbf{%s}", r"\rlap{$^\dagger$}")]
        body.insert(len(body) - len(self.controls), r"\midrule")
        # A signature has no spaces at which a line could end.
        caption = text(self.note).replace(r"\textbar{}", r"\textbar{}\allowbreak{}")
        table = formats.latex_table("l" + "r" * len(self.columns), header, body, caption)
        return f"% Signature: {escape_terminal(self.signature)}\n{table}"

    def to_html(self, warnings: Sequence[str] = ()) -> str:
        """A table for a notebook, followed by its note and by `warnings`."""

        def text(value: str) -> str:
            return html.escape(escape_terminal(value)).replace("$", "<span>$</span>")  # no MathJax

        head = "".join(f"<th>{text(heading)}</th>" for heading in self._headings())
        lines = (
            "".join(f"<td>{c}</td>" for c in line) for line in self._body(text, "<b>%s</b>", "†")
        )
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        notes = "".join(
            f"<p>{text(n)}</p>" for n in (self.note, *(f"Warning: {w}" for w in warnings))
        )
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{notes}"

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _headings(self) -> list[str]:
        labels = (": ".join(filter(None, [c.group, c.label])) for c in self.columns)
        arrows = ("↓" if column.less_is_better else "↑" for column in self.columns)
        return ["System", *map(" ".join, zip(labels, arrows, strict=True))]

    def _body(self, text: Callable[[str], str], bold: str, mark: str) -> Iterator[list[str]]:
        for system, cells in self.rows.items():
            values = [
                (bold if c.best else "%s") % text(str(c.number)) + mark * c.worse for c in cells
            ]
            yield [text(system), *values]


def results_table(
    result: EvaluationResult, columns: Sequence[str] | None, by_direction: bool
) -> ResultsTable:
    """The chosen measures, for all pairs together or for each target class apart."""
    chosen, is_control = _chosen(result, columns), result.systems["control"]
    parts = {"": (result.systems, result.intervals, result.comparisons)}
    if by_direction and result.scored is not None:
        parts = {
            str(target): standings(
                rows.reset_index(drop=True), result.own_scores, result.scorers["seed"]
            )
            for target, rows in result.scored.groupby("target")
        }
    controls = list(is_control.index[is_control])
    rows: dict[str, list[Cell]] = {n: [] for n in (*result.sentences["system"].unique(), *controls)}
    headings = []
    for target, part in parts.items():
        for metric, less in chosen.items():
            label, spec = MEASURES.get(metric, Measure(metric, ".4g"))
            percent = spec.endswith("%")
            headings.append(Column(target, metric, label + " (%)" * percent, less))
            scale, spec = (100, ".1f") if percent or metric in _PERCENT else (1, spec)
            cells = _cells(*part, metric, less, scale, spec)
            for name, row in rows.items():
                row.append(cells.get(name, Cell(Number(float("nan")))))
    return ResultsTable(headings, rows, controls, _note(result, list(chosen)), result.signature)


def _chosen(result: EvaluationResult, columns: Sequence[str] | None) -> dict[str, bool]:
    """For each measure, whether less is better."""
    known = list(result.intervals.dropna(subset="value")["metric"].unique())
    default = [name for name in (*DEFAULT_COLUMNS, *result.own_scores) if name in known]
    chosen = {}
    for entry in columns.split(",") if isinstance(columns, str) else columns or default:
        name = entry if entry in known else entry.removesuffix(":min")
        if name not in known:
            raise InputError(
                f"There is no column {quoted(name)}. Choose from {listing(known, 40)}."
            )
        chosen[name] = name != entry or name in _LESS_IS_BETTER
    return chosen


def _cells(
    systems: pd.DataFrame,
    intervals: pd.DataFrame,
    comparisons: pd.DataFrame,
    metric: str,
    less: bool,
    scale: int,
    spec: str,
) -> dict[str, Cell]:
    """The controls do not compete. Systems that print as the best does are best too."""
    real = systems.loc[~systems["control"], metric].dropna()
    best = None if real.empty else real.idxmin() if less else real.idxmax()
    p = {}
    for test in comparisons[comparisons["metric"] == metric].to_dict("records"):
        a_leads = test["difference"] < 0 if less else test["difference"] > 0
        ahead, behind = (test["a"], test["b"]) if a_leads else (test["b"], test["a"])
        if ahead == best and behind in real:
            p[behind] = test["p_holm"]
    numbers = {
        row["system"]: Number(
            scale * row["value"],
            spec,
            scale * row["low"],
            scale * row["high"],
            p.get(row["system"], float("nan")),
        )
        for row in intervals[intervals["metric"] == metric].to_dict("records")
    }
    tied = [
        name for name in real.index if len(real) > 1 and str(numbers[name]) == str(numbers[best])
    ]
    return {
        name: Cell(number, name in tied and not number.p < _ALPHA)
        for name, number in numbers.items()
    }


def _note(result: EvaluationResult, metrics: Sequence[str]) -> str:
    about, sizes = result.scorers, result.systems.loc[~result.systems["control"], "pairs"]
    pairs = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
    notes = [f"Results on {pairs} pairs a system, by the {about['set']} scorers."]
    if len(sizes) > 1:
        notes.append(
            "The best system is in bold, and † marks one that is worse than it (paired test, "
            f"p < {_ALPHA} after Holm's correction)."
        )
    if "bleu" in metrics:
        notes.append("Self-BLEU is against the source.")
    if "score" in metrics and about["score"] == "j":
        notes.append("The score is J.")
    if not set(metrics) & set(about.get("sacrebleu", {})):
        about = about | {"sacrebleu": {}}
    return " ".join(notes + formats.scorer_notes(about))
