"""Score columns that users bring: from a table, or computed by a function of theirs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import label_key
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.messages import listing, plural, quoted
from pivot_analysis.storage import StrPath

Scorer = Callable[[list[str], list[str]], Iterable[float]]
OwnScores: TypeAlias = (
    Mapping[str, Scorer] | StrPath | pd.DataFrame | Sequence[StrPath | pd.DataFrame] | None
)

_NOT_SCORES = {"system", "source", "output", "target", "source_class", "id", "control"}
_REFERENCE_SCORES = {"ref_bleu", "ref_chrf"}
_NOT_SCORES |= _REFERENCE_SCORES
_GAPS = {"", "na", "n/a", "nan", "null", "none", "-"}


class ScoreTable(NamedTuple):
    """A user's table of scores as text, its name for messages, and how it was read."""

    place: str
    frame: pd.DataFrame
    warnings: Sequence[str] = ()
    reading: Reading | None = None


def own_columns(
    scored: pd.DataFrame, given: Mapping[str, Scorer] | list[ScoreTable]
) -> tuple[pd.DataFrame, list[str]]:
    """The user's scores for each row of `scored`, NaN where there is none, and any warnings."""
    if isinstance(given, Mapping):
        computed = {name: _computed(name, scorer, scored) for name, scorer in given.items()}
        return pd.DataFrame(computed, scored.index), []
    columns, warnings = scored[[]], [warning for table in given for warning in table.warnings]
    for table in given:
        for name, values in _joined(table.place, table.frame, scored).items():
            columns[name] = columns[name].fillna(values) if name in columns else values
    for name in columns:
        if gaps := int((columns[name].isna() & ~scored["control"]).sum()):
            warnings.append(
                f"The score {quoted(name)} has no value for {plural(gaps, 'pair')}. Its means "
                "leave those out."
            )
    return columns, warnings


def _computed(name: str, scorer: Scorer, scored: pd.DataFrame) -> np.ndarray:
    if name in scored or name in _REFERENCE_SCORES:
        raise InputError(f"There is a score named {quoted(name)} already. Give yours another name.")
    values = np.array(list(scorer(list(scored["source"]), list(scored["output"]))), float)
    if values.shape != (len(scored),):
        raise InputError(f"The scorer {quoted(name)} gave {values.size} of {len(scored)} values.")
    return np.where(np.isfinite(values), values, np.nan)


def _keys(frame: pd.DataFrame, by_system: bool) -> pd.MultiIndex:
    """A leading apostrophe is dropped, since spreadsheets and our own CSV files add one."""
    parts = [normalize(frame[side].str.lstrip("' ")) for side in ("source", "output")]
    systems = [frame["system"].str.lstrip("' ").tolist()] if by_system else []
    return pd.MultiIndex.from_arrays([*parts, *systems])


def _joined(place: str, frame: pd.DataFrame, scored: pd.DataFrame) -> dict[str, np.ndarray]:
    frame = frame.rename(columns=lambda c: k if (k := label_key(str(c))) in _NOT_SCORES else c)
    if not {"source", "output"} <= set(frame):
        raise InputError(
            f"{place}: scores need the columns source and output, and it has {listing(frame)}."
        )
    keys = _keys(frame, "system" in frame)
    frame, keys = frame[~keys.duplicated()], keys[~keys.duplicated()]
    rows = keys.get_indexer(_keys(scored, "system" in frame))
    if (rows < 0).all():
        raise InputError(f"{place}: none of its pairs is among those of the systems.")
    names = [name for name in frame if name not in _NOT_SCORES and name not in scored]
    numbers = {str(name): _numbers(frame[name], place) for name in names}
    found = {name: np.append(v, np.nan)[rows] for name, v in numbers.items() if v is not None}
    if not found:
        raise InputError(
            f"{place}: has no column of numbers with a new name. The built-in scores keep theirs."
        )
    return found


def _numbers(cells: pd.Series, place: str) -> np.ndarray | None:
    """The column's values, or None if it is a column of text."""
    cells = cells.str.strip()
    with_comma = cells[cells.str.contains(",")]
    if len(with_comma) and with_comma.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").all():
        raise InputError(
            f"{place}, row {with_comma.index[0]}: the comma in {quoted(with_comma.iloc[0])} could "
            "mark decimals or thousands. Write the numbers with a decimal point only."
        )
    decimal = cells.str.replace(r"^([+-]?\d+),(\d+)$", r"\1.\2", regex=True)
    values = pd.to_numeric(decimal, errors="coerce").to_numpy(float, na_value=np.nan)
    good = np.isfinite(values)
    bad = ~good & ~cells.str.lower().isin(_GAPS).to_numpy()
    if good.sum() <= bad.sum():
        return None
    if bad.any():
        raise InputError(
            f"{place}, row {cells.index[bad.argmax()]}: {quoted(cells.iloc[bad.argmax()])} in the "
            f"column {quoted(str(cells.name))} is not a plain number. Correct or empty it."
        )
    return values
