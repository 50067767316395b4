"""The three kinds of evidence on words and structure, for one system at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.measures import DIFFICULTY, HYBRIDS, KINDS, TREES
from pivot_analysis.audit.structure.hybrids import JUDGED_PAIRS, judge_hybrids, quick_judge
from pivot_analysis.audit.structure.kinds import with_kind_columns, with_trees, word_kinds
from pivot_analysis.audit.structure.sample import passages, rows_within_budget, sample_rows
from pivot_analysis.audit.structure.trees import ParsedPair, WordSwap, measure_trees
from pivot_analysis.audit.summary import Measured
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.errors import InputError
from pivot_analysis.stats import MISSING, Difference, Estimate

if TYPE_CHECKING:
    from pivot_analysis.audit.structure.parser import Parser

PARSED_PAIRS = 2000
#: The anchors and the kinds' chance levels use the first this many pairs of a sample.
ANCHORED_PAIRS = 300


@dataclass(frozen=True)
class StructureOptions:
    """The parser, if there is one, and how many pairs of each system it gets."""

    parser: Parser | None = None
    parsed_pairs: int = PARSED_PAIRS

    def __post_init__(self) -> None:
        if not isinstance(self.parsed_pairs, int | np.integer) or self.parsed_pairs < 1:
            raise InputError(
                f"--parsed-pairs is a whole number from 1 up, not {self.parsed_pairs}."
            )

    @property
    def signature(self) -> dict[str, object]:
        """The items that these options add to a signature."""
        return {"parser": self.parser.recipe, "parsed": self.parsed_pairs} if self.parser else {}


@dataclass
class SystemStructure:
    """What one system does to the structure of its sources."""

    sample: pd.DataFrame
    """The sampled pairs' texts, kinds and any tree distances, indexed by their rows."""
    kinds: Measured
    """The share of each kind and, with a parser, the distances."""
    hybrids: Measured | None
    """None without training data for a judge."""

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Every statistic and control."""
        unjudged = {name + suffix: MISSING for suffix in ("", "_chance") for name in HYBRIDS}
        unjudged |= dict.fromkeys(DIFFICULTY, MISSING)
        return (self.hybrids.estimates if self.hybrids else unjudged) | self.kinds.estimates

    @property
    def against_chance(self) -> dict[str, Difference]:
        """Each statistic minus its chance level."""
        return (self.hybrids.against_chance if self.hybrids else {}) | self.kinds.against_chance

    @property
    def sizes(self) -> dict[str, int]:
        """The numbers of pairs behind the statistics."""
        judged = self.hybrids.table if self.hybrids else pd.DataFrame()
        counts = judged.sum()
        return {
            "judged_pairs": len(judged),
            "successes": int(counts.get("success", 0)),
            "with_pivots_pairs": int(counts.get("with_pivots", 0)),
            "without_pivots_pairs": int(counts.get("without_pivots", 0)),
            "sampled_pairs": len(self.sample),
            "parsed_pairs": len(self.sample) * ("tree_distance" in self.sample),
        }


@dataclass(frozen=True)
class StructureAudit:
    """Measures structure against an auditor's pivots and corpus."""

    auditor: Auditor
    options: StructureOptions
    progress: Callable[[str], None] = lambda _: None

    @cached_property
    def judge(self) -> Judge | None:
        """None unless the corpus has sentences of every class."""
        corpus = self.auditor.corpus
        sizes = np.bincount(corpus.train.labels, minlength=len(corpus.classes))
        return quick_judge(corpus) if len(sizes) > 1 and sizes.all() else None

    @cached_property
    def _pivots(self) -> set[str]:
        return set(self.auditor.lexicon.table["word"].tolist())

    def measure(self, pairs: Pairs, parse: bool = True) -> SystemStructure:
        """Judge the hybrids of a sample of the pairs, and find the kinds and distances of one."""
        seed, parser, hybrids = self.auditor.seed, self.options.parser if parse else None, None
        size = self.options.parsed_pairs if parser else JUDGED_PAIRS
        order = sample_rows(pairs, max(size, JUDGED_PAIRS))
        rows, judged, anchored = (
            order[: rows_within_budget(pairs.source.lengths[order], limit)]
            for limit in (size, JUDGED_PAIRS, min(size, ANCHORED_PAIRS))
        )
        if self.judge:
            classify, strong = self.judge.probabilities, self.auditor.strong
            hybrids = judge_hybrids(pairs.take(judged), self._pivots, classify, seed, strong)
        sample = pairs.take(rows)
        table = self._describe(sample, parser)
        measured = Measured.of(sample, table, TREES | KINDS, seed)
        first = slice(len(anchored))
        if len(self.auditor.corpus.train):
            random = self._describe(self.auditor.by_chance(pairs.take(anchored)), parser)
            measured.add_control("chance", random, TREES | KINDS, first, seed)
        else:
            measured.estimates |= {f"{key}_chance": MISSING for key in measured.terms.terms}
        if parser:
            noise = self._noise(parser, table["parses"][first].tolist())
            measured.add_control("noise", noise, TREES, first, seed)
        elif self.options.parser:
            controls = ("", "_chance", "_noise")
            measured.estimates |= {key + each: MISSING for each in controls for key in TREES}
        successes = hybrids.table["success"] if hybrids else pd.Series([], dtype=bool)
        table["success"] = successes.reindex(table.index, fill_value=False)
        return SystemStructure(table.set_axis(rows), measured, hybrids)

    def _describe(self, pairs: Pairs, parser: Parser | None) -> pd.DataFrame:
        lengths = {"source_length": pairs.source.lengths, "output_length": pairs.output.lengths}
        texts = pairs.texts().assign(target=pairs.target, **lengths)
        table = word_kinds(pairs, self.auditor.is_pivot(pairs.words))
        if parser:
            sides = (map(parser.split, texts[side].tolist()) for side in ("source", "output"))
            parsed = parser.parse_pairs(list(map(passages, *sides)), self.progress)
            table = with_trees(table, measure_trees(parsed))
            table["parses"] = pd.Series(parsed, dtype=object)
        return texts.join(with_kind_columns(table, bool(self.auditor.corpus.classes)))

    def _noise(self, parser: Parser, pairs: list[ParsedPair]) -> pd.DataFrame:
        sources = [source for pair in pairs for source, _ in pair]
        swap = WordSwap(sources, self._pivots)
        swapped = [[swap.passage(source) for source, _ in pair] for pair in pairs]
        changed = np.array([any(a != b for a, b in pair) for pair in swapped])
        trees = measure_trees(parser.parse_pairs(swapped, self.progress))
        return trees.assign(edited=changed)
