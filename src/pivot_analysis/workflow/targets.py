"""Checking the targets' names, and the closing message of a run."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pivot_analysis.errors import InputError


def check_names(datasets: Iterable[str], rules: Collection[str]) -> None:
    """A dataset's name is a target and a folder, so nothing else may have it."""
    seen: dict[str, str] = {}
    for name in datasets:
        if name in rules:
            raise InputError(f"'datasets.{name}': the workflow has a rule of that name. Rename it.")
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise InputError(f"'datasets.{name}' differs from '{other}' only by case. Rename it.")


def what_next(targets: Sequence[str], datasets: Collection[str], results: Path) -> str:
    """Where the results of `targets` are. No targets means the default one."""
    if not targets or {"all", "transfer"} & set(targets):
        return f"Open {results / 'report.html'}. Tables and figures are beside it."
    if "agreement" in targets:
        return f"Open {results / 'ratings/agreement.html'}. Its tables are in the folder beside it."
    if "reproduction" in targets:
        return (
            f"The verdicts are in {results / 'reproduction.csv'}, with the tables and figures "
            "beside it. Run without a target to add the evaluation and the report."
        )
    if built := [name for name in targets if name in datasets]:
        folders = ", ".join(str(results / "*" / name) for name in built)
        return (
            f"The results are in {folders}. The tables, figures and report span all datasets: "
            "run without a target to bring them up to date."
        )
    return ""
