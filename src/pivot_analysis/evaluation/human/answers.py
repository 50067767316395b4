"""Reading raters' answers back, as sheets or as platforms export them, and how far raters agree."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis import stats
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.human.preferences import as_shown
from pivot_analysis.evaluation.platforms import (
    is_rejected,
    one_answer_a_row,
    require_one_question,
    unwrapped,
)
from pivot_analysis.inputs.columns import named_column, only
from pivot_analysis.inputs.joins import OWN, join, place_of, report, require_one, rows_of
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import Source
from pivot_analysis.inputs.names import column_key, label_key
from pivot_analysis.inputs.notes import Notes, Reading
from pivot_analysis.inputs.options import FileOptions
from pivot_analysis.inputs.table import open_table
from pivot_analysis.messages import listing, quoted
from pivot_analysis.options import key_values, option
from pivot_analysis.storage import StrPath

CHOICES = ("a", "b", "tie")
_SPELLINGS = {
    **dict.fromkeys(("a", "left", "first"), "a"),
    **dict.fromkeys(("b", "right", "second"), "b"),
    **dict.fromkeys(("tie", "t", "=", "'=", "same", "equal", "both", "neither"), "tie"),
}
_AROUND_CHOICE = re.compile(r"^(text|option|rewrite|output|response|sentence)[ _]?| is better$")
#: The keys of the usual names of further columns, best first.
_NAMES = {
    "source": ["source"],
    "a": ["a", "texta", "optiona", "rewritea", "outputa", "responsea", "left", "first"],
    "b": ["b", "textb", "optionb", "rewriteb", "outputb", "responseb", "right", "second"],
    "time": ["time", "updatedat", "submittime", "timestamp", "createdat", "recordeddate"],
}
_EPOCH_FROM = 1e9  # A smaller number is a duration, and no time of day.


@dataclass(frozen=True)
class AnswerOptions(FileOptions):
    """How to read raters' answers."""

    id_column: str | None = option(None, "default: the one with the key's ids", metavar="C")
    choice_column: str | None = option(None, "default: found by name or content", metavar="C")
    rater_column: str | None = option(None, "default: by name, or a rater a file", metavar="C")
    choices: Mapping[str, str] | None = option(
        None, "which of a, b and tie each answer is", metavar="0=a,1=b", type=key_values
    )


def read_answers(
    files: Sequence[StrPath], key: pd.DataFrame, options: AnswerOptions | None = None
) -> tuple[pd.DataFrame, list[Reading], list[str]]:
    """`rater`, `id` and `choice` from filled sheets, how those were read, and any warnings.

    Without a column of raters, each file is one rater.
    """
    options = options or AnswerOptions()
    notes = Notes()
    paths = list({os.path.realpath(file): file for file in files}.values())
    stems = [re.sub(r" ?\(\d+\)$", "", Path(path).stem).casefold() for path in paths]  # as `a (1)`
    in_folders = [str(Path(path).with_name(stem)) for path, stem in zip(paths, stems, strict=True)]
    names = stems if len(set(stems)) == len(set(in_folders)) else in_folders
    parts, rejected, readings = [], set(), []
    for path, name in zip(paths, names, strict=True):
        table = one_answer_a_row(open_table(Source(path, options, notes), whole=True), key)
        roles = _roles(table, key, options)
        rows = rows_of(table, roles)
        require_one_question(rows)
        if {"rater", "id"} <= set(rows):
            refused = rows[is_rejected(rows)]
            rejected |= set(zip(refused["rater"].map(label_key), refused["id"], strict=True))
        rows = _answered(rows, name, notes)
        rows["choice"] = _choices(rows, options.choices)
        parts.append(_held_against(key, rows, notes))
        origin = None if "rater" in roles else f"one rater, {quoted(name)}"
        readings.append(table.reading(roles, len(rows), origin))
    answers = pd.concat(parts, ignore_index=True)
    later = answers.set_index(["rater", "id"]).index.isin(list(rejected))
    report(answers[later], "skipped {} that another row lists as rejected or returned", notes)
    answers = _latest(answers[~later], notes)
    answers = answers[["rater", "id", "choice"]].sort_values(["rater", "id"], ignore_index=True)
    return answers, readings, notes.messages()


def _roles(table: Table, key: pd.DataFrame, options: AnswerOptions) -> dict[str, int]:
    """The columns that are stated, or else are known by their names or their cells."""
    keys = [column_key(name) for name in table.columns]
    # An uploaded sheet comes back with its empty column choice, beside the platform's own.
    empty = [i for i, cells in enumerate(table.sample) if not cells]
    roles = {r: named_column(table, r, options.column(r), empty) for r in ("choice", "rater")}
    for role, names in _NAMES.items():
        roles[role] = next((keys.index(name) for name in names if name in keys), None)
    cells = [{label_key(unwrapped(cell)) for cell in each} for each in table.sample]
    known = set(key["id"].map(label_key))
    with_ids = [i for i, each in enumerate(cells) if each & known]
    # Label Studio overwrites the id with its task's number. Then the texts identify the pair.
    has_texts = roles["a"] is not None and roles["b"] is not None
    is_numbered = "id" not in keys or all(map(str.isdecimal, cells[keys.index("id")]))
    if options.column("id") or not (with_ids or (has_texts and is_numbered)):
        roles["id"] = named_column(table, "id", options.column("id") or "id")
    else:
        roles["id"] = next(iter(with_ids), None)
    if roles["choice"] is None:
        coding = {*_SPELLINGS, *map(label_key, options.choices or ())}
        bare = [{_AROUND_CHOICE.sub("", cell) for cell in each} for each in cells]
        found = [i for i, each in enumerate(bare) if each and each <= coding]
        found = [i for i in found if i not in roles.values()]
        roles["choice"] = only(table, "choice", found or [i for i in empty if keys[i] == "choice"])
    return {role: i for role, i in roles.items() if i is not None}


def _answered(rows: pd.DataFrame, file_name: str, notes: Notes) -> pd.DataFrame:
    """The rows that count, each with its rater. Names that differ only in case are one rater."""
    refused = is_rejected(rows)
    blank = (rows["choice"] == "") & ~refused
    if (blank | refused).all():
        raise InputError(
            f"{rows['file'].iloc[0]}: has no answers. Write a, b or tie in the column choice, or "
            "name another with --choice-column."
        )
    report(rows[refused], "skipped {} that the platform lists as rejected or returned", notes)
    report(rows[blank], "skipped {} without an answer", notes)
    rows = rows[~refused & ~blank].reset_index(drop=True)
    if "rater" not in rows or (rows["rater"] == "").all():
        return rows.assign(rater=file_name, is_named=False)
    if (rows["rater"] == "").any():
        raise InputError(
            f"{place_of(rows[rows['rater'] == ''])}: this answer has no rater. Fill it in, or "
            "name another column with --rater-column."
        )
    return rows.assign(rater=rows["rater"].map(label_key), is_named=True)


def _choices(rows: pd.DataFrame, stated: Mapping[str, str] | None) -> pd.Series:
    """Each answer as a, b or tie. Of numbers, only 1 beside 2 and no other can be read one way."""
    written = rows["choice"].map(unwrapped).map(label_key)
    given = {label_key(str(code)): label_key(str(name)) for code, name in (stated or {}).items()}
    if not set(given.values()) <= set(CHOICES):
        raise InputError(
            f"--choices maps answers to a, b or tie, not to {listing(given.values())}."
        )
    numbers = sorted(set(written[written.str.fullmatch(r"[-+]?\d+")]))
    coding = _SPELLINGS | ({"1": "a", "2": "b"} if numbers == ["1", "2"] and not given else {})
    choices = written.map(lambda cell: given.get(cell, coding.get(_AROUND_CHOICE.sub("", cell))))
    if choices.isna().any():
        first = written[choices.isna()].iloc[0]
        problem = f"the choice {quoted(rows['choice'][choices.isna()].iloc[0])} is not a, b or tie"
        if first in numbers:
            problem = f"the choices {listing(numbers)} could be read in several ways"
        raise InputError(
            f"{place_of(rows[choices.isna()])}: {problem}. Say what each means, as in "
            "--choices 0=a,1=b,2=tie, or correct it."
        )
    return choices


def _plain(texts: pd.Series) -> pd.Series:
    """Texts in a form that is equal for a system's own and for what the sheet shows of it."""
    shown = as_shown(pd.Series(as_shown(texts.str.lstrip("'"))))
    return pd.Series(normalize(shown), texts.index).str.replace(" ", "")


def _held_against(key: pd.DataFrame, rows: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """The rows with the key's ids. Any texts must be the key's, if perhaps on swapped sides."""
    sides = [side for side in ("source", "a", "b") if side in rows]
    ours = rows.assign(**{side: _plain(rows[side]) for side in sides})
    theirs = key.assign(**{side: _plain(key[side]) for side in ("source", "a", "b")})
    theirs = theirs.assign(file="the key", unit="pair", place=np.arange(len(key)) + 1)
    swapped = theirs.rename(columns={"a": "b", "b": "a"}).assign(swapped=True)
    both = pd.concat([theirs.assign(swapped=False), swapped], ignore_index=True)
    if "id" in rows:
        unknown = join(rows, key, ["id"], "many_to_many").left < 0
        if unknown.any():
            raise InputError(
                f"{place_of(rows[unknown])}: the id {quoted(rows['id'][unknown].iloc[0])} is not "
                "in the key. Give this sheet's key, or name the ids' column with --id-column."
            )
    candidates = both if {"a", "b"} & set(sides) else both[: len(key)]
    on = [*rows.columns.intersection(["id"]), *sides]
    advice = "Keep the sheet's column id in the answers."
    partners = join(ours, candidates, on, "many_to_one", ["id", "swapped"], advice).partners()
    if (partners < 0).any():
        raise InputError(
            f"{place_of(rows[partners < 0])}: its texts differ from those in the key. Give the key "
            "of this sheet, and keep each row's cells together."
        )
    found = candidates.iloc[partners].set_axis(rows.index)
    _refuse_other_sides(rows, found, set(both["a"]))
    message = "swapped the choice in {} whose texts are on other sides than in the key"
    report(rows[found["swapped"]], message, notes)
    choices = rows["choice"].mask(found["swapped"], rows["choice"].replace({"a": "b", "b": "a"}))
    return rows.assign(id=found["id"], choice=choices)


def _refuse_other_sides(rows: pd.DataFrame, found: pd.DataFrame, outputs: set[str]) -> None:
    """Two further columns of the key's `outputs` may show that raters saw other sides or pairs."""
    own = [name for name in rows if name.startswith(OWN)]
    if "a" in rows:
        own = [c for c in own if column_key(c.removeprefix(OWN)) in _NAMES["a"] + _NAMES["b"]]
    texts = {name: _plain(rows[name]) for name in own}
    shown = [name for name in own if texts[name].isin(outputs).mean() > 0.5]
    sides = ["a" if (texts[name] == found["a"]).all() else "b" for name in shown]
    in_place = all((texts[c] == found[side]).all() for c, side in zip(shown, sides, strict=True))
    if "a" in rows:
        expected = ["a" if column_key(c.removeprefix(OWN)) in _NAMES["a"] else "b" for c in shown]
    else:
        expected = ["a", "b", *sides[2:]]
    if len(shown) > 1 and (not in_place or sides != expected):
        raise InputError(
            f"{rows['file'].iloc[0]}: the texts in {listing(c.removeprefix(OWN) for c in shown)} "
            "are not where the key has them. Keep two such columns, a and b, as raters saw them."
        )


def _latest(answers: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """Each rater's last answer to each pair."""
    each = ["rater", "id"]
    unnamed = answers[~answers["is_named"]]
    own = [name for name in answers if name.startswith(OWN)]
    advice = "If they are two raters' answers, name the raters' column with --rater-column."
    require_one(unnamed, each, own, "a pair", advice)
    disputed = answers.groupby(each)["choice"].transform("nunique") > 1
    # Each installation of Label Studio numbers its annotators from 1.
    numbered = answers[disputed & answers["rater"].str.isdecimal()].drop_duplicates([*each, "file"])
    made = numbered.assign(made=numbered.get(f"{OWN}created_at", numbered["file"]))
    advice = "That number may be two people. Give them names, or keep only the later file."
    require_one(made, each, ["made"], "a rater's number and a pair", advice)
    order = pd.Series(0.0, answers.index)
    if disputed.any():
        order[disputed] = _order(answers, disputed)
    is_last = ~(order < order.groupby([answers["rater"], answers["id"]]).transform("max"))
    advice = "Nothing says which answer is the later. Remove the other, or add a column time."
    require_one(answers[is_last], each, ["choice"], "a rater and a pair", advice)
    kept = answers[is_last].drop_duplicates(each)
    report(answers.drop(kept.index), "skipped {} that the same rater answered again", notes)
    return kept


def _order(answers: pd.DataFrame, disputed: pd.Series) -> pd.Series:
    """A number that is higher for the later of a rater's answers, and equal if that is unknown."""
    rows = answers[disputed]
    if "time" in rows:
        times = _times(rows["time"].fillna(""))
        if times.notna().all():
            return times.rank(method="dense")
    # A rater's later file holds every pair of the earlier one, and more.
    ids = answers.groupby(["rater", "file"])["id"].agg(set)
    keys = zip(rows["rater"], rows["file"], strict=True)
    earlier = [sum(other < ids[rater, file] for other in ids[rater]) for rater, file in keys]
    return pd.Series(earlier, rows.index)


def _times(cells: pd.Series) -> pd.Series:
    """Times in ISO 8601, as MTurk writes them, or since 1970. Day and month are never guessed."""
    if cells.str.fullmatch(r"\d+(\.\d*)?").all():
        return cells.astype(float).where(lambda numbers: numbers > _EPOCH_FROM)
    mturk = cells.str.replace(" PST ", " -0800 ").str.replace(" PDT ", " -0700 ")
    found = pd.to_datetime(mturk, format="%a %b %d %H:%M:%S %z %Y", utc=True, errors="coerce")
    if found.notna().all():
        return found
    return pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")


def rater_agreement(answers: pd.DataFrame, key: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """On the pairs with two answers or more: the share that agree, and Krippendorff's alpha.

    Intervals resample sources, since a sheet may show one source many times.
    """
    counts = pd.crosstab(answers["id"], answers["choice"]).reindex(columns=CHOICES, fill_value=0)
    shared = counts[counts.sum(axis=1) >= 2]
    source_of = dict(zip(key["id"], normalize(key["source"]), strict=True))
    votes, sources = shared.to_numpy(float), shared.index.map(source_of).to_numpy()
    n = votes.sum(axis=1)
    matches = (votes * (votes - 1)).sum(axis=1)
    agreement = alpha = stats.MISSING
    if len(votes):
        agreeing, compared, *columns = stats.group_sums(
            sources, matches, n * (n - 1), matches / (n - 1), *votes.T
        )
        agreement = stats.share_interval(agreeing, compared, seed)
        resampled = _alpha(stats.bootstrap_sums(*columns, seed=seed))
        alpha = stats.percentile_interval(float(_alpha(np.sum(columns, axis=1))), resampled)
    return {
        "raters": answers["rater"].nunique(),
        "answers": len(answers),
        "choices": counts.sum().to_dict(),
        "shared_pairs": len(votes),
        "agreement": agreement._asdict(),
        "alpha": alpha._asdict(),
    }


def _alpha(sums: np.ndarray) -> np.ndarray:
    """Nominal alpha from the matching coincidences and the count of each choice."""
    matching, by_choice = sums[..., 0], sums[..., 1:]
    n = by_choice.sum(axis=-1)
    expected = n * n - (by_choice**2).sum(axis=-1)
    return 1 - (n - 1) * (n - matching) / np.where(expected > 0, expected, np.nan)


def system_wins(answers: pd.DataFrame, key: pd.DataFrame) -> dict[str, float]:
    """The share of its comparisons that each system won. A tie counts half."""
    both = answers.merge(key, on="id")
    for_a = both["choice"].map({"a": 1.0, "b": 0.0, "tie": 0.5})
    wins = pd.concat([for_a.set_axis(both["system_a"]), (1 - for_a).set_axis(both["system_b"])])
    return wins.groupby(level=0).mean().sort_values(ascending=False, kind="stable").to_dict()
