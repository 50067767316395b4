"""What Fu et al. (2019) published. These are inputs for comparison, never results.

`tables.csv` holds every number of Tables 1-6 and of Figure 3's caption. The two figures' values
were read off the published images, to within `reading_error`. In `figure3.csv`, `status` says
whether a point was also confirmed in its source, and `attribution` how well that source is known.
"""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

_FOLDER = Path(__file__).with_name("published")


def published_tables() -> pd.DataFrame:
    """`item`, `dataset`, `system`, `metric` and the value `published`."""
    return pd.read_csv(_FOLDER / "tables.csv", keep_default_na=False)


def published_value(dataset: str, system: str, metric: str) -> float | None:
    """One number of `published_tables`, or None if the paper gives none."""
    return _by_key().get((dataset, system, metric))


@cache
def _by_key() -> dict[Any, float]:
    return published_tables().set_index(["dataset", "system", "metric"])["published"].to_dict()


def published_success() -> pd.DataFrame:
    """The 18 transfer success rates of Figure 3, in percent, with their sources."""
    return pd.read_csv(_FOLDER / "figure3.csv", keep_default_na=False, dtype={"source_value": str})


def published_values() -> pd.DataFrame:
    """`published_tables`, followed by the bars of Figure 5 in the same columns."""
    bars = pd.read_csv(_FOLDER / "figure5.csv")
    figure5 = {
        "item": "figure5",
        "dataset": bars["dataset"],
        "system": bars["class"],
        "metric": "recall_" + bars["bin"].astype(str),
        "published": bars["recall"],
    }
    return pd.concat([published_tables(), pd.DataFrame(figure5)], ignore_index=True)
