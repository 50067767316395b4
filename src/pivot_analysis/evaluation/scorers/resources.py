"""The loaded data that the scorers are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.own_scores import Scorer, ScoreTable
from pivot_analysis.evaluation.scorers.hub import Model
from pivot_analysis.evaluation.scorers.vectors import VectorFile
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.pivots.lexicon import Lexicon


@dataclass(frozen=True)
class Resources:
    """What an evaluation uses besides the corpus and the systems. `models` is keyed by name."""

    models: Mapping[str, Model] = field(default_factory=dict)
    style_words: frozenset[str] = frozenset()
    protected: frozenset[str] = frozenset()
    vectors: VectorFile | None = None
    lexicon: Lexicon | None = None
    fit: AggregateFit | None = None
    scores: Mapping[str, Scorer] | list[ScoreTable] = field(default_factory=list)
    readings: Sequence[Reading] = ()
