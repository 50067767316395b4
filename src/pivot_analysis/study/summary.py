"""The tables that span datasets: correlations, claims, findings and verdicts."""

import pandas as pd

from pivot_analysis.study.claims import claim_cases, claim_table, claim_verdicts
from pivot_analysis.study.constructed import baseline_histograms
from pivot_analysis.study.correlation import correlation_points, correlations
from pivot_analysis.study.findings import finding_tables
from pivot_analysis.study.overview import overview_table
from pivot_analysis.study.results import Results
from pivot_analysis.study.verdicts import verdict_table


def add_summary_tables(results: Results, seed: int) -> None:
    """Add the tables that span datasets to `results`, which holds each dataset's own."""
    tables = results.tables
    tables["histogram"] = pd.concat([tables.get("histogram"), baseline_histograms()])
    tables["points"] = correlation_points(results)
    tables["correlations"] = correlations(tables["points"], seed)
    tables["claim_cases"] = cases = claim_cases(results)
    tables["claims"] = claims = claim_table(cases)
    tables["findings"], tables["finding_cases"] = finding_tables(results)
    verdicts = pd.concat([verdict_table(results), claim_verdicts(claims, cases)], ignore_index=True)
    numbers = dict.fromkeys(("published", "measured", "low", "high", "gap", "tolerance"), float)
    tables["reproduction"] = verdicts.astype(numbers | {"reason": object}).fillna({"reason": ""})
    tables["overview"] = overview_table(results)
    if "seeds" in tables:
        by_seed = tables["seeds"].groupby(["dataset", "edition", "protocol"], sort=False)
        tables["seed_spread"] = by_seed.agg(
            seeds=("seed", "size"),
            lowest=("test_accuracy", "min"),
            highest=("test_accuracy", "max"),
            overlap=("overlap", "min"),
        ).reset_index()
