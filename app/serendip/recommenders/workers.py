"""Running a kernel over ranges of rows. Results come in order, however many workers there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numpy as np

from serendip.progress import Progress
from serendip.recommenders.lists import Array

Result = TypeVar("Result")
Shared = Mapping[str, Array]
Task = Callable[[Shared, int, int], Result]
Span = tuple[int, int]


class Workers(Protocol):
    count: int

    def map(self, task: Task[Result], shared: Shared, spans: Sequence[Span]) -> Iterator[Result]:
        """`task(shared, first, end)` for each span."""


class Threads:
    def __init__(self, count: int | None = None) -> None:
        self.count = count or _usable_cores()

    def map(self, task: Task[Result], shared: Shared, spans: Sequence[Span]) -> Iterator[Result]:
        if self.count == 1 or len(spans) == 1:
            yield from (task(shared, *span) for span in spans)
            return
        with ThreadPoolExecutor(self.count) as pool:
            yield from in_order((pool.submit(task, shared, *span) for span in spans), 2 * self.count)


def in_order(submitted: Iterable[Future[Any]], ahead: int) -> Iterator[Any]:
    """Submits only a few tasks ahead, so that their results do not pile up."""
    pending: deque[Future[Any]] = deque()
    for future in submitted:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def run(
    workers: Workers, task: Task[Result], shared: Shared, costs: Array, progress: Progress, step: str
) -> Iterator[Result]:
    """The task over all rows, cut into spans of about equal cost, given in steps of an inner loop."""
    total = float(costs.sum())
    spans = split(costs, max(total / 1e8, min(total / 1e6, 8 * workers.count)))
    progress(0, step)
    for done, result in enumerate(workers.map(task, shared, spans), 1):
        yield result
        progress(done / len(spans), step)


def split(costs: Array, parts: float) -> list[Span]:
    running = np.cumsum(costs, dtype=np.float64)
    cuts = np.searchsorted(running, np.linspace(0, costs.sum(), int(parts) + 2)[1:-1])
    return list(pairwise(sorted({0, *cuts.tolist(), len(costs)}))) or [(0, 0)]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
