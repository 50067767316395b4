"""What a result says of its scorers."""

from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.evaluation.aggregate.fitting import AggregateFit
from pivot_analysis.evaluation.identity import correction_notes
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.withholding import judge_accuracy


def scorer_facts(scorers: Scorers, fit: AggregateFit | None, pairs: pd.DataFrame) -> dict[str, Any]:
    """The recipe, its models, what they found out, and the judge's accuracy."""
    accuracy, tested, tested_on = judge_accuracy(scorers, pairs)
    models = {role: scorers.runner.model(use) for role, use in scorers.uses.items()}
    facts: dict[str, Any] = {
        "set": scorers.recipe.name,
        "models": {role: model.name for role, model in models.items()},
        "revisions": {model.name: model.revision for model in models.values()},
        "methods": scorers.methods,
        "joint": scorers.recipe.joint,
        "recipe": scorers.identity,
        "score": "f" if fit else None,
        "fitted_to": fit.credit if fit else "",
        "seed": scorers.options.seed,
        "style_words": len(scorers.resources.style_words),
        "meaning": None,
        "surface": [],
        "panel_accuracy": np.nan,
        "real_perplexity": np.nan,
        "chosen_by_language": scorers.resources.by_language,
        "judge": None,
        "judge_accuracy": accuracy.value,
        "judge_interval": [accuracy.low, accuracy.high],
        "judge_sentences": tested,
        "judge_tested_on": tested_on,
        "sacrebleu": {},
    }
    return facts | {k: v for each in scorers.aspects.values() for k, v in each.facts.items()}


def scorer_warnings(scorers: Scorers, fit: AggregateFit | None) -> list[str]:
    """What these scorers leave out, and where a fit may not suit them."""
    warnings = [warning for each in scorers.aspects.values() for warning in each.warnings]
    if not scorers.aspects["style"].method:
        return [
            "Without --train or --style-model, style is not measured and systems are not ranked. "
            f"--train would add style accuracy, {'perplexity, ' * bool(warnings)}J, the fitted "
            "score, and two more controls."
        ]
    warnings += scorers.warnings
    if fit is None and not scorers.recipe.is_literal:
        warnings.append(
            "No fit applies to these scorers, so there is no `score`, and systems are ranked by J. "
            "Make a fit with `pivots preferences`."
        )
    # A shipped fit is meant for any corpus, and every result says what it was fitted to.
    if own := scorers.resources.fit:
        effect = "Its curves are applied to today's corrected aspects."
        warnings += own.corpus_warnings(scorers.models.digest)
        warnings += correction_notes(own.recipe, scorers.identity, "The fit", effect)
    return warnings
