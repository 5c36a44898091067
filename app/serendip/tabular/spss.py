"""SPSS files. User-missing codes become empty cells; value labels travel with their column."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyreadstat

from serendip.errors import SerendipError
from serendip.tabular import limits
from serendip.tabular.grid import HEAD_ROWS, Batch, Column, Grid, cell_text, in_batches
from serendip.tabular.unpacking import Payload


def spss_grid(payload: Payload) -> Grid:
    source, path = payload.source, payload.as_file()

    def read(**options: Any) -> Any:
        try:
            return pyreadstat.read_sav(
                path, output_format="dict", encoding=source.options.encoding, **options
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
            raise SerendipError(f"{source} cannot be read as an SPSS file: {error}") from None

    facts = read(metadataonly=True)[1]
    names = facts.column_names
    limits.check(source, len(names), limits.MAX_COLUMNS, "columns")
    row_bytes = max(sum(facts.variable_storage_width.values()), 8)
    limit = min(payload.max_bytes * 2, limits.MAX_LOADED_BYTES)
    most_rows = min(limits.MAX_LOADED_CELLS // max(len(names), 1), limit // row_bytes)
    what = "rows for an SPSS file this wide"
    limits.check(source, facts.number_rows or 0, most_rows, what)
    # A header may leave the number of rows open.
    data = read(row_limit=0 if facts.number_rows else most_rows + 1)[0]
    values = [data[name] for name in names]
    count = max(map(len, values), default=0)
    limits.check(source, count, most_rows, what)

    def batches(skip: int, width: int, positions: Sequence[int]) -> Iterator[tuple[float, Batch]]:
        return in_batches(zip(*values, strict=True), count, positions)

    columns = [
        Column(
            name,
            (name, label) if label else (name,),
            {cell_text(code): said for code, said in facts.variable_value_labels.get(name, {}).items()},
        )
        for name, label in zip(names, facts.column_labels, strict=True)
    ]
    head = [[cell_text(column[row]) for column in values] for row in range(min(count, HEAD_ROWS))]
    return Grid("spss", head, batches, columns)
