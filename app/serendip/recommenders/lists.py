"""Lists of lists as flat arrays, which is how the kernels take them.

A family of lists is stored as `start` and `members`: list k is `members[start[k]:start[k + 1]]`.
Members are unsigned, which spares every look-up a test for a negative index.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from serendip.recommenders.compiling import kernel

Array = NDArray[Any]
Arrays = tuple[Array, ...]
_CHUNK = 2**15


def frozen(array: Array) -> Array:
    """Read-only like a mapped array, so that one compiled version of a kernel serves both."""
    array.setflags(write=False)
    return array


def starts(lengths: Array) -> Array:
    start = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=start[1:])
    return frozen(start)


def owners(start: Array) -> Array:
    """For each member, the number of its list."""
    return frozen(np.repeat(np.arange(len(start) - 1, dtype=np.uint32), np.diff(start)))


def look_up(table: Array, places: Array) -> Array:
    """`table[places]`, without NumPy's 64-bit copy of the places."""
    found = np.empty(len(places), table.dtype)
    for first in range(0, len(places), _CHUNK):
        table.take(places[first : first + _CHUNK], out=found[first : first + _CHUNK], mode="clip")
    return frozen(found)


def count(keys: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)
    count_keys(frozen(keys), counts)
    return counts


def group_by(keys: Array, size: int, members: Array, values: Array) -> tuple[Array, Array, Array]:
    """A stable counting sort into `size` lists: their starts, members and values."""
    start = starts(count(keys, size))
    grouped = np.empty_like(members), np.empty_like(values)
    _place(keys, start[:-1].copy(), frozen(members), frozen(values), *grouped)
    return start, frozen(grouped[0]), frozen(grouped[1])


@kernel
def count_keys(keys: Array, counts: Array) -> None:
    for key in keys:
        counts[key] += 1


@kernel
def _place(
    keys: Array, free: Array, members: Array, values: Array, to_members: Array, to_values: Array
) -> None:
    for k in range(len(keys)):
        place = np.uint64(free[keys[k]])
        free[keys[k]] += 1
        to_members[place] = members[k]
        to_values[place] = values[k]
