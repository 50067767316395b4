"""The loaded data that the scorers are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.own_scores import Scorer, ScoreTable
from pivot_analysis.evaluation.scorers.hub import Model
from pivot_analysis.evaluation.scorers.vectors import VectorFile
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.pivots.lexicon import Lexicon

SCALING, FIRST_SCALING = "scaled-v2", "scaled-v1"
"""How the aspects are scaled. Fits and preferences that were stored with the first keep it."""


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
    scaling: str = SCALING
    readings: Sequence[Reading] = ()

    @property
    def warnings(self) -> list[str]:
        """A caution, if a stored file holds the scorers to the first scaling."""
        caution = (
            "The fit or the pooled preferences are of release 0.1.0, whose scores stay as they "
            "were: they reward pivots that are added to a copy. To end that, fit your answers "
            "again with `pivots preferences fit`."
        )
        return [caution] if self.scaling == FIRST_SCALING else []
