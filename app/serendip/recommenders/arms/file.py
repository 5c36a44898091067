"""Recommendations that another tool computed beforehand, for users whom it knew."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from serendip.errors import SerendipError
from serendip.recommenders.arms.base import ArmError, Ranked, Recommender, Request
from serendip.recommenders.ids import Ids
from serendip.recommenders.lists import Array, starts
from serendip.recommenders.model import Model
from serendip.recommenders.storage import freeze, map_arrays

if TYPE_CHECKING:
    import pyarrow as pa


class FileArm(Recommender):
    """The user's list in its order, without what they have clicked since or the catalogue lacks."""

    def __init__(self, model: Model, folder: Path) -> None:
        super().__init__(model)
        try:
            self._arrays = map_arrays(folder)[0]
        except SerendipError as error:
            raise ArmError("unavailable", str(error)) from None
        self._users = Ids(self._arrays["user_id_start"], self._arrays["user_id_text"])
        self._items = Ids(self._arrays["item_id_start"], self._arrays["item_id_text"])

    def rank(self, request: Request) -> Ranked:
        user = self._users.find(request.history.user_id or "")
        low, high = (0, 0) if user is None else self._arrays["start"][user : user + 2].tolist()
        ranked: dict[int, float] = {}
        for row in range(low, high):
            item = self.model.items.find(self._items[self._arrays["items"][row]])
            if item is not None and item not in request.history.items:
                ranked.setdefault(item, 1 / (row - low + 1))
            if len(ranked) == request.length:
                break
        return list(ranked.items())


def store_precomputed(table: "pa.Table", folder: Path) -> dict[str, Any]:
    """Freezes rows of `user_id` and `item_id`, ordered by `rank`, else by `score`, else as they come."""
    from serendip.recommenders.encoding import id_arrays, number_texts

    for name in ("user_id", "item_id"):
        if name not in table.column_names:
            raise SerendipError(f"The recommendations have no column '{name}'.")
    if not len(table):
        raise SerendipError("The file has no recommendations.")
    (user_ids, users), (item_ids, items) = number_texts(table["user_id"]), number_texts(table["item_id"])
    if "" in (user_ids[0].as_py(), item_ids[0].as_py()):
        raise SerendipError("A recommendation lacks its user or its item.")
    arrays = id_arrays("user_id", user_ids) | id_arrays("item_id", item_ids)
    arrays |= {"start": starts(np.bincount(users)), "items": items[np.lexsort((items, _order(table), users))]}
    return freeze(folder, arrays, {"users": len(user_ids), "rows": len(table)})


def _order(table: "pa.Table") -> Array:
    name = next((name for name in ("rank", "score") if name in table.column_names), None)
    if name is None:
        return np.arange(len(table))
    try:
        values: Array = table[name].cast("float64").to_numpy()
    except ValueError:
        raise SerendipError(f"The recommendations' column '{name}' must hold numbers.") from None
    if np.isnan(values).any():
        raise SerendipError(f"Recommendation {np.isnan(values).argmax() + 1:,} has no {name}.")
    return values if name == "rank" else -values
