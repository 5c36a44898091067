"""Equation 3: the similarity of items of different categories, and each item's nearest neighbours."""

from typing import NamedTuple

import numpy as np

from serendip.design.arms import ModelSettings
from serendip.progress import Progress
from serendip.recommenders.compiling import kernel
from serendip.recommenders.instructions import prefetch
from serendip.recommenders.lists import Array, Arrays, frozen, look_up, starts
from serendip.recommenders.log import DAY, Log, squared_weight
from serendip.recommenders.pairs import Pairs
from serendip.recommenders.ranking import Filter, harvest, key_buffer, member_of, score_of
from serendip.recommenders.workers import Shared, Workers, run

_CHUNK = 256


class Neighbours(NamedTuple):
    pairs: Pairs
    similarity: Array
    """Of each pair."""
    step_similarity: Array
    """For each of the log's `user_items`, its similarity with the one before, whether a neighbour or not.

    Only Ser-CF needs these steps. Without them it is all zero.
    """


def find_neighbours(
    log: Log, settings: ModelSettings, workers: Workers, progress: Progress, *, with_steps: bool = True
) -> Neighbours:
    lengths = np.diff(log.user_start)
    weight = squared_weight(lengths)
    norm = np.sqrt(_sum_over_clickers(log, weight))
    shared = log._asdict() | {
        "user_weight": weight,
        "norm": frozen(norm),
        "click_scale": look_up(1 / np.where(norm > 0, norm, 1), log.user_items),
        "alpha": np.array([settings.alpha_per_day / DAY]),
        "neighbours": np.array([settings.neighbours]),
        "with_steps": np.array([with_steps]),
    }
    costs = _sum_over_clickers(log, frozen(lengths + 20.0)) + 10 * settings.neighbours
    parts = zip(*run(workers, _rows, shared, costs, progress, "Comparing items"), strict=True)
    found, neighbour, similarity, places, steps = (frozen(np.concatenate(part)) for part in parts)
    step_similarity = np.zeros(len(log.user_items))
    step_similarity[places] = steps
    return Neighbours(Pairs(starts(found), neighbour), similarity, frozen(step_similarity))


def _sum_over_clickers(log: Log, values: Array) -> Array:
    sums = np.zeros(len(log.category))
    _add_up(log.item_start, log.item_users, values, sums)
    return sums


@kernel
def _add_up(start: Array, users: Array, values: Array, sums: Array) -> None:
    for item in range(len(sums)):
        for user in users[start[item] : start[item + 1]]:
            sums[item] += values[user]


def _rows(shared: Shared, first: int, end: int) -> tuple[Array, ...]:
    log = Log(*(shared[name] for name in Log._fields))
    items, count = len(log.category), min(int(shared["neighbours"][0]), len(log.category))
    clicks = log.item_start[end] - log.item_start[first] if shared["with_steps"][0] else 0
    room = count * np.count_nonzero(np.diff(log.item_start[first : end + 1]))
    found = np.zeros(end - first, np.int64)
    neighbour, similarity = np.empty(room, np.uint32), np.empty(room, np.float32)
    places, steps = np.empty(clicks, np.int64), np.zeros(clicks)
    kept = _fill_rows(
        log,
        (shared["user_weight"], shared["norm"], shared["click_scale"], float(shared["alpha"][0])),
        count,
        first,
        (np.zeros(items), np.empty(_CHUNK), key_buffer(count)),
        (frozen(np.ones(items, np.bool_)), log.category, np.zeros(log.category.max() + 1, np.bool_)),
        (found, neighbour, similarity, places, steps),
    )
    return found, neighbour[:kept], similarity[:kept], places, steps


@kernel
def _fill_rows(
    log: Log,
    weights: tuple[Array, Array, Array, float],
    count: int,
    first: int,
    scratch: Arrays,
    only: Filter,
    results: Arrays,
) -> int:
    user_start, user_items, user_times, item_start, item_users, item_times, category = log
    (user_weight, norm, scale, alpha), (totals, terms, keys), blocked = weights, scratch, only[2]
    found, neighbour, similarity, places, steps = results
    kept = 0
    for item in range(first, first + len(found)):
        for click in range(item_start[item], item_start[item + 1]):
            user, time, own = item_users[click], item_times[click], np.uint64(0)
            soon = user_start[item_users[min(click + 2, len(item_users) - 1)]]
            for line in range(soon, soon + 64, 8):
                prefetch(user_items, line)
                prefetch(user_times, line)
                prefetch(scale, line)
            weight, end = user_weight[user] / norm[item], user_start[user + 1]
            for low in range(user_start[user], end, _CHUNK):
                offset, size = np.uint64(low), np.uint64(min(_CHUNK, end - low))
                # The divisions get a loop of their own, which the compiler vectorises.
                for k in range(size):
                    terms[k] = weight * scale[offset + k] / (1 + alpha * abs(user_times[offset + k] - time))
                    own += (offset + k) * np.uint64(user_items[offset + k] == item)
                for k in range(size):
                    totals[user_items[offset + k]] += terms[k]
            if len(steps):
                places[click - item_start[first]] = own
        for click in range(item_start[item], item_start[item + 1] if len(steps) else 0):
            before = user_items[max(places[click - item_start[first]] - 1, user_start[item_users[click]])]
            steps[click - item_start[first]] = totals[before] * (category[before] != category[item])
        clickers = item_users[item_start[item] : item_start[item + 1]]
        blocked[category[item]] = True
        found[item - first] = harvest(totals, user_start, user_items, clickers, only, count, keys)
        blocked[category[item]] = False
        for key in keys[: found[item - first]]:
            neighbour[kept], similarity[kept] = member_of(key), score_of(key)
            kept += 1
    return kept
