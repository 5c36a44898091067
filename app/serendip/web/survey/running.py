"""Decides whether a request is answered on the event loop or in a thread.

Most take under a millisecond, and threads that pass Python's lock to and fro add half as much again. But
whatever waits on the loop makes everyone wait, so a slow request sends the next ones to threads for a while.
"""

from asyncio import get_running_loop
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

_Result = TypeVar("_Result")

# Apart from the dashboard's, and enough that people who wait for a hanging arm leave room for the rest.
_THREADS = 200
_QUICK_SECONDS = 0.01
_REST_FOR_EACH_SECOND_MORE = 10


class Runner:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "survey")
        self._loop_rests_until = 0.0

    async def run(self, work: Callable[[], _Result], may_be_slow: bool) -> _Result:
        started = monotonic()
        if may_be_slow or started < self._loop_rests_until:
            return await get_running_loop().run_in_executor(self._threads, work)
        try:
            return work()
        finally:
            ended = monotonic()
            self._loop_rests_until = ended + (ended - started - _QUICK_SECONDS) * _REST_FOR_EACH_SECOND_MORE
