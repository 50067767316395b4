"""Joining the rows of users' tables, so that each row counts once or is reported."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import TYPOGRAPHY, normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.names import natural_order
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import FileOptions
from pivot_analysis.messages import listing, plural, quoted

#: A table's own columns follow its roles, with this before their names.
OWN = "column "
INDEX = f"{OWN}pandas index"
_COUNTER = r"\D*(\d{1,15})"
_CHANCE_COUNTER = 5  # So few rows of ratings may run from 1 to 5 by chance.


class Matches(NamedTuple):
    """A number for each row of two tables. Rows match if theirs are equal, and -1 matches none."""

    left: np.ndarray
    right: np.ndarray

    def partners(self) -> np.ndarray:
        """For the n-th left row of a key, the n-th right row, starting again if need be, or -1."""
        order = np.append(np.argsort(self.right, kind="stable"), -1)
        start = np.searchsorted(self.right[order[:-1]], self.left)
        size = np.searchsorted(self.right[order[:-1]], self.left, "right") - start
        turn = pd.Series(self.left).groupby(self.left).cumcount().to_numpy()
        return np.where(self.left < 0, -1, order[start + turn % np.maximum(size, 1)])


def rows_of(table: Table, roles: Mapping[str, int]) -> pd.DataFrame:
    """A loaded table's trimmed cells by role, with each row's `file`, `unit` and `place`.

    `id_is_index` says that the `id` is only a DataFrame's index, which shows no order or repeat.
    """
    cells = {role: table.values(table.first, i, role).to_pandas() for role, i in roles.items()}
    own = table.frame.loc[:, ~table.frame.columns.duplicated()].add_prefix(OWN)
    made_id = len(table.columns) - 1 if table.id_is_index else None
    own = own if made_id is None else own.drop(columns=f"{OWN}id")
    rows = pd.concat([pd.DataFrame(cells), own.reset_index(drop=True)], axis=1)
    if table.index is not None:
        rows[INDEX] = [str(label) for label in table.index[table.first.places]]
    rows["id_is_index"] = made_id is not None and roles.get("id") == made_id
    return rows.assign(file=table.name, unit=table.unit, place=table.first.places)


def place_of(rows: pd.DataFrame, position: int = 0) -> str:
    """Where a row is, for a message."""
    return "{file}, {unit} {place}".format_map(rows.iloc[position])


def report(rows: pd.DataFrame, message: str, notes: Notes, noun: str = "row") -> None:
    """Note what happened to some rows. `{}` in the message takes their count."""
    for (file, unit), part in rows.groupby(["file", "unit"], sort=False):
        notes.count(file, message, part["place"].to_numpy(), unit, noun)


def join(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Sequence[str],
    validate: Literal["many_to_one", "many_to_many"],
    values: Sequence[str] = (),
    advice: str = "",
) -> Matches:
    """Match rows whose keys are equal as written, and then the rest by their normalised keys.

    For `many_to_one`, right rows with the same key must agree on the columns `values`.
    """
    keys = pd.concat([left[list(on)], right[list(on)]], ignore_index=True).fillna("").astype(str)
    is_left = np.arange(len(keys)) < len(left)
    groups = np.full(len(keys), -1)
    # The second round lets a row that differs only in its typography join those that matched.
    for form in (None, _typed_plainly, _loosely):
        rows = (groups < 0) | (is_left & (form is _typed_plainly))
        if (rows & is_left).any() and (rows & ~is_left).any():
            formed = keys[rows].apply(form) if form else keys[rows]
            numbers = formed.groupby(list(on)).ngroup().to_numpy() + groups.max() + 1
            own = np.where(groups[rows] < 0, numbers, groups[rows])
            lefts = pd.Series(own, numbers)[is_left[rows]].groupby(level=0).min()
            found = lefts[lefts.index.isin(numbers[~is_left[rows]])].reindex(numbers, fill_value=-1)
            groups[rows] = np.where(groups[rows] < 0, found, groups[rows])
    matches = Matches(groups[is_left], groups[~is_left])
    if validate == "many_to_one":
        matched = right.assign(group=matches.right)[matches.right >= 0]
        require_one(matched, ["group"], values, f"the same {' and '.join(on)}", advice)
    return matches


def _typed_plainly(keys: pd.Series) -> pd.Series:
    return keys.str.normalize("NFKC").str.translate(TYPOGRAPHY)


def _loosely(keys: pd.Series) -> list[str]:
    """A leading apostrophe is dropped too, since spreadsheets and our own CSV files add one."""
    return normalize(keys.str.lstrip("' ").str.replace(r"^(\d+)\.0+$", r"\1", regex=True))


def require_one(
    rows: pd.DataFrame, keys: Sequence[str], values: Sequence[str], shared: str, advice: str
) -> None:
    """Stop at two rows with equal `keys` and other `values`. They have `shared` in common."""
    distinct = rows.drop_duplicates([*keys, *values])
    clashes = distinct[distinct.duplicated(list(keys), keep=False)]
    if len(clashes):
        both = clashes[(clashes[list(keys)] == clashes[list(keys)].iloc[0]).all(axis=1)][:2]
        own = [c for c in both if c.startswith(OWN) and both[c].nunique(dropna=False) > 1]
        apart = f", and differ in {listing(c.removeprefix(OWN) for c in own)}" if own else ""
        raise InputError(
            f"{place_of(both)} and {place_of(both, 1)}: these rows repeat {shared}{apart}. {advice}"
        )


def line_count(texts: Sequence[str] | pd.Series) -> int:
    """The number of texts without the blank ones at the end, which files may differ in."""
    return int(np.flatnonzero(np.asarray(texts) != "").max(initial=-1)) + 1


def by_row(
    rows: pd.DataFrame, role: str, tests: pd.DataFrame, options: FileOptions
) -> pd.DataFrame:
    """The rows that pair line by line with `tests`. No column may show another order."""
    name = ", ".join(rows["file"].unique())
    size = line_count(tests["source"])
    if not line_count(rows[role]) <= size <= len(rows):
        raise InputError(
            f"{name}: {plural(line_count(rows[role]), role)} for {plural(size, 'source')}, so they "
            f"cannot be paired line by line. Keep an empty line for each empty {role}, or give a "
            f"table with source and {role} columns."
        )
    own = [name for name in rows if name.startswith(OWN)]
    shared = [(name, tests[name]) for name in own if name in tests and tests[name].is_unique]
    moved = [
        name
        for name, theirs in [*shared, *((name, tests["source"]) for name in own)]
        if set(rows[name]) == set(theirs) and list(rows[name])[:size] != list(theirs)[:size]
    ]
    if "id" in rows and "id" not in tests and not rows["id_is_index"].any():
        moved += ["id"] * (list(rows["id"]) != sorted(rows["id"], key=natural_order))
    moved += [c for c in shuffled_counters(rows) if list(rows[c]) != list(tests.get(c, []))]
    require_order(name, moved, options)
    return rows.iloc[:size]


def shuffled_counters(rows: pd.DataFrame) -> list[str]:
    """The columns of a file that number its rows, as an id or a saved index does, out of order."""
    found = []
    for name in (c for c in rows if c.startswith(OWN) and c != INDEX):
        if not rows[name][:_CHANCE_COUNTER].str.fullmatch(_COUNTER).all():
            continue  # Most columns hold texts, which are slow to search.
        numbers = rows[name].str.extract(f"^{_COUNTER}$")[0].astype(float)
        is_counter = numbers.is_unique and numbers.max() - numbers.min() == len(rows) - 1
        if is_counter and len(rows) > _CHANCE_COUNTER and not numbers.is_monotonic_increasing:
            found.append(name)
    return found


def require_order(file: str, moved: Sequence[str], options: FileOptions) -> None:
    """Stop before pairing by row if any column shows that the rows were moved."""
    if moved and options.id_column != "none":
        raise InputError(
            f"{file}: its {quoted(moved[0].removeprefix(OWN))} is not in order. Sort the rows, or "
            "give both tables a column to join on (--source-column or --id-column), or give "
            "--id-column none to pair by row."
        )
