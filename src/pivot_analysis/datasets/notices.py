"""What a run tells its user about the data that it holds and lacks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pivot_analysis.datasets.editions import archive_of
from pivot_analysis.datasets.sources import Sources

Record = Mapping[str, Any]

_CAVEATS = {
    "variant": "the paper's corpus, split or tokenised otherwise",
    "reduced": "a small part of the paper's data",
    "stand-in": "not the paper's corpus",
    "user": "your own data",
    "synthetic": "generated data",
}


def summary(record: Record) -> str:
    """One line that names the dataset and what is held of it."""
    if not record["available"]:
        return f"{record['title']}: unavailable"
    caveat = _CAVEATS.get(record["kind"])
    return f"{record['title']}: {record['edition']} edition" + (f" ({caveat})" if caveat else "")


def describe_choice(record: Record) -> str:
    """The choice, with why each better edition and each missing system could not be had."""
    lines = [summary(record)]
    lines += [f"  not {edition}: {reason}" for edition, reason in record["passed_over"].items()]
    if missing := record["missing_systems"]:
        lines.append(f"  no outputs of {', '.join(missing)}: {next(iter(missing.values()))}")
    return "\n".join(lines)


def describe_stop_words(record: Record) -> str:
    """The warning for a run that could not get the authors' list."""
    return (
        f"The authors' stop words cannot be had ({record['reason']}). This project's own list "
        "stands in, so results of the released protocol are not the authors' method exactly."
    )


def closing_message(
    records: Sequence[Record], sources: Sources, stop_words: Record | None = None
) -> str:
    """The editions that a run holds and, if any falls short, how to get a better one."""
    lines, short = ["Data in this run:"], False
    for record in records:
        lines.append(f"  {summary(record)}")
        if record["passed_over"] and record["kind"] != "full":
            lines += [f"    {way}" for way in _ways_up(record, sources)]
            short = True
        if record["missing_systems"]:
            lines.append(f"    outputs not had: {', '.join(record['missing_systems'])}")
            short = True
    if stop_words and not stop_words["available"]:
        lines.append(f"  {describe_stop_words(stop_words)}")
        short = True
    if short:
        lines.append(
            "Only a full edition can confirm or refute a published number. These choices last "
            "until you\nrun the target `refresh` (or `refresh_<dataset>`), then the workflow again."
        )
    return "\n".join(lines)


def _ways_up(record: Record, sources: Sources) -> list[str]:
    editions = sources.registry.datasets.get(record["dataset"], {}).get("editions", {})
    ways: dict[str, list[str]] = {}
    faults = []
    for name, reason in record["passed_over"].items():
        if name not in editions:
            continue
        archive = archive_of(editions[name], sources.registry)
        if archive is None or archive.url:
            ways.setdefault(editions[name]["kind"], []).append("the network or a mirror")
        if archive is not None:
            ways.setdefault(editions[name]["kind"], []).append(f"a copy set as `{archive.setting}`")
            if archive.name in sources.local:
                faults.append(f"`{archive.setting}` has not been used; last tried: {reason}")
    return [
        f"{kind} needs {', or '.join(sorted(set(means), reverse=True))}"
        for kind, means in ways.items()
    ] + faults


def nothing_available_message(records: Sequence[Record]) -> str:
    """The error of a run that could get none of its datasets."""
    return "\n".join(
        [
            "No dataset can be had.",
            *(f"  {record['title']}: {record['reason']}" for record in records),
            "Connect to the network (without PIVOT_OFFLINE or `offline: true`), or name a mirror "
            "with PIVOT_MIRROR=DIR_OR_URL\nor `mirror:` in the config, and run again. "
            "`pivots demo` runs the whole workflow with no download.",
        ]
    )
