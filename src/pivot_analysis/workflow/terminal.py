"""What a run prints: its opening lines, a line for each finished job, and where the results are."""

import logging
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pivot_analysis.datasets.records import Edition
from pivot_analysis.workflow.transfer import resolved_size

_TIME = """\
Time: on two cores, Tables 1 and 2 take a few minutes on small corpora, and about 45 on the paper's.
  The evaluation adds some minutes for each dataset, and the target `reproduction` skips it."""
_OWN_TIME = (
    "Time: on two cores, a few minutes for a small corpus, and some more to rank its systems."
)
_TRAINING_TIMES = {
    "small": "10 to 30 minutes of one core for each dataset",
    "paper": "hours for each model, and days without a GPU. Each check prints the time so far",
}
# Snakemake's routine records, by their event or else by the module that logs them.
_HIDDEN_EVENTS = ("workflow_started", "resources_info", "run_info", "job_started")
_HIDDEN_MODULES = ("dag", "job_scheduler", "jobs", "shell")


def opening_lines(
    editions: Mapping[str, Edition | None],
    device: str,
    sizes: Mapping[str, str],
    is_own: bool = False,
) -> str:
    """`editions` has None where the run has yet to choose. `sizes` has the datasets to train on.

    `is_own` says that all the data is a user's.
    """
    names = [f"{name} ({record.edition})" if record else name for name, record in editions.items()]
    lines = [f"Datasets: {', '.join(names)}."] if names else []
    if not (is_own or all(editions.values())):
        lines.append("  A new one gets its most faithful available edition, which is shown below.")
    lines += [f"Device: {device.rstrip('.')}.", _OWN_TIME if is_own else _TIME]
    on_gpu = device.startswith("cuda")
    for size, duration in _TRAINING_TIMES.items():
        trained = [name for name in sizes if resolved_size(sizes[name], on_gpu) == size]
        if trained:
            lines.append(f"Training: CG and CA on {', '.join(trained)}, at the {size} size.")
            lines.append(f"  Expect {duration}.")
    if sizes:
        lines.append("  It comes after all that needs none. `transfer: {enabled: false}` skips it.")
    return "\n".join(lines)


def builds_report(targets: Sequence[str]) -> bool:
    """Whether `targets` ask for the whole report. No targets means the default one."""
    return not targets or bool({"all", "transfer"} & set(targets))


def what_next(targets: Sequence[str], results: Path) -> str:
    """Where the results of `targets` are."""
    if builds_report(targets):
        return f"Open {results / 'report.html'}. Tables and figures are beside it."
    if "agreement" in targets:
        return f"Open {results / 'ratings/agreement.html'}. Its tables are in the folder beside it."
    if "reproduction" in targets:
        return (
            f"The verdicts are in {results / 'reproduction.csv'}, with the tables and figures "
            "beside it. Run without a target to add the evaluation and the report."
        )
    return ""


class Progress(logging.Filter):
    """A filter for Snakemake's terminal handler. Warnings and errors always pass."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[int, tuple[str, float]] = {}
        self._finished = ""

    def filter(self, record: Any) -> bool:
        match str(getattr(record, "event", "")):
            case "job_info":
                name = " ".join([record.rule_name, *map(str, record.wildcards.values())])
                self._running[record.jobid] = name, time.monotonic()
            case "job_finished" if record.job_id in self._running:
                name, began = self._running.pop(record.job_id)
                self._finished = f"{name} ({time.monotonic() - began:.0f} s)"
            case "job_error":
                self._running.pop(record.jobid, None)
                return True
            case "progress":
                count = f"[{record.done:{len(str(record.total))}}/{record.total}]"
                print(f"{count} {self._finished:44}{self._others()}".rstrip(), file=sys.stderr)
            case event:
                routine = event in _HIDDEN_EVENTS or record.module in _HIDDEN_MODULES
                return record.levelno >= logging.WARNING or not routine
        return False

    def _others(self) -> str:
        """The job that has been running longest, and how many more there are."""
        names = [name for name, _ in self._running.values()]
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        return f" running: {names[0]}{more}" if names else ""


def show_progress(logger: logging.Logger, output_settings: Any) -> None:
    """Shorten what Snakemake prints. Its log file, and any logger plugin, still get everything."""
    if output_settings.dryrun or output_settings.verbose or output_settings.debug_dag:
        return
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(Progress())
