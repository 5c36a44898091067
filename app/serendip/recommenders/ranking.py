"""Keeping the best few of many scores, with ties going to the lower id.

A score and its id are packed into one integer, the score as a 32-bit float in the high half. Scores are
summed in 64 bits, so two that differ only by the order of their terms become equal here, as they should.
"""

import numpy as np

from serendip.recommenders.kernels import Array, kernel

_LOW_HALF = 0xFFFFFFFF
_SMALLEST = 1e-37
_BLOCK = 32


@kernel
def pack(score: float, member: int) -> int:
    return (np.int64(np.float32(score).view(np.int32)) << 32) | (_LOW_HALF - np.int64(member))  # type: ignore[return-value]


@kernel
def score_of(key: int) -> float:
    return np.int32(key >> 32).view(np.float32)  # type: ignore[return-value]


@kernel
def member_of(key: int) -> int:
    return _LOW_HALF - (key & _LOW_HALF)


@kernel
def key_buffer(count: int) -> Array:
    return np.empty(3 * count + 2 * _BLOCK, np.int64)


@kernel
def keep_largest(keys: Array, held: int, count: int) -> None:
    """Quickselect without branches: the `count` largest come first, the least of them last."""
    low, high = 0, held - 1
    while low < high:
        middle = (low + high) >> 1
        a, b, c = keys[low], keys[middle], keys[high]
        pivot = max(min(a, b), min(max(a, b), c))
        keys[low if a == pivot else middle if b == pivot else high] = c
        split = np.uint64(low)
        for k in range(np.uint64(low), np.uint64(high)):
            key = keys[k]
            keys[k] = keys[split]
            keys[split] = key
            split += np.uint64(key > pivot)
        keys[high] = keys[split]
        keys[split] = pivot
        if np.int64(split) == count - 1:
            return
        if np.int64(split) < count:
            low = np.int64(split) + 1
        else:
            high = np.int64(split) - 1


@kernel
def _tighten(keys: Array, held: int, count: int) -> float:
    """Drops all but the best `count`, and gives the floor below which no score can round to theirs."""
    keep_largest(keys, held, count)
    return score_of(keys[count - 1]) * (1 - 2e-7)


@kernel
def harvest(
    totals: Array,
    scale: Array,
    group: Array,
    blocked: Array,
    start: Array,
    members: Array,
    lists: Array,
    count: int,
    keys: Array,
) -> int:
    """Puts the `count` best positive `totals * scale` outside blocked groups into `keys`, in no order.

    Only members of `lists` may have a total. All totals are zero afterwards. Returns how many were found.
    """
    touched = 0
    for source in lists:
        touched += start[source + 1] - start[source]
    if touched * 4 > len(totals):
        held = _scan_all(totals, scale, group, blocked, count, keys)
    else:
        held = _scan_lists(totals, scale, group, blocked, start, members, lists, count, keys)
    if held > count:
        keep_largest(keys, held, count)
    return min(held, count)


@kernel
def _scan_lists(
    totals: Array,
    scale: Array,
    group: Array,
    blocked: Array,
    start: Array,
    members: Array,
    lists: Array,
    count: int,
    keys: Array,
) -> int:
    held, floor = 0, _SMALLEST
    for source in lists:
        for k in range(np.uint64(start[source]), np.uint64(start[source + 1])):
            member = members[k]
            score = totals[member] * scale[member]
            totals[member] = 0
            if score >= floor and not blocked[group[member]]:
                keys[held] = pack(score, member)
                held += 1
                if held == len(keys):
                    held, floor = count, _tighten(keys, held, count)
    return held


@kernel
def _scan_all(totals: Array, scale: Array, group: Array, blocked: Array, count: int, keys: Array) -> int:
    held, floor = 0, _SMALLEST
    for member in range(len(totals)):
        score = totals[member] * scale[member]
        totals[member] = 0
        if score >= floor and not blocked[group[member]]:
            keys[held] = pack(score, member)
            held += 1
            if held == len(keys):
                held, floor = count, _tighten(keys, held, count)
    return held


def unpack(keys: Array) -> list[tuple[int, float]]:
    """(member, score), best first."""
    ordered = np.sort(keys)[::-1].copy()
    halves = zip(ordered.view(np.uint32)[::2].tolist(), ordered.view(np.float32)[1::2].tolist(), strict=True)
    return [(_LOW_HALF - low, score) for low, score in halves]
