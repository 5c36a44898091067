"""Keeping the best few of many scores, with ties going to the lower id.

A score and its id are packed into one integer, the score as a 32-bit float in the high half. Scores are
summed in 64 bits, so two that differ only by the order of their terms become equal here, as they should.
The loops avoid branches on scores, which a processor cannot predict.
"""

import numpy as np

from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array

_LOW_HALF = 0xFFFFFFFF
_SMALLEST = 1e-37
_BLOCK = 64

Filter = tuple[Array, Array, Array]
"""Whether each member is allowed, its group, and whether each group is blocked."""


@kernel
def _pack(score: float, member: int) -> int:
    return int(np.int64(np.float32(score).view(np.int32)) << 32 | (_LOW_HALF - np.int64(member)))


@kernel
def score_of(key: int) -> float:
    return float(np.int32(key >> 32).view(np.float32))


@kernel
def member_of(key: int) -> int:
    return _LOW_HALF - (key & _LOW_HALF)


def key_buffer(count: int) -> Array:
    return np.empty(8 * count + 2 * _BLOCK, np.int64)


def unpack(keys: Array) -> list[tuple[int, float]]:
    """(member, score), best first."""
    return [(member_of(key), score_of(key)) for key in sorted(keys.tolist(), reverse=True)]


@kernel
def harvest(
    totals: Array, start: Array, members: Array, lists: Array, only: Filter, count: int, keys: Array
) -> int:
    """Puts the `count` best positive totals that pass the filter into `keys`, unordered, and says how many.

    Only members of `lists` may have a total. All totals are zero afterwards.
    """
    touched = 0
    for source in lists:
        touched += start[source + 1] - start[source]
    if touched * 4 > len(totals):
        held = _scan_all(totals, only, count, keys)
    else:
        held = _scan_lists(totals, start, members, lists, only, count, keys)
    held = _tighten(keys, held, only, count)[0]
    return _keep_largest(keys, held, count, count)


@kernel
def _scan_lists(
    totals: Array, start: Array, members: Array, lists: Array, only: Filter, count: int, keys: Array
) -> int:
    held, floor = 0, _SMALLEST
    for source in lists:
        for low in range(start[source], start[source + 1], _BLOCK):
            for k in range(np.uint64(low), np.uint64(min(low + _BLOCK, start[source + 1]))):
                score = totals[members[k]]
                totals[members[k]] = 0
                keys[np.uint64(held)] = _pack(score, members[k])
                held += score >= floor
            if held + _BLOCK > len(keys):
                held, floor = _tighten(keys, held, only, count)
    return held


@kernel
def _scan_all(totals: Array, only: Filter, count: int, keys: Array) -> int:
    held, floor = 0, _SMALLEST
    for low in range(0, len(totals), _BLOCK):
        first, end, any_above = np.uint64(low), np.uint64(min(low + _BLOCK, len(totals))), False
        for member in range(first, end):
            any_above |= totals[member] >= floor
        if any_above:
            for member in range(first, end):
                keys[np.uint64(held)] = _pack(totals[member], member)
                held += totals[member] >= floor
            if held + _BLOCK > len(keys):
                held, floor = _tighten(keys, held, only, count)
    for member in range(len(totals)):
        totals[member] = 0
    return held


@kernel
def _tighten(keys: Array, held: int, only: Filter, count: int) -> tuple[int, float]:
    """Keeps a few more than the best `count` that pass. No score below the floor can round to theirs."""
    (allowed, group, blocked), passed = only, 0
    for k in range(held):
        member = np.uint64(member_of(keys[k]))
        keys[np.uint64(passed)] = keys[k]
        passed += allowed[member] > blocked[group[member]]
    if passed < count:
        return passed, _SMALLEST
    held = _keep_largest(keys, passed, count, count + count // 4)
    return held, score_of(_extremes(keys, held)[0]) * (1 - 2e-7)


@kernel
def _keep_largest(keys: Array, held: int, least: int, most: int) -> int:
    """Moves the largest keys to the front, between `least` and `most` of them.

    It bisects on the value: counting is vectorised, so this beats quickselect.
    """
    if held <= most:
        return held
    (low, high), above = _extremes(keys, held), held
    while above > most:
        middle, found = low + (high - low + 1) // 2, 0
        for k in range(held):
            found += keys[k] >= middle
        if found >= least:
            low, above = middle, found
        else:
            high = middle - 1
    kept = 0
    for k in range(held):
        key = keys[k]
        keys[np.uint64(kept)] = key
        kept += key >= low
    return kept


@kernel
def _extremes(keys: Array, held: int) -> tuple[int, int]:
    low = high = keys[0]
    for k in range(held):
        low, high = min(low, keys[k]), max(high, keys[k])
    return low, high
