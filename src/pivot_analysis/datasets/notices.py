"""What a run tells its user about the data that it has and lacks."""

from collections.abc import Sequence

from pivot_analysis.datasets.records import Edition, StopWords
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import Store

_CAVEATS = {
    "variant": "the paper's corpus, split or tokenised otherwise",
    "reduced": "a small part of the paper's data",
    "stand-in": "not the paper's corpus",
    "user": "your own data",
    "synthetic": "generated data",
}


def summary(edition: Edition) -> str:
    """One line that names the dataset and its edition."""
    if not edition.available:
        return f"{edition.title}: unavailable"
    caveat = edition.about if edition.declared_as else _CAVEATS.get(edition.kind)
    return f"{edition.title}: {edition.edition} edition" + (f" ({caveat})" if caveat else "")


def describe_choice(edition: Edition) -> str:
    """The choice, and why each better edition is unavailable."""
    lines = [summary(edition)]
    lines += [f"  not {name}: {reason}" for name, reason in edition.passed_over.items()]
    return "\n".join([*lines, *(f"  Warning: {warning}" for warning in edition.warnings)])


def describe_missing(edition: Edition) -> list[str]:
    """A line for the missing outputs and one for the missing resources, with the first reason."""
    groups = {"outputs": edition.missing_systems, "files": edition.missing_resources}
    return [
        f"missing {noun}: {', '.join(missing)} ({next(iter(missing.values()))})"
        for noun, missing in groups.items()
        if missing
    ]


def describe_stop_words(stop_words: StopWords) -> str:
    """The warning for a run that lacks the authors' list."""
    return (
        f"The authors' stop words are unavailable ({stop_words.reason}). This project's own list "
        "is used, so results of the released protocol are not the authors' method exactly."
    )


def closing_message(
    editions: Sequence[Edition], sources: Sources, stop_words: StopWords | None = None
) -> str:
    """The editions of a run and, if anything is missing, how to get it."""
    lines = ["Data in this run:"]
    for edition in editions:
        lines.append(f"  {summary(edition)}")
        if edition.kind != "full":
            lines += [f"    {advice}" for advice in _how_to_upgrade(edition, sources)]
        lines += [f"    {line}" for line in describe_missing(edition)]
    is_own = editions and all(edition.kind in ("user", "synthetic") for edition in editions)
    if stop_words and not stop_words.available and not is_own:
        lines.append(f"  {describe_stop_words(stop_words)}")
    complete = is_own or len(lines) == 1 + len(editions)
    lines += dict.fromkeys(warning for edition in editions for warning in edition.warnings)
    if not complete:
        lines.append(
            "Only a full edition can confirm or refute a published number. After you add a source, "
            "run the target\n`refresh` (or `refresh_<dataset>`), then the workflow again."
        )
    return "\n".join(lines)


def _how_to_upgrade(edition: Edition, sources: Sources) -> list[str]:
    dataset = sources.registry.datasets.get(edition.dataset)
    needs: dict[str, set[str]] = {}
    copy_errors = []
    for name, recipe in dataset.editions.items() if dataset else ():
        if name not in edition.passed_over:
            continue
        archive = sources.registry.archive_of(recipe)
        remedies = needs.setdefault(recipe.kind, set())
        if archive is None or archive.url:
            remedies.add("the network or a mirror")
        if archive is not None:
            link = f" of {archive.link}" if archive.link else ""
            remedies.add(f"a copy{link} set as `{archive.setting}`")
            if copy := sources.local.get(archive.name) or Store(sources).archive_path(archive):
                copy_errors += [
                    f"{copy} was not used: {edition.passed_over[name]}",
                    f"to use a copy of another size, set it as `{archive.setting}` and pin it "
                    f"with `edition: {name}`",
                ]
    advice = [f"{k} needs {', or '.join(sorted(m, reverse=True))}" for k, m in needs.items()]
    return advice + copy_errors


def nothing_available_message(editions: Sequence[Edition]) -> str:
    """The error of a run that could get none of its datasets."""
    reasons = "".join(f"  {edition.title}: {edition.reason}\n" for edition in editions)
    return (
        f"No dataset is available.\n{reasons}Connect to the network (without PIVOT_OFFLINE or "
        "`offline: true`), or name a mirror with PIVOT_MIRROR=DIR_OR_URL\nor `mirror:` in the "
        "config, and run again. `pivots demo` runs the whole workflow with no download."
    )
