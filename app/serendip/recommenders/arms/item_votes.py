"""Equations 4 and 7: each item of the history votes for the items that have it as a neighbour."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array, Arrays
from serendip.recommenders.model import History
from serendip.recommenders.ranking import Filter, harvest, key_buffer, unpack


class ItemVotes(Recommender):
    table: ClassVar[str]
    new_categories_only: ClassVar[bool]

    def rank(self, request: Request) -> Ranked:
        history, totals = request.history.items, self.model.zeros("item_totals", len(self.allowed))
        length = min(request.length, len(totals))
        keys = key_buffer(length)
        return unpack(keys[: _best(self._votes, self._filter(history), history, length, totals, keys)])

    def can_serve(self, history: History, length: int) -> bool:
        seen, found = self.model.zeros("seen", len(self.allowed), np.bool_), np.empty(length, np.uint32)
        return _has_enough(self._votes, self._filter(history.items), history.items, seen, found)

    @cached_property
    def _votes(self) -> Arrays:
        return tuple(self.model.arrays[f"{self.table}_{part}"] for part in ("start", "items", "weights"))

    def _filter(self, history: Array) -> Filter:
        category, blocked = self.model.log.category, np.zeros(self.model.record["categories"], np.bool_)
        if self.filtered and self.new_categories_only:
            blocked.put(category.take(history), True)
        return self.allowed, category, blocked


@kernel
def _best(votes: Arrays, only: Filter, history: Array, length: int, totals: Array, keys: Array) -> int:
    start, items, weights = votes
    for voter in history:
        for k in range(np.uint64(start[voter]), np.uint64(start[voter + 1])):
            totals[items[k]] += weights[k]
    for item in history:
        totals[item] = 0
    return harvest(totals, start, items, history, only, length, keys)


@kernel
def _has_enough(votes: Arrays, only: Filter, history: Array, seen: Array, found: Array) -> bool:
    """Stops as soon as `found` is full: every vote is positive, so nothing needs adding up."""
    (start, items, _), (allowed, category, blocked), length, count = votes, only, len(found), 0
    for item in history:
        seen[item] = True
    for voter in history:
        for item in items[start[voter] : start[voter + 1]]:
            if count == length:
                break
            if allowed[item] and not seen[item] and not blocked[category[item]]:
                seen[item], found[count] = True, item
                count += 1
    for item in history:
        seen[item] = False
    for item in found[:count]:
        seen[item] = False
    return count == length
