"""The sentences that open the page on agreement with people."""

from types import SimpleNamespace

import pandas as pd

from pivot_analysis.evaluation.human.agreement_answer import agreement_answer

SETS = {name: SimpleNamespace(english=name != "german") for name in ("one", "two", "german")}


def test_the_answer_compares_only_unseen_tasks_and_equal_sets():
    rows = [
        ("content", "blend, as shipped", "mean", 0.9),
        ("content", "blend", "mean", 0.6),
        ("content", "chrF", "mean", 0.55),
        ("overall", "f", "one", 0.2),
        ("overall", "f", "two", 0.4),
        ("overall", "f", "german", 0.9),
        ("overall", "narrow", "one", 0.8),
    ]
    table = pd.DataFrame(rows, columns=["aspect", "measure", "rated_set", "spearman"])
    table = table.assign(low=table["spearman"] - 0.04, high=table["spearman"] + 0.04)
    trials = {"loses": [None, True, True, False], "p": [None, 0.01, 0.2, 0.01], "fit": "shipped"}
    content, overall, cheats = agreement_answer(table, pd.DataFrame(trials), SETS)
    assert "“blend” agrees best" in content and content.endswith("intervals overlap.")
    assert "“f” has the highest mean rho over 2 English sets, 0.30 (from 0.20 to 0.40" in overall
    assert cheats.endswith("in 1 of 3 trials.")
    assert agreement_answer(table[:0], pd.DataFrame(), SETS) == []
