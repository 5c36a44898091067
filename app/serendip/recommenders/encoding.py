"""From tables of text to numbers that do not depend on the order of the rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serendip.errors import SerendipError
from serendip.recommenders.kernels import Array, frozen, starts
from serendip.recommenders.log import Clicks


class Catalog(NamedTuple):
    ids: pa.Array
    category: Array
    domain: Array


class Part(NamedTuple):
    """Some of the clicks. Its users are numbered by their place in `user_ids`."""

    user_ids: pa.Array
    clicks: Clicks


def encode_catalog(table: pa.Table) -> Catalog:
    ids, number = number_texts(table["item_id"])
    if len(ids) != len(table):
        raise SerendipError("The catalogue lists an item more than once.")
    domain = np.zeros(len(table), np.uint32)
    if "domain" in table.column_names:
        domain = number_texts(table["domain"])[1]
    pairs = domain.astype(np.int64) << 32 | number_texts(table["category"])[1]
    category = np.unique(pairs, return_inverse=True)[1].astype(np.uint32)
    order = np.argsort(number)
    return Catalog(ids, frozen(category[order]), frozen(domain[order]))


def encode_part(table: pa.Table, item_ids: pa.Array) -> Part:
    user_ids, users = number_texts(table["user_id"])
    clicked, items = number_texts(table["item_id"])
    places = pc.index_in(clicked, item_ids)
    if places.null_count:
        unknown = clicked.filter(places.is_null())[0].as_py()
        raise SerendipError(f"The clicked item '{unknown}' is not in the catalogue.")
    times = _numbers(table["timestamp"].cast(pa.timestamp("us", "UTC")).combine_chunks(), np.int64)
    return Part(user_ids, Clicks(users, _numbers(places, np.uint32)[items], times.astype(np.float64)))


def join_parts(parts: Sequence[Part]) -> Part:
    user_ids, numbers = number_texts(pa.chunked_array([part.user_ids for part in parts]))
    firsts = starts(np.array([len(part.user_ids) for part in parts]))
    users = [numbers[first:][part.clicks.users] for first, part in zip(firsts, parts, strict=False)]
    items, times = [part.clicks.items for part in parts], [part.clicks.times for part in parts]
    return Part(user_ids, Clicks(np.concatenate(users), np.concatenate(items), np.concatenate(times)))


def number_texts(column: pa.ChunkedArray) -> tuple[pa.Array, Array]:
    """The texts that occur, sorted, and each row's place among them. A missing text counts as empty."""
    if column.null_count or not pa.types.is_dictionary(column.type):
        column = pc.coalesce(column.cast(pa.large_string()), _empty_text()).dictionary_encode()
    encoded = column.combine_chunks()
    codes = _numbers(encoded.indices.cast(pa.int32()), np.uint32)
    order = _numbers(pc.sort_indices(encoded.dictionary), np.int64)
    used = np.zeros(len(order), np.bool_)
    used[codes] = True
    order = order[used[order]]
    place = np.zeros(len(used), np.uint32)
    place[order] = np.arange(len(order))
    taken = pa.Array.from_buffers(pa.int64(), len(order), [None, pa.py_buffer(order)])
    return encoded.dictionary.take(taken).cast(pa.large_string()), place[codes]


def id_arrays(name: str, ids: pa.Array) -> dict[str, Array]:
    """What `Ids` searches."""
    _, start, text = ids.buffers()
    offsets = np.frombuffer(start, np.int64, len(ids) + 1)
    return {f"{name}_start": offsets, f"{name}_text": np.frombuffer(text, np.uint8, offsets[-1])}


# pyarrow imports pandas, a third of a second, to convert from or to Python and NumPy. Buffers avoid that.


def _numbers(array: pa.Array, dtype: type[np.generic]) -> Array:
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def _empty_text() -> pa.Scalar:
    return pa.LargeStringArray.from_buffers(1, pa.py_buffer(bytes(16)), pa.py_buffer(b""))[0]
