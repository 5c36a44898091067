"""What the researcher's own algorithms share: their replies are checked, and their time is limited."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import TypeVar

from serendip.recommenders.arms.base import ArmError, Ranked, Request
from serendip.recommenders.model import Model, moment
from serendip.recommenders.plugins import Click, Person

MAX_CALLS_IN_FLIGHT = 64
_Result = TypeVar("_Result")
_logger = logging.getLogger(__name__)


class Deadline:
    """Waits only so long for a call. One that hangs keeps its thread, so their number is limited."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._places = threading.BoundedSemaphore(MAX_CALLS_IN_FLIGHT)

    def call(self, function: Callable[[], _Result]) -> _Result:
        if not self._places.acquire(blocking=False):
            raise ArmError("timeout", f"{MAX_CALLS_IN_FLIGHT} earlier calls have not been answered.")
        outcome: Future[_Result] = Future()
        threading.Thread(target=self._run, args=(function, outcome), daemon=True).start()
        if not wait([outcome], self.seconds).done:
            raise self.missed()
        return outcome.result()

    def missed(self) -> ArmError:
        return ArmError("timeout", f"There was no answer within {self.seconds:g} seconds.")

    def _run(self, function: Callable[[], _Result], outcome: Future[_Result]) -> None:
        try:
            outcome.set_result(function())
        except ArmError as error:
            outcome.set_exception(error)
        except BaseException as error:
            _logger.warning("An outside algorithm failed", exc_info=True)
            outcome.set_exception(ArmError("error", f"The algorithm raised {type(error).__name__}."))
        finally:
            self._places.release()


def person_of(model: Model, request: Request) -> Person:
    history = request.history
    clicks = zip(history.items.tolist(), history.times.tolist(), strict=True)
    return Person(
        history.user_id, [Click(model.items[item], moment(time)) for item, time in clicks], request.curiosity
    )


def checked(model: Model, request: Request, item_ids: Sequence[object]) -> Ranked:
    """The first items of a live reply. One bad item fails it: the next was not the algorithm's pick."""
    ranked: dict[int, float] = {}
    for place, item_id in enumerate(item_ids[: request.length], 1):
        if not isinstance(item_id, str):
            raise ArmError("bad_reply", f"Item ids must be text, not {type(item_id).__name__}.")
        item = model.items.find(item_id)
        if item is None:
            raise ArmError("unknown_item", f"The item {item_id[:80]!r} is not in the catalogue.")
        if item in request.history.items:
            raise ArmError("already_clicked", f"The person has already clicked the item {item_id!r}.")
        if item in ranked:
            raise ArmError("bad_reply", f"The item {item_id!r} was recommended twice.")
        ranked[item] = 1 / place
    return list(ranked.items())
