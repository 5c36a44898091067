"""A frozen model, and a person's history in its terms."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from serendip.design.arms import ModelSettings
from serendip.recommenders.ids import Ids
from serendip.recommenders.lists import Array, frozen
from serendip.recommenders.log import Log
from serendip.recommenders.storage import map_arrays

NOBODY = -1
EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True, eq=False)
class History:
    """A person's first click on each item, in order. Items and the user are the model's numbers."""

    items: Array
    times: Array
    user_id: str | None = None
    user: int = NOBODY
    logged: int = 0
    """How many of the items came from the log."""

    def __len__(self) -> int:
        return len(self.items)


class Model:
    def __init__(
        self, arrays: Mapping[str, Array], record: dict[str, Any], folder: Path | None = None
    ) -> None:
        self.arrays, self.record, self.folder = arrays, record, folder
        self.settings = ModelSettings.model_validate(record["settings"])
        self.log = Log(*(arrays[name] for name in Log._fields))
        self.users = Ids(arrays["user_id_start"], arrays["user_id_text"])
        self.items = Ids(arrays["item_id_start"], arrays["item_id_text"])
        self._per_thread = threading.local()

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*map_arrays(folder), folder)

    @property
    def id(self) -> str:
        return str(self.record["hash"][:16])

    @cached_property
    def clickers(self) -> Array:
        """How many users clicked each item."""
        return frozen(np.diff(self.log.item_start))

    @cached_property
    def is_candidate(self) -> Array:
        """Whether enough users clicked each item."""
        return frozen(self.clickers >= self.settings.min_clickers)

    def zeros(self, name: str, size: int, dtype: type[np.generic] = np.float64) -> Array:
        """This thread's working array of that name. Whoever uses it leaves it zero."""
        kept: dict[str, Array] = self._per_thread.__dict__
        if name not in kept:
            kept[name] = np.zeros(size, dtype)
        return kept[name]

    def history(
        self,
        user_id: str | None = None,
        *,
        clicks: Iterable[tuple[str, datetime]] = (),
        picks: Iterable[str] = (),
        use_log: bool = True,
    ) -> History:
        """The user's clicks in the log, further `clicks`, and `picks`, which are dated at the log's end.

        Unknown items are left out. A time without a zone is taken as UTC.
        """
        user = None if user_id is None else self.users.find(user_id)
        low, high = (0, 0) if user is None or not use_log else self.log.user_start[user : user + 2].tolist()
        items, times = self.log.user_items[low:high], self.log.user_times[low:high]
        added = [(item, microseconds(time)) for item, time in clicks]
        added += [(item, self.arrays["time_span"][1]) for item in picks]
        known = [(number, time) for item, time in added if (number := self.items.find(item)) is not None]
        if known:
            items = np.append(items, np.array([number for number, _ in known], np.uint32))
            times = np.append(times, [time for _, time in known])
            order = np.lexsort((items, times))
            first = order[np.sort(np.unique(items[order], return_index=True)[1])]
            items, times = frozen(items[first]), frozen(times[first])
        return History(items, times, user_id, NOBODY if user is None else user, high - low)


def microseconds(time: datetime) -> float:
    return (time.replace(tzinfo=time.tzinfo or UTC) - EPOCH) / _MICROSECOND


def moment(microseconds: float) -> datetime:
    return EPOCH + timedelta(microseconds=microseconds)
