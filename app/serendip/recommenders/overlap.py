"""Equation 5's W: the mean of 1 / |I_u ∩ I_v| over a pair's other co-clickers v.

An overlap is a bit count over the 64 most popular items, plus a count of the others that is made once for
each u. Reciprocals are integers in units of 2⁻³¹, so their sum is the same in any order and on any machine.
"""

from typing import Any

import numpy as np

from serendip.recommenders.compiling import kernel
from serendip.recommenders.instructions import bit_count
from serendip.recommenders.lists import Array, frozen
from serendip.recommenders.log import Log
from serendip.recommenders.pairs import Pairs

UNIT = 2.0**-31
PATTERNS = 2**12
"""Users fall into this many groups by which of the 12 most popular items they clicked."""


def popular_bits(log: Log, pairs: Pairs) -> dict[str, Array]:
    """Each user's popular items as bits, and for a pair of two of the top 12, its two bits."""
    bits, item_bit = np.zeros(len(log.user_start) - 1, np.uint64), np.zeros(len(log.category), np.uint64)
    for bit, item in enumerate(np.argsort(-np.diff(log.item_start), kind="stable")[:64].tolist()):
        item_bit[item] = 1 << bit
        bits[log.item_users[log.item_start[item] : log.item_start[item + 1]]] |= item_bit[item]
    top_bit = (item_bit % PATTERNS).astype(np.uint16)
    first, second = np.repeat(top_bit, np.diff(pairs.pair_start)), top_bit[pairs.pair_neighbour]
    pattern = (first | second) * ((first > 0) & (second > 0))
    return {"bits": frozen(bits), "is_popular": frozen(item_bit > 0), "pair_pattern": frozen(pattern)}


def alike_together(bits: Array) -> Array:
    """Users in an order in which the next needs many of the same long lists, while they are in the cache."""
    top = np.unpackbits(bits.astype("<u2").view(np.uint8), bitorder="little")
    return frozen(np.argsort(np.packbits(top).view(">u2"), kind="stable"))


@kernel
def count_others(
    items: Array, is_popular: Array, item_start: Array, item_users: Array, others: Array
) -> None:
    """For every user, how many of these items they clicked, leaving out the popular ones."""
    for user in range(len(others)):
        others[user] = 0
    for item in items:
        if not is_popular[item]:
            for k in range(np.uint64(item_start[item]), np.uint64(item_start[item + 1])):
                others[item_users[k]] += 1


@kernel
def _reciprocal(shared_bits: int, others: int) -> Any:
    overlap = np.float32(np.int32(np.int32(bit_count(shared_bits)) + np.int32(others)))
    return np.int32(np.float32(2.0**31) / max(overlap, np.float32(2)))


@kernel
def fill_reciprocals(user: int, bits: Array, others: Array, reciprocals: Array) -> None:
    """Worth it for a user whose pairs have more co-clickers between them than the log has users."""
    own = bits[user]
    for other in range(len(bits)):
        reciprocals[other] = _reciprocal(own & bits[other], others[other])
    reciprocals[user] = 0


@kernel
def mean_of_filled(co_clickers: Array, reciprocals: Array) -> float:
    # Blocks added as floats, which is still exact, keep the compiler from using slow vector gathers.
    total, blocks = 0.0, len(co_clickers) // 8
    for block in range(blocks):
        part = 0
        for k in range(8):
            part += reciprocals[co_clickers[8 * block + k]]
        total += part
    for k in range(np.uint64(8 * blocks), np.uint64(len(co_clickers))):
        total += reciprocals[co_clickers[k]]
    return total * UNIT / (len(co_clickers) - 1)


@kernel
def sum_by_pattern(bits: Array, reciprocals: Array, sums: Array) -> None:
    """The longest lists are those of the top items' pairs, and each is a union of patterns."""
    for pattern in range(PATTERNS):
        sums[pattern] = 0
    for other in range(len(bits)):
        sums[bits[other] & np.uint64(PATTERNS - 1)] += reciprocals[other]


@kernel
def mean_of_patterns(pair_pattern: int, co_clickers: int, sums: Array) -> float:
    total = 0
    for pattern in range(PATTERNS):
        total += sums[pattern] * (pattern & pair_pattern == pair_pattern)
    return total * UNIT / (co_clickers - 1)


@kernel
def mean_of_all(user: int, co_clickers: Array, bits: Array, others: Array) -> float:
    own = bits[user]
    total = -np.int64(_reciprocal(own, others[user]))
    for k in range(len(co_clickers)):
        total += _reciprocal(own & bits[co_clickers[k]], others[co_clickers[k]])
    return float(total * UNIT / (len(co_clickers) - 1))


@kernel
def mean_of_window(
    user: int, co_clickers: Array, first: int, size: int, bits: Array, others: Array
) -> tuple[float, float]:
    """The mean over `size` places from `first`, round the list's end, and the variance of that estimate."""
    own, total, squares, count = bits[user], 0, 0, 0
    for part in (co_clickers[first : first + size], co_clickers[: max(0, first + size - len(co_clickers))]):
        for k in range(len(part)):
            counts = int(part[k] != user)
            reciprocal = counts * _reciprocal(own & bits[part[k]], others[part[k]])
            total += reciprocal
            squares += (reciprocal * reciprocal) >> 31
            count += counts
    mean = total * UNIT / count
    return mean, max(squares * UNIT / count - mean * mean, 0) / max(count - 1, 1)
