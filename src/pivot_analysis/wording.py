"""The parts of a result's answer: who leads by the paired tests, and how that is said."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

ALPHA = 0.05
#: An answer mentions copies and failures from this share of a system's outputs.
NOTABLE_SHARE = 0.1
MAX_NAME, MAX_NAMES = 30, 3
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Rivals(NamedTuple):
    """Other systems, by the outcome of their corrected, paired tests against one."""

    worse: list[str]
    level: list[str]
    better: list[str]
    untested: list[str]


def rivals(tests: pd.DataFrame, name: str, others: Iterable[str], sign: int = 1) -> Rivals:
    """From one measure's rows of `comparisons`. `sign` is -1 if less of it is better."""
    outcomes = {}
    for test in tests.to_dict("records"):
        for own, other, side in ((test["a"], test["b"], sign), (test["b"], test["a"], -sign)):
            if own == name:
                outcomes[other] = side * test["difference"] * (test["p_holm"] < ALPHA)
    others = sorted(set(others) - {name})
    return Rivals(
        worse=[other for other in others if outcomes.get(other, 0) > 0],
        level=[other for other in others if outcomes.get(other) == 0],
        better=[other for other in others if outcomes.get(other, 0) < 0],
        untested=[other for other in others if other not in outcomes],
    )


def lead(found: Rivals, relation: str, noun: str = "systems") -> str:
    """How certain a lead is, to follow the claim of it. `relation` is such as `ahead of`."""
    clause = ""
    if found.better:
        better = named(found.better, f"other {noun}")
        clause = f", but loses significantly to {better} on the texts that they share"
    elif found.level:
        clause = f", but not significantly {relation} {named(found.level, f'other {noun}', 'or')}"
    elif found.worse:
        everyone = "" if found.untested or len(found.worse) <= MAX_NAMES else "all "
        clause = f", significantly {relation} {everyone}{named(found.worse, f'other {noun}')}"
    if found.untested:
        clause += f"; it could not be compared with {named(found.untested, noun, 'or')}"
    return clause


def short(name: object, limit: int = MAX_NAME) -> str:
    """A name. A long one loses its middle, since names often differ only in their ends."""
    text, half = str(name), limit // 2
    return text if len(text) <= limit else f"{text[: half - 1]}…{text[-half:]}"


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if parts[1:] else "".join(parts)


def counted(count: int) -> str:
    """A number, as a word if it is below ten."""
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def named(names: Iterable[str], noun: str = "systems", conjunction: str = "and") -> str:
    """A few names in alphabetical order, or else their number."""
    names = sorted(names)
    if len(names) > MAX_NAMES:
        return f"{counted(len(names))} {noun}"
    return joined([short(name) for name in names], conjunction)


def some_of(names: Sequence[str], total: int) -> str:
    """Some of `total` systems: `both systems`, `A and B`, or `five of the 12 systems`."""
    if len(names) == total > 1:
        return "both systems" if total == 2 else f"all {counted(total)} systems"
    return named(names, f"of the {counted(total)} systems")


def span(values: pd.Series, spec: str) -> str:
    """`85 to 90%`, or one number if the lowest and the highest print alike."""
    low, high = format(values.min(), spec), format(values.max(), spec)
    return high if low == high else f"{low.removesuffix('%')} to {high}"


def withheld_clause(lost: Mapping[str, Sequence[str]]) -> str:
    """From what each system lacks, if anything. It is empty if none lacks anything."""
    groups: dict[str, list[str]] = {}
    for name in sorted(filter(lost.get, lost)):
        groups.setdefault(joined(lost[name]), []).append(name)
    if len(groups) > 2:
        groups = {"some measures": [name for names in groups.values() for name in names]}
    parts: list[str] = []
    for what, names in groups.items():
        is_plural = what.endswith("s") or " and " in what
        verb = "" if parts else " were withheld" if is_plural else " was withheld"
        parts.append(f"{what}{verb} for {some_of(names, len(lost))}")
    clause = ", and ".join(parts)
    return clause[:1].upper() + clause[1:]


def sentences(*clauses: str) -> list[str]:
    """Those clauses that are not empty, as at most three sentences.

    Of four, the third joins the second, so it must not begin with a name.
    """
    found = [clause for clause in clauses if clause]
    if len(found) > 3:
        found[1:3] = [f"{found[1]}; {found[2][0].lower()}{found[2][1:]}"]
    return [f"{clause}." for clause in found]
