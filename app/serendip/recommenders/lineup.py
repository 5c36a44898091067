"""The arms of one study on one model: all that the survey asks of the recommenders."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from threading import Lock

import numpy as np

from serendip.design.arms import Arm
from serendip.errors import SerendipError
from serendip.progress import Progress, silent
from serendip.recommenders.arms.base import ArmError, Pick, Ranked, Recommender, Request
from serendip.recommenders.arms.built_in import BUILT_IN
from serendip.recommenders.arms.file import FileArm
from serendip.recommenders.arms.hot import Hot, most_clicked
from serendip.recommenders.arms.plugin import PluginArm
from serendip.recommenders.lists import frozen
from serendip.recommenders.log import Log
from serendip.recommenders.measures import Measures
from serendip.recommenders.model import History, Model
from serendip.recommenders.offer import items_to_offer


@dataclass(frozen=True)
class Sources:
    """Where the researcher's own algorithms may come from."""

    precomputed: Callable[[str], Path] | None = None
    """From an arm's `file` to the folder that `store_precomputed` wrote."""
    allowed_hosts: Collection[str] = ()
    """Each "host" or "host:port"."""


_NO_SOURCES = Sources()


class Lineup:
    """Safe to use from several threads at once."""

    def __init__(
        self, model: Model, arms: Sequence[Arm], list_length: int = 1, sources: Sources = _NO_SOURCES
    ) -> None:
        self.model, self.arms, self.list_length = model, tuple(arms), list_length
        self.recommenders = {arm.name: _open_or_fail_later(model, arm, sources) for arm in arms}
        self.serves_visitors = all(arm.algorithm != "file" for arm in arms)
        built_in = [self.recommenders[arm.name] for arm in arms if arm.algorithm in BUILT_IN]
        self._asking_order = built_in + [each for each in self.recommenders.values() if each not in built_in]
        self._hot, self._measures = Hot(model), Measures(model)
        self._to_offer: Iterator[str] = items_to_offer(model, built_in, list_length)
        self._offered: list[str] = []
        self._offering = Lock()

    def can_serve(self, history: History) -> bool:
        """Whether every arm that can be asked ahead has a full list for this person."""
        return all(recommender.can_serve(history, self.list_length) for recommender in self._asking_order)

    def recommend(
        self, arm_name: str, history: History, *, curiosity: float | None = None, key: str = ""
    ) -> list[Pick]:
        """A full list from that arm alone, or `ArmError`."""
        picks = self.recommenders[arm_name].recommend(Request(history, self.list_length, curiosity, key))
        if len(picks) < self.list_length:
            raise ArmError("too_few", f"The algorithm had {len(picks)} of {self.list_length} items.")
        return picks

    def fallback(self, history: History) -> list[Pick]:
        """HOT's list or, for someone who has clicked nearly all of that, whatever is left."""
        request = Request(history, self.list_length)
        ranked = self._hot.rank(request)
        if len(ranked) < self.list_length:
            everything = self.model.arrays["most_clicked"]
            nobody = Request(self.model.history(), self.list_length)
            ranked = most_clicked(self.model, everything, request) or most_clicked(
                self.model, everything, nobody
            )
        return [Pick(self.model.items[item], score) for item, score in ranked]

    def measures(self, history: History, item_ids: Sequence[str]) -> dict[str, float]:
        found = map(self.model.items.find, item_ids)
        return self._measures.of(history, [item for item in found if item is not None])

    def offer(self, count: int = 120) -> list[str]:
        """Items for the picks page. A longer list begins with the shorter one."""
        with self._offering:
            self._offered += islice(self._to_offer, max(0, count - len(self._offered)))
            return self._offered[:count]


def open_arm(model: Model, arm: Arm, sources: Sources = _NO_SOURCES) -> Recommender:
    if arm.algorithm == "plugin":
        return PluginArm(model, arm)
    if arm.algorithm == "http":
        from serendip.recommenders.arms.http import HttpArm

        return HttpArm(model, arm, sources.allowed_hosts)
    if arm.algorithm == "file":
        if sources.precomputed is None:
            raise ArmError("unavailable", f"There are no precomputed recommendations named '{arm.file}'.")
        return FileArm(model, sources.precomputed(arm.file or ""))
    return BUILT_IN[arm.algorithm](model)


def prepare_arms(
    model: Model, arms: Sequence[Arm], sources: Sources = _NO_SOURCES, progress: Progress = silent
) -> None:
    """Trains the plug-ins, and refuses an arm that could serve nobody."""
    for done, arm in enumerate(arms):
        progress(done / len(arms), f"Preparing the arm {arm.name}")
        try:
            open_arm(model, arm, sources)
        except SerendipError as error:
            raise SerendipError(f"The arm '{arm.name}' is not ready. {error}") from error


def warm_up() -> None:
    """Loads the serving kernels, so that the first participant does not wait for them."""
    model = _one_click_model()
    arms = [Arm(name=name, algorithm=name) for name in ("rel_cf", "nov_cf")]
    lineup, history = Lineup(model, arms), model.history(model.users[0])
    for recommender in lineup.recommenders.values():
        recommender.can_serve(history, 1)
        recommender.rank(Request(history, 1))
    lineup.measures(history, [model.items[0]])


def _one_click_model() -> Model:
    start, zero, one = np.arange(2), np.zeros(1, np.uint32), np.ones(1)
    arrays = Log(start, zero, one, start, zero, one, zero)._asdict()
    arrays |= {"domain": zero, "inverse_domain_norm": one, "nov_cf_weights": one.astype(np.float32)}
    arrays |= {"nov_cf_start": start, "nov_cf_items": zero, "user_id_start": start, "item_id_start": start}
    arrays |= dict.fromkeys(("user_id_text", "item_id_text"), np.zeros(1, np.uint8))
    record = {"settings": {}, "categories": 1, "domains": 1}
    return Model({name: frozen(array) for name, array in arrays.items()}, record)


class _Broken(Recommender):
    """People are still allocated to it, so that its failures are counted."""

    def __init__(self, model: Model, error: SerendipError) -> None:
        super().__init__(model)
        self._error = error

    def can_serve(self, history: History, length: int) -> bool:
        return True

    def rank(self, request: Request) -> Ranked:
        reason = self._error.reason if isinstance(self._error, ArmError) else "unavailable"
        raise ArmError(reason, str(self._error))


def _open_or_fail_later(model: Model, arm: Arm, sources: Sources) -> Recommender:
    try:
        return open_arm(model, arm, sources)
    except SerendipError as error:
        return _Broken(model, error)
