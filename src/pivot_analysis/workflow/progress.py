"""One line on the terminal for each finished job. Snakemake's own log file keeps all the rest."""

import logging
import sys
import time
from typing import Any

_HIDDEN_EVENTS = ("workflow_started", "resources_info", "run_info", "job_started")
_HIDDEN_MESSAGES = (
    "Activating conda environment",
    "Conda environments: ignored",
    "DAG of jobs will be updated",
    "Provided ",
    "Rules claiming more threads",
    "Select jobs to execute",
    "Updating checkpoint dependencies",
    "Using shell",
)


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
                routine = event in _HIDDEN_EVENTS or str(record.msg).startswith(_HIDDEN_MESSAGES)
                return record.levelno >= logging.WARNING or not routine
        return False

    def _others(self) -> str:
        """The job that has been running longest, and how many more there are."""
        names = [name for name, _ in self._running.values()]
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        return f" running: {names[0]}{more}" if names else ""


def show_progress(logger: logging.Logger) -> None:
    """Shorten what Snakemake's logger prints. The handler of a logger plugin is left alone."""
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(Progress())
