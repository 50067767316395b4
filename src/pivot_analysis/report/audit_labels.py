"""How an audit's statistics are named and printed, on pages and in the terminal."""

import math

METRICS = {
    "copy_rate": "Copies",
    "modified": "Modified words",
    "pivot_share": "Pivot share",
    "masked_distance": "Masked distance",
    "distance_0": "Distance 0",
}
_COUNTS = ("modified", "masked_distance")


def show(metric: str, value: float) -> str:
    """A count to two decimals, a share as a percentage, or a dash."""
    return "-" if math.isnan(value) else format(value, ".2f" if metric in _COUNTS else ".1%")


def show_difference(metric: str, value: float) -> str:
    """A signed difference; that of two shares is in percentage points."""
    if math.isnan(value):
        return "-"
    return f"{value:+.2f}" if metric in _COUNTS else f"{100 * value:+.1f}"
