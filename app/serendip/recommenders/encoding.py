"""From tables of text to numbers that do not depend on the order of the rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serendip.errors import SerendipError
from serendip.recommenders.lists import Array, count, frozen, look_up, starts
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
    texts, codes = _dictionary(table["item_id"])
    places = pc.index_in(texts, item_ids)
    if places.null_count:
        unknown = texts.filter(pc.and_(places.is_null(), count(codes, len(texts)) > 0))
        if len(unknown):
            raise SerendipError(f"The clicked item '{unknown[0].as_py()}' is not in the catalogue.")
    times = _numbers(_whole(table["timestamp"].cast(pa.timestamp("us", "UTC"))), np.int64)
    return Part(user_ids, Clicks(users, look_up(_numbers(places, np.uint32), codes), times))


def join_parts(parts: Sequence[Part]) -> Part:
    user_ids, numbers = number_texts(pa.chunked_array([part.user_ids for part in parts]))
    firsts = starts(np.array([len(part.user_ids) for part in parts]))
    users = [numbers[first:][part.clicks.users] for first, part in zip(firsts, parts, strict=False)]
    items, times = [part.clicks.items for part in parts], [part.clicks.times for part in parts]
    return Part(user_ids, Clicks(np.concatenate(users), np.concatenate(items), np.concatenate(times)))


def number_texts(column: pa.ChunkedArray) -> tuple[pa.Array, Array]:
    """The texts that occur, sorted, and each row's place among them."""
    texts, codes = _dictionary(column)
    order = _numbers(pc.sort_indices(texts), np.int64)
    order = order[count(codes, len(texts))[order] > 0]
    place = np.zeros(len(texts), np.uint32)
    place[order] = np.arange(len(order))
    return texts.take(pa.Array.from_buffers(pa.int64(), len(order), [None, pa.py_buffer(order)])), look_up(
        place, codes
    )


def id_arrays(name: str, ids: pa.Array) -> dict[str, Array]:
    """What `Ids` searches."""
    _, start, text = ids.buffers()
    offsets = np.frombuffer(start, np.int64, len(ids) + 1)
    return {f"{name}_start": offsets, f"{name}_text": np.frombuffer(text, np.uint8, offsets[-1])}


def _dictionary(column: pa.ChunkedArray) -> tuple[pa.Array, Array]:
    """Distinct texts in any order, perhaps unused, and each row's place. A missing text counts as empty."""
    if column.null_count or not pa.types.is_dictionary(column.type):
        column = pc.coalesce(column.cast(pa.large_string()), _empty_text()).dictionary_encode()
    encoded = _whole(column)
    return encoded.dictionary.cast(pa.large_string()), _numbers(encoded.indices.cast(pa.int32()), np.uint32)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


# pyarrow imports pandas, a third of a second, to convert from or to Python and NumPy. Buffers avoid that.


def _numbers(array: pa.Array, dtype: type[np.generic]) -> Array:
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def _empty_text() -> pa.Scalar:
    return pa.LargeStringArray.from_buffers(1, pa.py_buffer(bytes(16)), pa.py_buffer(b""))[0]
