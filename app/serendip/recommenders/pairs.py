"""The pairs that equation 3 keeps, and the users who clicked both items of each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from serendip.progress import Progress
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array, count_keys, frozen, starts
from serendip.recommenders.log import Log
from serendip.recommenders.workers import Shared, Workers, run

STEP = "Finding co-clickers"


class Pairs(NamedTuple):
    """For each item i, its neighbours j. A pair is known by its place in `pair_neighbour`."""

    pair_start: Array
    pair_neighbour: Array

    def only(self, places: Array) -> "Pairs":
        """The pairs at these ascending places."""
        return Pairs(frozen(np.searchsorted(places, self.pair_start)), frozen(self.pair_neighbour[places]))


def count_co_clickers(log: Log, pairs: Pairs, workers: Workers, progress: Progress) -> Array:
    sizes = np.zeros(len(pairs.pair_neighbour), np.int64)
    for _, held in _held_pairs(log, pairs, workers, progress):
        count_keys(frozen(held), sizes)
    return sizes


def list_co_clickers(
    log: Log, pairs: Pairs, sizes: Array, workers: Workers, progress: Progress
) -> tuple[Array, Array]:
    """The starts and the members of each pair's ascending list of users."""
    start, narrowest = starts(sizes), np.uint16 if len(log.user_start) <= 2**16 else np.uint32
    free, members, first = start[:-1].copy(), np.empty(start[-1], narrowest), 0
    for counts, held in _held_pairs(log, pairs, workers, progress):
        _enlist(first, frozen(counts), frozen(held), free, members)
        first += len(counts)
    return start, members


def pairs_to_try(log: Log, pairs: Pairs) -> Array:
    """For each user, how many pairs begin with one of their items."""
    return np.add.reduceat(np.diff(pairs.pair_start)[log.user_items], log.user_start[:-1])


def _held_pairs(
    log: Log, pairs: Pairs, workers: Workers, progress: Progress
) -> Iterator[tuple[Array, Array]]:
    shared = {"user_start": log.user_start, "user_items": log.user_items, **pairs._asdict()}
    return run(workers, _held_by_users, shared, 5 * pairs_to_try(log, pairs), progress, STEP)


def _held_by_users(shared: Shared, first: int, end: int) -> tuple[Array, Array]:
    start, items, pair_start = (
        shared["user_start"][first : end + 1],
        shared["user_items"],
        shared["pair_start"],
    )
    own = items[start[0] : start[-1]]
    held = np.empty((pair_start[1:][own] - pair_start[own]).sum() + 1, np.uint32)
    counts, clicked = np.zeros(end - first, np.int64), np.zeros(len(pair_start), np.uint8)
    _find_held(start, items, pair_start, shared["pair_neighbour"], clicked, counts, held)
    return counts, held[: counts.sum()]


@kernel
def _find_held(
    start: Array,
    items: Array,
    pair_start: Array,
    neighbour: Array,
    clicked: Array,
    counts: Array,
    held: Array,
) -> None:
    found = np.uint64(0)
    for user in range(len(counts)):
        own, before = items[start[user] : start[user + 1]], found
        for item in own:
            clicked[item] = 1
        for item in own:
            for pair in range(np.uint64(pair_start[item]), np.uint64(pair_start[item + 1])):
                held[found] = pair
                found += clicked[neighbour[pair]]
        for item in own:
            clicked[item] = 0
        counts[user] = found - before


@kernel
def _enlist(first: int, counts: Array, held: Array, free: Array, members: Array) -> None:
    low = 0
    for user in range(len(counts)):
        for pair in held[low : low + counts[user]]:
            members[np.uint64(free[pair])] = first + user
            free[pair] += 1
        low += counts[user]
