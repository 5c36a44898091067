"""Arrow arrays from and to Python and NumPy. pyarrow's own converters import pandas, which is slow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def texts(values: Sequence[str]) -> pa.Array:
    encoded = [value.encode(errors="replace") for value in values]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def text(value: str) -> pa.Scalar:
    return texts([value])[0]


def from_numpy(values: NDArray[Any], missing: Mask | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if missing is None else _bits(~missing)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(array, pa.Array):
        return array
    if array.num_chunks == 1:
        return array.chunk(0)
    return pa.concat_arrays(array.chunks) if array.num_chunks else pa.nulls(0, array.type)


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """A read-only view of numbers or booleans without nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(whole(array))


def as_text(array: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    written = array.cast(pa.string())
    return pc.coalesce(written, text("")) if written.null_count else written


def matches(array: pa.Array | pa.ChunkedArray, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(array, pattern))


def is_among(array: pa.Array | pa.ChunkedArray, values: Sequence[str]) -> Mask:
    return to_numpy(pc.is_in(array, texts(values)))


def blanked(array: pa.Array, missing: Mask) -> pa.Array:
    return array.take(from_numpy(np.arange(len(array)), missing)) if missing.any() else array


def factorised(array: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    """Each row's index among the distinct values, and those values in order of appearance."""
    encoded = pc.dictionary_encode(array)
    chunks = [encoded] if isinstance(encoded, pa.Array) else encoded.chunks
    if not chunks:
        return np.zeros(0, np.int32), texts([])
    return np.concatenate([to_numpy(chunk.indices) for chunk in chunks]), chunks[-1].dictionary
