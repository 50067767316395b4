"""Running array work on threads. NumPy, SciPy and Arrow release the interpreter lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Each thread holds a chunk's temporaries, and memory bandwidth runs out before cores do.
MAX_THREADS = 8


def thread_count() -> int:
    """The cores this process may use, or `OMP_NUM_THREADS` (which Snakemake sets) if lower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, MAX_THREADS, int(asked) if asked.isdigit() else MAX_THREADS))


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads, in order, reading only a few items ahead so that memory stays flat."""
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
