"""The click log as the equations see it: each user's first click on each item, by user and by item."""

from typing import NamedTuple

import numpy as np

from serendip.recommenders.kernels import Array, frozen, group_by, kernel, owners, starts

DAY = 86_400e6
"""Times are microseconds since 1970, in floats, which hold them exactly."""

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


def first_clicks(clicks: Clicks, user_count: int, category: Array) -> Log:
    start, items, times = group_by(clicks.users, user_count, clicks.items, clicks.times)
    items, times, lengths = items.copy(), times.copy(), np.zeros(user_count, np.int64)
    kept = _keep_first(start, items, times, np.full(len(category), -1, np.int32), lengths)
    user_start, items, times = starts(lengths), frozen(items[:kept]), frozen(times[:kept])
    by_item = group_by(items, len(category), owners(user_start), times)
    return Log(user_start, items, times, *by_item, frozen(category))


@kernel
def _keep_first(start: Array, items: Array, times: Array, last_user: Array, lengths: Array) -> int:
    kept = 0
    for user in range(len(lengths)):
        _sort_by_time(items[start[user] : start[user + 1]], times[start[user] : start[user + 1]])
        for k in range(start[user], start[user + 1]):
            if last_user[items[k]] != user:
                last_user[items[k]] = user
                items[kept], times[kept] = items[k], times[k]
                kept += 1
                lengths[user] += 1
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
