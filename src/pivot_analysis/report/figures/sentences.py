"""Figures 2, 6 and 7: example sentences and pairs, under the `paper` protocol."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from pivot_analysis.report.figures.canvas import WIDTH, Canvas, Word, marked, plain
from pivot_analysis.report.figures.style import MUTED, colour
from pivot_analysis.study.results import Results

SHOWN = 3
_IN_THE_PAPER = ("yelp", "amazon", "gender")
_MAX_CLASSES = 8
_SAMPLING_NOTE = "Sentences are a seeded random draw, those of 5 to 14 words first."


def _datasets(results: Results) -> list[str]:
    """The paper's three and the user's own; failing those, any three that are not offensive."""
    showable = [name for name in results.datasets if not results.editions[name].offensive]
    chosen = [n for n in showable if n in _IN_THE_PAPER or not results.has_published_values(n)]
    return chosen or showable[:SHOWN]


def _legend(classes: Sequence[str]) -> list[Word]:
    names = (plain(name, colour(i), True) for i, name in enumerate(classes[:_MAX_CLASSES]))
    return [*plain("Pivots:", MUTED), *(word for name in names for word in name)]


def _with_footnote(canvas: Canvas, results: Results, note: str) -> Figure:
    at = results.settings["audit"]["examples"]
    canvas.heading(plain(f"{note} Pivots are those at p0 = {at['p0']}, f0 = {at['f0']}.", MUTED))
    return canvas.figure()


def figure2(results: Results) -> Figure:
    """For each class: ten strong pivots, three sentences with pivots and three without."""
    canvas, datasets = Canvas(), _datasets(results)
    for dataset in datasets:
        classes = results.classes(dataset)
        canvas.heading(plain(results.label(dataset), bold=True))
        top = bottom = canvas.y
        for position, name in enumerate(classes[:_MAX_CLASSES]):
            if position % 2 == 0:
                top = bottom
            canvas.y, which = top, {"dataset": dataset, "class": name}
            edges = (0, WIDTH / 2 - 6) if position % 2 == 0 else (WIDTH / 2 + 6, WIDTH)
            pivots = ", ".join(row["word"] for row in results.rows("strong_pivots", **which))
            canvas.write(plain(name, colour(position), True), *edges)
            canvas.write(plain(pivots or "(no pivots)", colour(position)), *edges)
            for case, title in (("pivots", "With pivots"), ("none", "Without pivots")):
                canvas.y += 3
                rows = results.rows("examples", **which, case=case)[:SHOWN]
                canvas.write(plain(title + ("" if rows else ": none"), MUTED), *edges)
                for row in rows:
                    canvas.write(marked(row["text"], row["marks"], classes), *edges)
            bottom = max(bottom, canvas.y + 3)
        canvas.y = bottom
    return _with_footnote(
        canvas, results, _SAMPLING_NOTE if datasets else "Offensive corpora are not quoted."
    )


def figure6(results: Results) -> Figure:
    """Three pairs of each CG, before and after."""
    canvas = Canvas()
    for dataset in _datasets(results):
        classes, label = results.classes(dataset), results.label(dataset)
        rows = results.rows("pair_examples", dataset=dataset, role="CG")
        if not rows:
            canvas.heading([*plain(f"{label}, CG:", bold=True), *plain("missing", MUTED)])
        for system in dict.fromkeys(row["system"] for row in rows):
            canvas.heading([*plain(f"{label}, {system}.", bold=True), *_legend(classes)])
            for row in [row for row in rows if row["system"] == system][:SHOWN]:
                canvas.labelled("before", marked(row["source"], row["source_marks"], classes), 44)
                canvas.labelled("after", marked(row["output"], row["output_marks"], classes), 44)
                canvas.y += 4
    return _with_footnote(canvas, results, f"{_SAMPLING_NOTE} Copies are left out.")


def figure7(results: Results) -> Figure:
    """One pair as written and as masked: the first drawn with a distance above 0, CA's if any."""
    canvas, rows = Canvas(), results.rows("pair_examples")
    if not rows:
        return _with_footnote(canvas, results, "This run has no pair that can be quoted.")
    row = min(rows, key=lambda row: (row["distance"] == 0, row["role"] != "CA"))
    classes = results.classes(row["dataset"])
    title = f"{results.label(row['dataset'])}, {row['system']}."
    canvas.heading([*plain(title, bold=True), *_legend(classes)])
    for side in ("source", "output"):
        canvas.labelled(side, marked(row[side], row[f"{side}_marks"], classes))
    canvas.heading(plain("With the modified words masked", bold=True))
    for side in ("source", "output"):
        both = zip(row[f"masked_{side}"].split(), row[side].split(), strict=True)
        canvas.labelled(
            side, [Word(new) if new == old else Word(new, MUTED, True) for new, old in both]
        )
    canvas.labelled("distance", plain(f"{row['distance']} (Levenshtein, over words)", bold=True))
    return _with_footnote(
        canvas, results, "The first pair of a seeded draw with a distance above 0."
    )
