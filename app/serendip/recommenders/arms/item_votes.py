"""Equations 4 and 7: each item of the history votes for the items that have it as a neighbour."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array
from serendip.recommenders.model import History
from serendip.recommenders.ranking import harvest, key_buffer, unpack


class ItemVotes(Recommender):
    table: ClassVar[str]
    new_categories_only: ClassVar[bool]

    def rank(self, request: Request) -> Ranked:
        totals = self.model.zeros("item_totals", len(self.model.items))
        length = min(request.length, len(totals))
        return unpack(_best(*self._arguments, request.history.items, length, totals))

    def can_serve(self, history: History, length: int) -> bool:
        seen = self.model.zeros("seen", len(self.model.items), np.bool_)
        return _has_enough(*self._arguments, history.items, length, seen)

    @cached_property
    def _arguments(self) -> tuple[Array, Array, Array, Array, Array, int, bool]:
        model = self.model
        start, items, weights = (
            model.arrays[f"{self.table}_{part}"] for part in ("start", "items", "weights")
        )
        blocks = self.filtered and self.new_categories_only
        return start, items, weights, self.allowed, model.log.category, model.record["categories"], blocks


@kernel
def _blocked(category: Array, categories: int, blocks: bool, history: Array) -> Array:
    blocked = np.zeros(categories, np.bool_)
    if blocks:
        for item in history:
            blocked[category[item]] = True
    return blocked


@kernel
def _best(
    start: Array,
    items: Array,
    weights: Array,
    allowed: Array,
    category: Array,
    categories: int,
    blocks: bool,
    history: Array,
    length: int,
    totals: Array,
) -> Array:
    for voter in history:
        for k in range(np.uint64(start[voter]), np.uint64(start[voter + 1])):
            totals[items[k]] += weights[k]
    for item in history:
        totals[item] = 0
    blocked, keys = _blocked(category, categories, blocks, history), key_buffer(length)
    return keys[: harvest(totals, start, items, history, (allowed, category, blocked), length, keys)]


@kernel
def _has_enough(
    start: Array,
    items: Array,
    weights: Array,
    allowed: Array,
    category: Array,
    categories: int,
    blocks: bool,
    history: Array,
    length: int,
    seen: Array,
) -> bool:
    blocked, found, count = _blocked(category, categories, blocks, history), np.empty(length, np.uint32), 0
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
