"""The click log as the equations see it: each user's first click on each item, by user and by item."""

from typing import NamedTuple

import numpy as np

from serendip.progress import Progress
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array, Arrays, frozen, group_by, owners, starts
from serendip.recommenders.workers import Shared, Workers, run

DAY = 86_400e6
"""Times are microseconds since 1970. The log keeps them as floats, which are exact until the year 2255."""

ORDERING = "Ordering the clicks"
_GAPS = (510_774, 100_894, 19_930, 3_937, 1_750, 701, 301, 132, 57, 23, 10, 4, 1)


class Clicks(NamedTuple):
    """Users and items are numbered in the order of their ids as text, so ties can go by number."""

    users: Array
    items: Array
    times: Array


class Log(NamedTuple):
    user_start: Array
    user_items: Array
    """In the order of clicking."""
    user_times: Array
    item_start: Array
    item_users: Array
    item_times: Array
    category: Array


def squared_weight(counts: Array) -> Array:
    """W² of equations 1 and 3."""
    return frozen(1 / np.log2(3.0 + counts) ** 2)


def first_clicks(
    clicks: Clicks, user_count: int, category: Array, workers: Workers, progress: Progress
) -> Log:
    start, items, times = group_by(clicks.users, user_count, clicks.items, clicks.times)
    shared = {"start": start, "items": items, "times": times, "category": frozen(category)}
    parts = run(workers, _sequences, shared, 30 * np.diff(start), progress, ORDERING)
    lengths, items, times = (frozen(np.concatenate(part)) for part in zip(*parts, strict=True))
    start = starts(lengths)
    return Log(start, items, times, *group_by(items, len(category), owners(start), times), category)


def _sequences(shared: Shared, first: int, end: int) -> Arrays:
    start = shared["start"][first : end + 1]
    room, place = start[-1] - start[0], np.full(len(shared["category"]), -1)
    lengths, items, times = np.zeros(end - first, np.int64), np.empty(room, np.uint32), np.empty(room)
    kept = _keep_first(start, shared["items"], shared["times"], place, lengths, items, times)
    return lengths, items[:kept], times[:kept]


@kernel
def _keep_first(
    start: Array, all_items: Array, all_times: Array, place: Array, lengths: Array, items: Array, times: Array
) -> int:
    kept = 0
    for user in range(len(lengths)):
        first = kept
        for k in range(np.uint64(start[user]), np.uint64(start[user + 1])):
            item, time = all_items[k], float(all_times[k])
            if place[item] < first:
                place[item], items[kept], times[kept] = kept, item, time
                kept += 1
            else:
                times[place[item]] = min(times[place[item]], time)
        _sort_by_time(items[first:kept], times[first:kept])
        lengths[user] = kept - first
    return kept


@kernel
def _sort_by_time(items: Array, times: Array) -> None:
    """Shell sort, in place: most logs are nearly in order already."""
    for gap in _GAPS:
        for k in range(gap, len(items)):
            item, time = items[k], times[k]
            place = k
            while place >= gap and (times[place - gap], items[place - gap]) > (time, item):
                items[place], times[place] = items[place - gap], times[place - gap]
                place -= gap
            items[place], times[place] = item, time
