"""What all compiled code shares: how it is compiled, and lists of lists as flat arrays.

A family of lists is stored as `start` and `members`: list k is `members[start[k]:start[k + 1]]`.
Members are unsigned, which spares every look-up a test for a negative index.
"""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = tuple[Array, ...]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def kernel(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Compiled once and cached. It releases the GIL, and never reorders a floating-point sum."""
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    return cast(Callable[_Arguments, _Result], compiled)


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


def group_by(keys: Array, size: int, members: Array, values: Array) -> tuple[Array, Array, Array]:
    """A stable counting sort into `size` lists: their starts, members and values."""
    lengths = np.zeros(size, np.int64)
    count_keys(frozen(keys), lengths)
    start = starts(lengths)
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
