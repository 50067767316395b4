"""From labels as written to classes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from pivot_analysis.corpus.splits import TEST
from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.labelled import LabelledTable, Rows
from pivot_analysis.inputs.layout import several_labels
from pivot_analysis.inputs.names import class_order, label_key, tidy_label
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.messages import listing, plural, quoted

MAX_LABEL_LENGTH = 200


class ClassTally:
    """Numbers classes as they are met, and remembers each one's spellings and first place.

    If any classes are `chosen`, they keep the order and the spelling given there.
    """

    def __init__(self, name: str, chosen: Sequence[str]) -> None:
        self.name = name
        self.chosen = {label_key(label): label for label in chosen}
        self._numbers: dict[str, int] = {}
        self._spellings: list[Counter[str]] = []
        self._first_places: list[str] = []
        self._labels: list[np.ndarray] = []
        self._splits: list[np.ndarray] = []
        self.readings: list[Reading] = []

    def texts(
        self, tables: Sequence[LabelledTable], notes: Notes, progress: Callable[[int], None] | None
    ) -> Iterator[pa.Array]:
        """Stream the texts of the tables, and keep each row's class and split."""
        for table in tables:
            start = len(self._labels)
            for rows in table.rows(list(self.chosen.values()), notes):
                self._labels.append(self._add(rows))
                self._splits.append(rows.splits)
                if progress:
                    progress(sum(map(len, self._labels)))
                yield rows.texts
            self.readings.append(table.reading(sum(map(len, self._labels[start:]))))

    def classes_beside_test_only(self, label: str) -> list[str]:
        """The other classes, if `label` is all that test has and is in no other split."""
        if label not in self._numbers:
            return []
        has_label = np.concatenate(self._labels) == self._numbers[label]
        if not np.array_equal(has_label, np.concatenate(self._splits) == TEST):
            return []
        return sorted((name for name in self._names() if name != label), key=class_order)

    def _names(self) -> list[str]:
        """The commonest spelling of each class."""
        return [min(each, key=lambda name: (-each[name], name)) for each in self._spellings]

    def _add(self, rows: Rows) -> np.ndarray:
        """Count some rows, and return the number of each one's class."""
        numbers = np.zeros(len(rows.labels), np.int16)
        counts = np.bincount(rows.codes, minlength=len(rows.labels))
        for code in np.flatnonzero(counts):
            label = rows.labels[code]
            number = self._numbers.setdefault(label_key(label), len(self._numbers))
            if number == len(self._spellings):
                place = f"{rows.file}, {rows.unit} {rows.places[np.argmax(rows.codes == code)]}"
                self._check_new(label, place)
                self._spellings.append(Counter())
                self._first_places.append(place)
            self._spellings[number][tidy_label(label)] += int(counts[code])
            numbers[code] = number
        return numbers[rows.codes]

    def _check_new(self, label: str, place: str) -> None:
        if len(self._spellings) >= limits.MAX_CLASSES:
            problem = f"goes beyond the limit of {limits.MAX_CLASSES} classes"
        elif len(label) > MAX_LABEL_LENGTH:
            problem = f"is longer than the limit of {MAX_LABEL_LENGTH} characters"
        else:
            return
        raise InputError(
            f"{place}: the label {quoted(label)} {problem}. A column of unique values (ids, scores "
            "or texts) is not a column of classes: name the right one with --label-column."
        )

    def finish(
        self, declared: Sequence[str], notes: Notes
    ) -> tuple[list[str], np.ndarray, np.ndarray, list[str]]:
        """The classes in order, each row's position among them and split, and their first places.

        Classes that the file has `declared` keep its order, which their numbers refer to.
        """
        names = self._names()
        self._check_all(names)
        for name, spellings in zip(names, self._spellings, strict=True):
            if others := sorted(set(spellings) - {name}):
                notes.say(self.name, f"read {listing(others)} as the class {quoted(name)}")
        order = sorted(range(len(names)), key=lambda number: class_order(names[number]))
        ranks = {key: i for i, key in enumerate(self.chosen or map(label_key, declared))}
        order.sort(key=lambda number: ranks.get(label_key(names[number]), len(ranks)))
        classes = list(self.chosen.values()) or [names[number] for number in order]
        labels = np.argsort(order).astype(np.int16)[np.concatenate(self._labels)]
        return classes, labels, np.concatenate(self._splits), [self._first_places[n] for n in order]

    def _check_all(self, names: list[str]) -> None:
        if absent := [label for key, label in self.chosen.items() if key not in self._numbers]:
            raise InputError(
                f"{self.name}: no row has the class {quoted(absent[0])}. Correct --classes, or "
                "leave it out to see the classes."
            )
        rows = sum(spellings.total() for spellings in self._spellings)
        if not rows:
            raise InputError(
                f"{self.name}: has no rows with both a text and a label. Check the export, and "
                "--text-column and --label-column."
            )
        for name, place in zip(names, self._first_places, strict=True):
            parts = {label_key(part.strip(" []'\"")) for part in re.split("[,;|]", name)}
            singles = {key.strip("[]'\"") for key in self._numbers}
            if len(parts) > 1 and parts & singles and not self.chosen:
                raise several_labels(place, name)
        if len(names) == 1:
            raise InputError(
                f"{self.name}: has only one class, {quoted(names[0])} ({plural(rows, 'row')}). "
                "Pivots need at least two classes: add another, or check --label-column."
            )
        if rows > 4 and len(names) > rows / 2:
            raise InputError(
                f"{self.name}: the label column has {len(names):,} distinct values in {rows:,} "
                f"rows ({listing(names, 3)}). A column of unique values is not a column of "
                "classes: name the right one with --label-column."
            )
