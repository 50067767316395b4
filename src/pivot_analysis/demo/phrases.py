"""The words from which the demo's sentences are put together."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    """A two-class corpus. `{a}`, `{b}` and `{c}` in a frame are the slots that can hold pivots."""

    title: str
    classes: tuple[str, str]
    rate: float
    """The chance that a slot holds a pivot and not a neutral word."""
    purity: float
    """The chance that a pivot belongs to the sentence's own class."""
    frames: tuple[str, ...]
    things: tuple[str, ...]
    slots: dict[str, tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]]
    """For each slot, the words of the two classes, paired by position, and the neutral words."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(","))


def _slot(*lists: str) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    first, second, neutral = map(_words, lists)
    return first, second, neutral


NAMES = _words("Anna, Ben, Carla, Dev, Elena, Farid, Grace, Hugo, Ines, Jun, Kofi, Lena")
PLACES = _words("Austin, Boston, Denver, Leeds, Lisbon, Oslo, Perth, Toronto")
DAYS = _words("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday")

THEMES = {
    "demo_strong": Theme(
        title="Strong pivots (synthetic)",
        classes=("negative", "positive"),
        rate=0.7,
        purity=0.98,
        frames=(
            "the {thing} in {place} was {a} and {name} was {b} {c} .",
            "{name} brought {number} plates of {a} {thing} and seemed {b} {c} .",
            "on {day} the {thing} tasted {a} and the staff were {b} {c} .",
            "after {number} minutes a {b} waiter served the {a} {thing} {c} .",
            "we had the {a} {thing} on {day} with a {b} host {c} .",
            "{name} was {b} and the {thing} for {number} people was {a} {c} .",
            "our {b} server in {place} brought {a} {thing} {c} .",
        ),
        things=_words(
            "soup, pasta, pizza, salad, curry, bread, coffee, steak, rice, fish, cake, tea"
        ),
        slots={
            "a": _slot(
                "awful, bland, stale, terrible, soggy, burnt, greasy, dreadful",
                "wonderful, tasty, fresh, excellent, crisp, perfect, light, superb",
                "plain, warm, simple, typical, local, ordinary",
            ),
            "b": _slot(
                "rude, slow, careless, grumpy, lazy, unhelpful",
                "polite, quick, attentive, cheerful, friendly, helpful",
                "new, young, busy, quiet, tall",
            ),
            "c": _slot(
                "for $ _num_, sadly, unfortunately",
                "for free, happily, thankfully",
                "for lunch, for dinner, again, as usual",
            ),
        },
    ),
    "demo_medium": Theme(
        title="Medium pivots (synthetic)",
        classes=("casual", "formal"),
        rate=0.45,
        purity=0.9,
        frames=(
            "{name} will {a} the {b} {thing} on {day} .",
            "can you {a} {number} copies of the {b} {thing} ?",
            "the team in {place} should {a} a {b} {thing} by {day} .",
            "we asked {name} to {a} the {b} {thing} in {number} days .",
            "{name} and I plan to {a} one {b} {thing} in {place} .",
        ),
        things=_words("report, budget, plan, draft, contract, survey, list, chart, memo, manual"),
        slots={
            "a": _slot(
                "grab, fix, check, start, wrap, ditch",
                "obtain, rectify, verify, commence, finalise, discard",
                "read, send, print, open, share",
            ),
            "b": _slot(
                "huge, cool, messy, tiny, okay, weird",
                "substantial, admirable, irregular, minimal, adequate, unusual",
                "new, second, short, weekly, old",
            ),
        },
    ),
    "demo_weak": Theme(
        title="Weak pivots (synthetic)",
        classes=("city", "country"),
        rate=0.3,
        purity=0.8,
        frames=(
            "{name} carried the {thing} past the {a} to the {b} on {day} .",
            "we left {number} bags and a {thing} between the {a} and the {b} .",
            "near {place} , {name} found a {thing} by the {a} behind the {b} .",
            "the {b} is {number} minutes from the {a} , so bring a {thing} .",
            "on {day} I took my {thing} from the {b} to the {a} in {place} .",
        ),
        things=_words("map, coat, camera, basket, book, bottle, ladder, lamp, radio, kite"),
        slots={
            "a": _slot("subway, avenue, plaza", "meadow, creek, orchard", "road, bridge, gate"),
            "b": _slot("tower, office, mall", "barn, cottage, mill", "house, school, shop"),
        },
    ),
}
