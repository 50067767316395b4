"""Labelled examples as one stream, whatever files they come from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.layout import Table, is_filled, trimmed
from pivot_analysis.inputs.names import NO_LABEL, SPLIT_NAMES, label_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.messages import quoted


@dataclass(frozen=True)
class Rows:
    """Consecutive examples of one file. Row `i` has the label `labels[codes[i]]`.

    `splits` holds 0, 1 or 2 for train, dev or test, and `extra` the file's other columns.
    """

    file: str
    unit: str
    places: np.ndarray
    texts: pa.Array
    labels: list[str]
    codes: np.ndarray
    splits: np.ndarray
    ids: pa.Array | None = None
    extra: pa.Table | None = None


@dataclass(frozen=True)
class LabelledTable:
    """A table of examples, and the position of its `text`, `label`, `split` and `id` columns.

    `label` and `split` hold for every row where there is no such column.
    """

    table: Table
    roles: dict[str, int]
    label: str = ""
    split: int = 0
    classes_from: str = "classes from a column"

    @property
    def other_columns(self) -> dict[str, int]:
        """The position of each column that has no role."""
        return {
            name: i for i, name in enumerate(self.table.columns) if i not in self.roles.values()
        }

    @property
    def class_names(self) -> list[str]:
        """The classes in the order of their numbers, if the file declares them."""
        column = self.table.columns[self.roles["label"]] if "label" in self.roles else ""
        return self.table.class_names.get(column, [])

    def reading(self, rows: int) -> Reading:
        """The record of having used `rows` of these examples."""
        return self.table.reading(self.roles, rows, self.classes_from)

    def rows(
        self, chosen: Sequence[str], notes: Notes, extra: Sequence[str] = ()
    ) -> Iterator[Rows]:
        """The rows that have a text and a label, which is among `chosen` if any are."""
        table, keys = self.table, {label_key(name) for name in chosen}
        others = {name: i for name, i in self.other_columns.items() if name in extra}
        gaps = NO_LABEL - keys if "label" in self.roles and not self.class_names else {""}
        positions = [*self.roles.values(), *others.values()]
        for columns, places in table.batches(positions, notes, list(self.roles)):
            cells = dict(zip(self.roles, map(trimmed, columns), strict=False))
            labels, codes = [self.label], np.zeros(len(places), np.int32)
            if "label" in cells:
                labels, codes = _distinct(cells["label"])
            has_text = is_filled(cells["text"])
            has_label = np.array([each.casefold() not in gaps for each in labels])[codes]
            wanted = np.array([not keys or label_key(each) in keys for each in labels])[codes]
            for message, mask in (
                ("skipped {} without text", ~has_text & has_label & ("label" in cells)),
                ("skipped {} without a label", has_text & ~has_label),
                ("left out {} of other classes", has_text & has_label & ~wanted),
            ):
                notes.count(table.name, message, places[mask], table.unit)
            kept = has_text & has_label & wanted
            if not kept.any():
                continue
            if not kept.all():
                cells = {role: column.filter(kept) for role, column in cells.items()}
                places, codes = places[kept], codes[kept]
            splits = np.full(len(places), self.split, np.int8)
            if "split" in cells:
                splits = self._splits(cells["split"], places)
            own = dict(zip(others, columns[len(self.roles) :], strict=True))
            filled = {name: own.get(name, pa.nulls(len(kept), pa.string())) for name in extra}
            yield Rows(
                file=table.name,
                unit=table.unit,
                places=places,
                texts=cells["text"],
                labels=labels,
                codes=codes,
                splits=splits,
                ids=cells.get("id"),
                extra=pa.table(filled).filter(kept) if extra else None,
            )

    def _splits(self, column: pa.Array, places: np.ndarray) -> np.ndarray:
        names, codes = _distinct(column)
        splits = np.array([SPLIT_NAMES.get(name.casefold(), -1) for name in names], np.int8)[codes]
        if splits[row := splits.argmin()] < 0:
            raise InputError(
                f"{self.table.name}, {self.table.unit} {places[row]}: the split is "
                f"{quoted(names[codes[row]])}. Write train, dev or test, or rename the column to "
                "have the data split for you."
            )
        return splits


def _distinct(column: pa.Array) -> tuple[list[str], np.ndarray]:
    encoded = column.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
