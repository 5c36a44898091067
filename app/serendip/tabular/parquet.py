"""Parquet files, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from serendip.errors import SerendipError
from serendip.tabular import limits
from serendip.tabular.arrays import as_text, texts
from serendip.tabular.grid import BATCH_ROWS, HEAD_ROWS, Batch, Column, Grid, cell_text
from serendip.tabular.unpacking import Payload


def parquet_grid(payload: Payload) -> Grid:
    source, path = payload.source, payload.as_file()

    @contextmanager
    def faults_named() -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise SerendipError(f"{source} cannot be read as Parquet: {error}") from None

    with faults_named():
        metadata = parquet.read_metadata(path)
        limits.check(source, metadata.num_columns, limits.MAX_COLUMNS, "columns")
        limits.check(source, metadata.num_rows, limits.MAX_ROWS, "rows")
        stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        limits.check_unpacked(source, stored, payload.size, payload.max_bytes)
        names = [
            field.name for field in metadata.schema.to_arrow_schema() if not pa.types.is_nested(field.type)
        ]
        names = list(dict.fromkeys(names))
        # As dictionaries, so that the size of repeated texts is known before they are written out.
        file = payload.cleanup.enter_context(parquet.ParquetFile(path, read_dictionary=names))

    def read(positions: Sequence[int], rows: int) -> Iterator[tuple[float, Batch]]:
        done = size = 0
        with faults_named():
            for batch in file.iter_batches(rows, columns=[names[at] for at in positions]):
                done += len(batch)
                size += sum(map(_unpacked_size, batch.columns))
                limits.check_unpacked(source, size, payload.size, payload.max_bytes)
                yield done / metadata.num_rows, [_cells(column) for column in batch.columns]

    first = next(read(range(len(names)), HEAD_ROWS), (0, []))[1]
    head = list(zip(*(as_text(column).to_pylist() for column in first), strict=True))
    columns = [Column(name, (name,)) for name in names]
    return Grid("parquet", head, lambda skip, width, positions: read(positions, 4 * BATCH_ROWS), columns)


def _unpacked_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        lengths = pc.binary_length(column.dictionary).take(column.indices)
        return int(column.indices.nbytes + (pc.sum(lengths).as_py() or 0))
    return int(column.nbytes)


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        return column
    if pa.types.is_floating(column.type):
        # Through text, so that a 32-bit 3.49 stays 3.49; not Arrow's text, whose exponents would spoil ids.
        numbers = column if column.type == pa.float64() else column.cast(pa.string()).cast(pa.float64())
        return texts([cell_text(value) for value in numbers.to_pylist()])
    return as_text(column)
