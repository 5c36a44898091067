"""Equations 4 and 7: each item of the history votes for the items that have it as a neighbour."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array, Arrays
from serendip.recommenders.model import History
from serendip.recommenders.ranking import Filter, harvest, key_buffer, unpack

_Rules = tuple[Array, Array, int, bool]
"""The allowed items, their categories, how many there are, and whether the history's are blocked."""


class ItemVotes(Recommender):
    table: ClassVar[str]
    new_categories_only: ClassVar[bool]

    def rank(self, request: Request) -> Ranked:
        totals = self.model.zeros("item_totals", len(self.model.items))
        length = min(request.length, len(totals))
        return unpack(_best(self._votes, self._rules, request.history.items, length, totals))

    def can_serve(self, history: History, length: int) -> bool:
        seen = self.model.zeros("seen", len(self.model.items), np.bool_)
        return _has_enough(self._votes, self._rules, history.items, length, seen)

    @cached_property
    def _votes(self) -> Arrays:
        return tuple(self.model.arrays[f"{self.table}_{part}"] for part in ("start", "items", "weights"))

    @cached_property
    def _rules(self) -> _Rules:
        blocks = self.filtered and self.new_categories_only
        return self.allowed, self.model.log.category, self.model.record["categories"], blocks


@kernel
def _filter(rules: _Rules, history: Array) -> Filter:
    allowed, category, categories, blocks = rules
    blocked = np.zeros(categories, np.bool_)
    for item in history:
        blocked[category[item]] = blocks
    return allowed, category, blocked


@kernel
def _best(votes: Arrays, rules: _Rules, history: Array, length: int, totals: Array) -> Array:
    (start, items, weights), keys = votes, key_buffer(length)
    for voter in history:
        for k in range(np.uint64(start[voter]), np.uint64(start[voter + 1])):
            totals[items[k]] += weights[k]
    for item in history:
        totals[item] = 0
    return keys[: harvest(totals, start, items, history, _filter(rules, history), length, keys)]


@kernel
def _has_enough(votes: Arrays, rules: _Rules, history: Array, length: int, seen: Array) -> bool:
    """Stops at the first `length` candidates: every vote is positive, so nothing needs adding up."""
    (start, items, _), (allowed, category, blocked) = votes, _filter(rules, history)
    found, count = np.empty(length, np.uint32), 0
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
