"""What an evaluation measured and how: for the terminal, captions and a methods section."""

from dataclasses import replace

from pivot_analysis.audit.coverage import MOST_LOST
from pivot_analysis.evaluation.measures import LEADERBOARD, own_measures
from pivot_analysis.evaluation.result import COPY, EvaluationResult, ranking_measure
from pivot_analysis.measures import Measure, Measures
from pivot_analysis.report.formats import Number, measured
from pivot_analysis.stats import RESAMPLES
from pivot_analysis.version import __version__


def leaderboard_measures(result: EvaluationResult) -> dict[str, Measure]:
    """The main measures that a result has, starting with the one that ranks it."""
    found = measured(result.systems, LEADERBOARD | own_measures(result.own_scores))
    first = ranking_measure(result.systems)
    return {first: found[first]} | found if first else found


def judge_note(result: EvaluationResult) -> str:
    """How good the judge is, if it was tested and used."""
    about = result.scorers
    if not about["judge_sentences"] or result.systems["acc"].isna().all():
        return ""
    right = Number(about["judge_accuracy"], ".1%", *about["judge_interval"])
    return (
        f"The style judge ({about['judge']}) is right on {right} ({right.interval}) of "
        f"{about['judge_sentences']:,} {about['judge_tested_on']}."
    )


def scorer_notes(result: EvaluationResult) -> list[str]:
    """How good the judge is, what the scorers assumed, and what the controls answered."""
    about, notes = result.scorers, list(filter(None, [judge_note(result)]))
    if about.get("chosen_by_language"):
        notes.append(f"The sources are not English, so the {about['set']} scorers were chosen.")
    if about["meaning"]:
        verb = "change" if about["meaning"] == "changed" else "keep"
        notes.append(f"Similarity takes the style to {verb} the meaning.")
    if about["surface"]:
        notes.append(f"Style includes: {', '.join(about['surface'])}.")
    if about["fitted_to"]:
        notes.append(f"The score was fitted to {about['fitted_to']}.")
    sizes = result.systems["pairs"]
    if sizes[COPY] < sizes[~result.systems["control"]].max():
        notes.append(f"The controls answer a sample of {sizes[COPY]:,} pairs.")
    if gaps := about.get("without_references"):
        notes.append(f"Scores that need references leave out up to {gaps:,} pairs without any.")
    for key, signature in about["sacrebleu"].items():
        if result.systems[key].notna().any():
            notes.append(f"The signature of {LEADERBOARD[key].label} is {signature}.")
    return notes


def marks(result: EvaluationResult) -> list[str]:
    """What a table's bold and † mean, and which systems cannot have them."""
    real = result.systems[~result.systems["control"]]
    notes = [
        "The best system is in bold, and † marks one that is worse than it (paired test, "
        "p < 0.05 after Holm's correction)."
    ]
    if (real.filter(["missing", "failed"]) > 0).any(axis=None):
        notes.append(
            f"One that lacks over {MOST_LOST:.0%} more sources than another, or for perplexity "
            "fails that much more often, is never best."
        )
    if "flagged" in real:
        notes.append("Flagged systems get neither mark.")
    return notes if len(real) > 1 else []


def caption(result: EvaluationResult, measures: Measures) -> str:
    """For a table of `measures`: its size and marks, and what each column is."""
    sizes = result.systems.loc[~result.systems["control"], "pairs"]
    pairs = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
    notes = [f"Results on {pairs} pairs a system, by the {result.scorers['set']} scorers."]
    notes += marks(result)
    if withheld := result.scorers.get("withheld"):
        notes += ["A dash marks a withheld value.", *withheld]
    return " ".join([*notes, *_columns(measures), *_scorers(result), *scorer_notes(result)])


def methods_paragraph(result: EvaluationResult, measures: Measures) -> str:
    """For a paper's methods section, beside a table of `measures`."""
    opening = (
        f"Systems were evaluated with pivot-analysis {__version__} and the "
        f"{result.scorers['set']} scorers."
    )
    statistics = (
        f"Intervals are 95% expanded percentile intervals from {RESAMPLES:,} bootstrap resamples "
        "of the sources. Systems are compared by paired permutation tests on the sources that they "
        "share, with Holm's correction."
    )
    parts = [opening, *_scorers(result), *scorer_notes(result), *_columns(measures), statistics]
    return " ".join(parts)


def _columns(measures: Measures) -> list[str]:
    """Each definition, with the range that a table prints."""
    printed = (
        replace(m, range="0 to 100") if m.percent_in_tables else m for m in measures.values()
    )
    return [f"{measure.label}: {measure.description}" for measure in printed]


def _scorers(result: EvaluationResult) -> list[str]:
    about = result.scorers
    sentences = [f"{aspect.capitalize()} is {how}." for aspect, how in about["methods"].items()]
    if result.systems["j"].notna().any():
        sentences.append(f"J takes their {about['joint'].replace('-', ' ')}.")
    if about["revisions"]:
        models = (f"{name} at {revision[:12]}" for name, revision in about["revisions"].items())
        sentences.append(f"The models' revisions, or a folder's checksum, are {', '.join(models)}.")
    return sentences
