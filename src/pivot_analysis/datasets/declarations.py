"""What a file in ``catalog/datasets/`` declares: a dataset, its editions and released systems.

A file is named by a reference, ``source:path``, and ``{a,b}`` in one stands for several files.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pivot_analysis.errors import InputError
from pivot_analysis.options import options_from

KINDS = ("full", "variant", "reduced", "stand-in", "synthetic")
"""Kinds of edition, the most faithful first."""
SPLITS = ("train", "dev", "test")


def expand(*patterns: str) -> list[str]:
    """``a.{0,1}`` becomes ``a.0`` and ``a.1``. Empty patterns are left out."""
    names = []
    for pattern in filter(None, patterns):
        if match := re.search(r"\{([^{}]*)\}", pattern):
            head, tail = pattern[: match.start()], pattern[match.end() :]
            names += expand(*(head + choice + tail for choice in match[1].split(",")))
        else:
            names.append(pattern)
    return names


@dataclass(frozen=True)
class Part:
    """Sentences of a split: a file for each class, `lines` with their `labels`, or a `table`."""

    class_files: str = ""
    lines: str = ""
    labels: str = ""
    table: str = ""
    text: str = ""
    label: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The class of each column, for a table that has no `text` and `label` columns."""
    codes: Mapping[Any, str] = field(default_factory=dict)
    """The class of each label."""
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """For numeric labels, each class's lowest and highest. Other rows are left out."""
    by_class: Sequence[str] = ()
    """For a parallel corpus, the line-aligned files of each class."""
    share: Sequence[float] = (0, 1)
    """The stretch of the rows to take, so that both sides of a parallel row are in one split."""


@dataclass(frozen=True)
class Recipe:
    """How one edition of a dataset is made from files."""

    kind: str
    parts: Mapping[str, Sequence[Part]]
    about: str = ""
    credit: str = ""
    tokenizer: str = "whitespace"
    unescape: bool = False
    strip_label: bool = False
    """Remove the class's name from a file in which every line starts with it."""
    unique: Sequence[str] = ()
    """The splits whose repeated sentences are dropped."""
    cut: Mapping[str, Any] = field(default_factory=dict)
    """The shares of the split named by `from` that become other splits."""
    refit: bool = False
    """Whether a tuned model is refitted on train and dev together."""
    disjoint: bool = False
    """Drop the training sentences that are also in dev or test."""
    document_lines: int = 0
    """For training text in its own order: so many lines in a row are taken as one document."""

    def references(self, splits: Sequence[str] = SPLITS) -> list[str]:
        parts = [part for split in splits for part in self.parts[split]]
        patterns = [(p.class_files, p.lines, p.labels, p.table, *p.by_class) for p in parts]
        return list(dict.fromkeys(name for each in patterns for name in expand(*each)))


@dataclass(frozen=True)
class ReleasedSystem:
    """Published outputs: files of `tabs`, a `csv`, or `sources` and `outputs` line by line."""

    tabs: str = ""
    output_column: int = 1
    csv: str = ""
    codes: Mapping[Any, str | None] = field(default_factory=dict)
    sources: str = ""
    outputs: str = ""
    targets: Sequence[str] = ()
    """The target class of each file, or of each equal part of a single file."""
    neutral: bool = False
    """Whether the sources belong to neither class."""
    kind: str = "model"
    role: str | None = None
    """The model of the paper whose row it fills in Tables 3 to 6: `CG` or `CA`."""
    model: str | None = None
    """For a further run of `CG` or `CA`, which only counts among the operating points."""
    credit: str = ""
    tokenized: bool = True
    notes: Sequence[str] = ()

    def references(self) -> list[str]:
        return expand(self.tabs, self.csv, self.sources, self.outputs)


@dataclass(frozen=True)
class Dataset:
    """One file of ``catalog/datasets/``."""

    title: str
    classes: list[str]
    editions: Mapping[str, Recipe]
    systems: Mapping[str, ReleasedSystem]
    order: int = 100
    credit: str = ""
    sizes: Mapping[str, str | int] = field(default_factory=dict)
    """The size of each split as the paper prints it, such as 554K."""
    resources: Sequence[str] = ()
    """The names of further files that are downloaded with it, such as human ratings."""
    notes: Sequence[str] = ()
    unescape: bool = False
    offensive: bool = False
    evaluation_only: bool = False

    @classmethod
    def parse(cls, entry: Mapping[str, Any]) -> Self:
        """Read a declaration. Editions inherit the settings that they leave out."""
        for key in ("classes", "editions"):
            if not entry.get(key):
                raise InputError(f"'{key}' is missing.")
        systems = entry.get("systems", {})
        return options_from(
            cls,
            entry,
            classes=[str(name) for name in entry["classes"]],
            editions={name: _recipe(name, own, entry) for name, own in entry["editions"].items()},
            systems={name: options_from(ReleasedSystem, own) for name, own in systems.items()},
        )

    def references(self) -> list[str]:
        declared: list[Recipe | ReleasedSystem] = [*self.editions.values(), *self.systems.values()]
        return [reference for each in declared for reference in each.references()]


@dataclass(frozen=True)
class RatedPart:
    """Rated outputs in the columns of one or more tables."""

    task: str
    corpus: str
    """The dataset on which its scorers are trained."""
    table: str = ""
    tabs: bool = False
    """Whether it has tabs and no quoting. Its columns are then numbered from 0."""
    rows: int | None = None
    """How many rows are rated, if not all."""
    source: str | int = ""
    output: str | int = ""
    reference: str | int = ""
    """A person's rewrite, if the corpus holds it. No scorer is trained on it."""
    item: str = ""
    """The column that identifies a source, where its text does not."""
    target: str = ""
    target_column: str = ""
    targets: Mapping[Any, str] = field(default_factory=dict)
    """The target class for each value of `target_column`, unless that holds class names."""
    system: str = ""
    """The column that names the system. `name` or `system_folders` can name it instead."""
    name: str = ""
    system_folders: bool = False
    ratings: Mapping[str, str | int] = field(default_factory=dict)
    """The columns of `style`, `content`, `fluency` and `overall`. Several are averaged."""
    codes: Mapping[Any, float] = field(default_factory=dict)
    """The rating for each answer, unless the answers are ratings."""


@dataclass(frozen=True)
class RatedSet:
    """One entry of ``catalog/ratings.yaml``. Ratings of one output in several rows are averaged."""

    title: str
    parts: Sequence[RatedPart]
    credit: str = ""
    study: str = ""
    """`Li` or `Mir`, whose ratings come with the released outputs of their corpus."""
    sources: int | None = None
    """The size of the seeded sample of sources that is scored. None means all."""
    paired: bool = False
    """Whether raters chose between the two outputs in a row."""
    headline: bool = False
    """Whether it counts in the mean agreement on content."""
    report_only: bool = False
    """Whether nothing may be fitted to it."""
    english: bool = True
    """Sets in other languages are scored by the `multilingual` scorers."""
    product: bool = False
    """Whether its study takes the product of the three ratings, for an output and for a system."""
    cheats: Sequence[str] = ()
    """Rated or released systems that cheats are compared with. They are made from the first."""

    @classmethod
    def parse(cls, entry: Mapping[str, Any]) -> Self:
        """Read a declaration. Parts inherit the settings that they leave out."""
        parts = [{**entry, **part} for part in entry.get("parts", [{}])]
        for key in ("task", "corpus", *(() if entry.get("study") else ("table", "ratings"))):
            if not all(part.get(key) for part in parts):
                raise InputError(f"'{key}' is missing.")
        return options_from(cls, entry, parts=[options_from(RatedPart, part) for part in parts])

    @property
    def corpora(self) -> list[str]:
        return list(dict.fromkeys(part.corpus for part in self.parts))

    def references(self) -> list[str]:
        return list(dict.fromkeys(expand(*(part.table for part in self.parts))))


def _recipe(name: str, edition: Mapping[str, Any], dataset: Mapping[str, Any]) -> Recipe:
    if edition.get("kind") not in KINDS:
        raise InputError(f"the kind of edition '{name}' must be one of {KINDS}.")
    parts = {}
    for split in SPLITS:
        if split not in edition and split not in edition.get("cut", {}):
            raise InputError(f"edition '{name}' has no {split} set.")
        declared = edition.get(split, [])
        parts[split] = [
            Part(class_files=part) if isinstance(part, str) else options_from(Part, part)
            for part in (declared if isinstance(declared, list) else [declared])
        ]
    return options_from(Recipe, {**dataset, **edition}, parts=parts)
