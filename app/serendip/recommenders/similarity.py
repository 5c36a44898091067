"""Equation 3: the similarity of items of different categories, and each item's nearest neighbours."""

from typing import NamedTuple

import numpy as np

from serendip.design.arms import ModelSettings
from serendip.progress import Progress
from serendip.recommenders.kernels import Array, frozen, kernel, starts
from serendip.recommenders.log import DAY, Log, squared_weight
from serendip.recommenders.ranking import harvest, key_buffer, member_of, score_of
from serendip.recommenders.workers import Shared, Workers, run

_CHUNK = 256


class Neighbours(NamedTuple):
    """S(i) for every item i. Each entry is a pair, known by its place here."""

    pair_start: Array
    pair_neighbour: Array
    pair_similarity: Array
    step_similarity: Array
    """For each of the log's `user_items`, its similarity with the one before, whether a neighbour or not."""


def find_neighbours(log: Log, settings: ModelSettings, workers: Workers, progress: Progress) -> Neighbours:
    lengths = np.diff(log.user_start)
    weight = squared_weight(lengths)
    norm = np.sqrt(sum_over_clickers(log, weight))
    shared = log._asdict() | {
        "user_weight": weight,
        "inverse_norm": frozen(1 / np.where(norm > 0, norm, 1)),
        "alpha": np.array([settings.alpha_per_day / DAY]),
        "neighbours": np.array([settings.neighbours]),
    }
    costs = sum_over_clickers(log, frozen(lengths + 20.0)) + 10 * settings.neighbours
    parts = zip(*run(workers, _rows, shared, costs, progress, "Comparing items"), strict=True)
    found, neighbour, similarity, places, steps = (frozen(np.concatenate(part)) for part in parts)
    step_similarity = np.zeros(len(log.user_items))
    step_similarity[places] = steps
    return Neighbours(starts(found), neighbour, similarity, frozen(step_similarity))


@kernel
def sum_over_clickers(log: Log, values: Array) -> Array:
    sums = np.zeros(len(log.category))
    for item in range(len(sums)):
        for user in log.item_users[log.item_start[item] : log.item_start[item + 1]]:
            sums[item] += values[user]
    return sums


def _rows(shared: Shared, first: int, end: int) -> tuple[Array, ...]:
    log = Log(*(shared[name] for name in Log._fields))
    count = min(int(shared["neighbours"][0]), len(log.category))
    clicks = log.item_start[end] - log.item_start[first]
    room = count * np.count_nonzero(np.diff(log.item_start[first : end + 1]))
    found = np.zeros(end - first, np.int64)
    neighbour, similarity = np.empty(room, np.uint32), np.empty(room, np.float32)
    places, steps = np.empty(clicks, np.int64), np.zeros(clicks)
    scratch = np.zeros(len(log.category)), np.zeros(log.category.max() + 1, np.bool_), np.empty(_CHUNK)
    weights = shared["user_weight"], shared["inverse_norm"], float(shared["alpha"][0])
    kept = _fill_rows(log, *weights, count, first, scratch, (found, neighbour, similarity, places, steps))
    return found, neighbour[:kept], similarity[:kept], places, steps


@kernel
def _fill_rows(
    log: Log,
    user_weight: Array,
    inverse_norm: Array,
    alpha: float,
    count: int,
    first: int,
    scratch: tuple[Array, Array, Array],
    results: tuple[Array, Array, Array, Array, Array],
) -> int:
    user_start, user_items, user_times, item_start, item_users, item_times, category = log
    totals, blocked, terms = scratch
    found, neighbour, similarity, places, steps = results
    keys, kept = key_buffer(count), 0
    for item in range(first, first + len(found)):
        for click in range(item_start[item], item_start[item + 1]):
            user, time = item_users[click], item_times[click]
            weight, end = user_weight[user] * inverse_norm[item], user_start[user + 1]
            own = 0
            for low in range(user_start[user], end, _CHUNK):
                items, times = user_items[low : min(end, low + _CHUNK)], user_times[low:]
                # The divisions get a loop of their own, which the compiler vectorises.
                for k in range(len(items)):
                    terms[k] = weight / (1 + alpha * abs(times[k] - time))
                    own += (low + k) * (items[k] == item)
                for k in range(len(items)):
                    totals[items[k]] += terms[k]
            places[click - item_start[first]] = own
        for click in range(item_start[item], item_start[item + 1]):
            own = places[click - item_start[first]]
            before = user_items[max(own - 1, user_start[item_users[click]])]
            if category[before] != category[item]:
                steps[click - item_start[first]] = totals[before] * inverse_norm[before]
        clickers = item_users[item_start[item] : item_start[item + 1]]
        blocked[category[item]] = True
        best = harvest(totals, inverse_norm, category, blocked, user_start, user_items, clickers, count, keys)
        blocked[category[item]] = False
        for k in range(best):
            neighbour[kept + k], similarity[kept + k] = member_of(keys[k]), score_of(keys[k])
        found[item - first] = best
        kept += best
    return kept
