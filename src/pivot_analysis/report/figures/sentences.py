"""Figures 1, 2, 4, 6 and 7: example sentences and pairs, under the `paper` protocol."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.report.figures.canvas import WIDTH, Canvas, Word, marked, plain
from pivot_analysis.report.figures.style import MUTED, colour, empty_figure
from pivot_analysis.study.dataset import LEGIBLE_LENGTH
from pivot_analysis.study.results import Results, Row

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


def _only_swaps_pivots(row: Row) -> bool:
    """Whether a pair replaces words in place, and each of them by a pivot for a pivot."""
    changed = [
        mark
        for side in ("source", "output")
        for word, masked, mark in zip(
            row[side].split(), row[f"masked_{side}"].split(), row[f"{side}_marks"], strict=True
        )
        if word != masked
    ]
    return row["distance"] == 0 and bool(changed) and all(changed)


def _drawn_pairs(results: Results, role: str) -> list[Row]:
    """The drawn pairs of all unflagged systems: those of `role` first, and the baseline's last."""
    rows = results.sound_rows("pair_examples")
    return sorted(rows, key=lambda row: (row["role"] != role, row["system_kind"] == "baseline"))


def figure1(results: Results) -> Figure:
    """Pairs in which a system replaces pivots and nothing else, CG's if there are any."""
    rows = list(filter(_only_swaps_pivots, _drawn_pairs(results, "CG")))
    if not rows:
        return empty_figure("No pair that this run drew replaces pivots alone.")
    which = {"dataset": rows[0]["dataset"], "system": rows[0]["system"]}
    classes = results.classes(which["dataset"])
    canvas = Canvas()
    title = f"{results.label(which['dataset'])}, {which['system']}."
    canvas.heading([*plain(title, bold=True), *_legend(classes)])
    for row in [row for row in rows if which.items() <= row.items()][:SHOWN]:
        source = [plain("source", MUTED), marked(row["source"], row["source_marks"], classes)]
        output = marked(row["output"], row["output_marks"], classes)
        canvas.flow([source, [plain(f"rewritten as {row['target']}", MUTED), output]])
    share = results.one("audit", **which, protocol="paper", metric="kind_pivot_swap")["value"]
    note = (
        "These are the pairs of a seeded draw that replace pivots and nothing else. With the "
        f"tuned lexicon, {share:.0%} of this system's pairs are pivot swaps."
    )
    return _with_footnote(canvas, results, note)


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


def figure4(results: Results) -> Figure:
    """From pivots to classification and transfer, where the effect is strongest and weakest."""
    accuracy = results.test_accuracies("pivot", "paper")
    quotable = [name for name in accuracy if not results.editions[name].offensive]
    if not quotable:
        return empty_figure("This run has no corpus that has an accuracy and can be quoted.")
    quotable.sort(key=lambda name: -accuracy[name]["value"])
    titles = {quotable[0]: "Strongest pivot effect:", quotable[-1]: "Weakest pivot effect:"}
    canvas = Canvas()
    for dataset, title in titles.items():
        rank = plain(title, MUTED) if len(titles) > 1 else []
        canvas.heading([*rank, *plain(results.label(dataset), bold=True)])
        steps = (_pivots_box, _classification_box, _transfer_box)
        canvas.flow([step(results, dataset) for step in steps])
    note = (
        "Datasets are ranked by the pivot classifier's accuracy, without offensive ones. "
        f"{_SAMPLING_NOTE} The accuracy and the swap have thresholds of their own, and random "
        "replaces as many words at random."
    )
    return _with_footnote(canvas, results, note)


def _pivots_box(results: Results, dataset: str) -> list[list[Word]]:
    lines = [plain("Pivots mark a class", bold=True)]
    for position, name in enumerate(results.classes(dataset)[:_MAX_CLASSES]):
        rows = results.rows("strong_pivots", dataset=dataset, **{"class": name})
        words = ", ".join(row["word"] for row in rows[:5]) or "(no pivots)"
        lines.append([*plain(f"{name}:", MUTED), *plain(words, colour(position), True)])
    return lines


def _classification_box(results: Results, dataset: str) -> list[list[Word]]:
    classes = results.classes(dataset)
    lines = [plain("Their votes classify a sentence", bold=True)]
    if row := results.row("examples", dataset=dataset, case="pivots"):
        label = plain(row["class"], colour(classes.index(row["class"])))
        lines += [marked(row["text"], row["marks"], classes), [Word("→", MUTED), *label]]
    accuracy = results.test_accuracies("pivot", "paper")[dataset]["value"]
    chance = results.one("health", dataset=dataset)["chance"]
    value = plain(f"Accuracy {accuracy:.1%}", bold=True)
    return [*lines, [*value, *plain(f"(chance {chance:.0%})", MUTED)]]


def _transfer_box(results: Results, dataset: str) -> list[list[Word]]:
    lines = [plain("Swapping them transfers it", bold=True)]
    pairs = [
        (normalize([row["source"]])[0].split(), row["output"].split(), row["target"])
        for row in results.rows("swap_examples", dataset=dataset)
    ]
    edited = [pair for pair in pairs if pair[0] != pair[1] and len(pair[0]) == len(pair[1])]
    if edited:
        shortest, longest = LEGIBLE_LENGTH
        source, output, target = max(edited, key=lambda pair: shortest <= len(pair[0]) <= longest)
        marks = [target if old != new else "" for old, new in zip(source, output, strict=True)]
        lines.append(
            [Word(word, bold=bool(mark)) for word, mark in zip(source, marks, strict=True)]
        )
        lines.append([Word("→", MUTED), *marked(" ".join(output), marks, results.classes(dataset))])
    swap = results.one("swap", dataset=dataset, rewrite="swap")["value"]
    random = results.one("swap", dataset=dataset, rewrite="random")["value"]
    value = plain(f"Success {swap:.1%}", bold=True)
    return [*lines, [*value, *plain(f"(random {random:.0%})", MUTED)]]


def figure6(results: Results) -> Figure:
    """Three pairs of each CG, before and after."""
    canvas = Canvas()
    for dataset in _datasets(results):
        classes, label = results.classes(dataset), results.label(dataset)
        rows = results.rows("pair_examples", dataset=dataset, role="CG")
        for system in dict.fromkeys(row["system"] for row in rows):
            flag = ", flagged" if results.failure({"dataset": dataset, "system": system}) else ""
            canvas.heading([*plain(f"{label}, {system}{flag}.", bold=True), *_legend(classes)])
            for row in [row for row in rows if row["system"] == system][:SHOWN]:
                canvas.labelled("before", marked(row["source"], row["source_marks"], classes), 44)
                canvas.labelled("after", marked(row["output"], row["output_marks"], classes), 44)
                canvas.y += 4
    return _with_footnote(canvas, results, f"{_SAMPLING_NOTE} Copies are left out.")


def figure7(results: Results) -> Figure:
    """A pair at masked distance 0 and one above it, as written and as masked."""
    at_zero = [row for row in _drawn_pairs(results, "CG") if row["distance"] == 0]
    above = [row for row in _drawn_pairs(results, "CA") if row["distance"] > 0]
    if not at_zero and not above:
        return empty_figure("This run has no pair that can be quoted.")
    canvas = Canvas()
    for row in [*at_zero[:1], *above[:1]]:
        classes = results.classes(row["dataset"])
        title = f"Distance {row['distance']}: {results.label(row['dataset'])}, {row['system']}."
        canvas.heading([*plain(title, bold=True), *_legend(classes)])
        written = [plain("source and output", MUTED)]
        masked = [plain("with the modified words masked", MUTED)]
        for side in ("source", "output"):
            written.append(marked(row[side], row[f"{side}_marks"], classes))
            both = zip(row[f"masked_{side}"].split(), row[side].split(), strict=True)
            masked.append(
                [Word(new) if new == old else Word(new, MUTED, True) for new, old in both]
            )
        canvas.flow([written, masked])
    note = "The distance is Levenshtein's, over words. Each pair is the first of a seeded draw."
    return _with_footnote(canvas, results, note)


FIGURES = {draw.__name__: draw for draw in (figure1, figure2, figure4, figure6, figure7)}
