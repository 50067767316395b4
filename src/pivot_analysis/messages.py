"""Values as they appear in errors, warnings and remarks."""

import math
from collections.abc import Iterable


def quoted(value: object, limit: int = 40) -> str:
    """A user's value for a message: short, quoted, with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


def listing(values: Iterable[object], limit: int = 12) -> str:
    """The first few of a user's values, quoted."""
    items = list(values)
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(quoted(item) for item in items[:limit]) + more


def plural(count: int, noun: str) -> str:
    """`1 row`, `2,000 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def show_p(p: float) -> str:
    """A p-value, with no more digits than resampling supports."""
    if math.isnan(p):
        return ""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2g}"
