"""The two protocols: the method that the paper prints, and the one that its code runs."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from pivot_analysis.errors import InputError

CHOICES: dict[str, tuple[Any, ...]] = {
    "balance": ("down", "up", "weight", "none"),
    "count": ("sentences", "occurrences"),
    "frequency_test": ("total", "class"),
    "drop_stop_words": (False, True),
    "tie": ("random", "last"),
    "histogram_bar": ("vote", "presence"),
    "histogram_bins": ("even", "released"),
    "normalize": (True, False),
    "hold_out_sources": (True, False),
    "unknown_words": ("keep", "merge"),
    "mask": ("modified", "pivots", "modified_pivots"),
    "distance": ("words", "characters"),
    "audit_thresholds": ("dev", "lowest"),
}
# The released code's vocabulary holds only words that occur this often.
RELEASED_MIN_COUNT = 5


@dataclass(frozen=True)
class Protocol:
    """A bundle of independent settings, each described in docs/method.md."""

    name: str = "paper"
    balance: str = "down"
    count: str = "sentences"
    frequency_test: str = "total"
    drop_stop_words: bool = False
    tie: str = "random"
    histogram_bar: str = "vote"
    histogram_bins: str = "even"
    normalize: bool = True
    hold_out_sources: bool = True
    unknown_words: str = "keep"
    mask: str = "modified"
    distance: str = "words"
    audit_thresholds: str = "dev"

    def __post_init__(self) -> None:
        for setting, value in self.settings.items():
            if value not in CHOICES[setting]:
                choices = ", ".join(map(str, CHOICES[setting]))
                raise InputError(f"The setting {setting} cannot be {value!r}. Choose: {choices}.")

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting by name."""
        return {key: value for key, value in asdict(self).items() if key != "name"}


PROTOCOLS = {
    "paper": Protocol(),
    "released": Protocol(
        name="released",
        balance="up",
        count="occurrences",
        frequency_test="class",
        drop_stop_words=True,
        tie="last",
        histogram_bar="presence",
        histogram_bins="released",
        normalize=False,
        hold_out_sources=False,
        unknown_words="merge",
        mask="pivots",
        distance="characters",
        audit_thresholds="lowest",
    ),
}


def get_protocol(name: str = "paper", **overrides: Any) -> Protocol:
    """The protocol called `name`, with any single settings changed."""
    if name not in PROTOCOLS:
        raise InputError(f"Unknown protocol {name!r}. Choose from: {', '.join(PROTOCOLS)}.")
    if unknown := sorted(set(overrides) - set(CHOICES)):
        raise InputError(f"Unknown setting {unknown[0]!r}. Choose from: {', '.join(CHOICES)}.")
    return replace(PROTOCOLS[name], **overrides)
