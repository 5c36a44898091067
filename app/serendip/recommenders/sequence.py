"""Equations 5 and 6: the sequence similarity of the pairs that equation 3 keeps."""

import numpy as np

from serendip.recommenders.kernels import Array, kernel
from serendip.recommenders.log import Log
from serendip.recommenders.similarity import Neighbours


def sequence_similarity(log: Log, neighbours: Neighbours) -> Array:
    out = np.zeros(len(neighbours.pair_neighbour))
    _simple(log, neighbours, out)
    return out


@kernel
def _simple(log: Log, neighbours: Neighbours, out: Array) -> None:
    pair_start, pair_neighbour, _, steps = neighbours
    users = len(log.user_start) - 1
    place = np.full(len(log.category), -1, np.int64)
    size = np.zeros(len(out) + 1, np.int64)
    free, members, overlap = size.copy(), np.empty(0, np.uint32), np.zeros(users)
    for stage in range(3):
        if stage == 1:
            size = np.cumsum(size)
            free, members = size.copy(), np.empty(size[-1], np.uint32)
        place[:] = -1
        for user in range(users):
            low, high = log.user_start[user], log.user_start[user + 1]
            path = np.cumsum(steps[low:high])
            overlap[:] = 0
            for k in range(low, high):
                item = log.user_items[k]
                place[item] = k
                if stage == 2:
                    for other in log.item_users[log.item_start[item] : log.item_start[item + 1]]:
                        overlap[other] += 1
            for k in range(low, high):
                item = log.user_items[k]
                for pair in range(pair_start[item], pair_start[item + 1]):
                    before = place[pair_neighbour[pair]]
                    if before < low:
                        continue
                    if stage == 0:
                        size[pair + 1] += 1
                    elif stage == 1:
                        members[free[pair]] = user
                        free[pair] += 1
                    elif before < k and size[pair + 1] - size[pair] > 1:
                        total = 0.0
                        for other in members[size[pair] : size[pair + 1]]:
                            if other != user:
                                total += 1 / overlap[other]
                        out[pair] += (
                            (path[k - low] - path[before - low]) * total / (size[pair + 1] - size[pair] - 1)
                        )
