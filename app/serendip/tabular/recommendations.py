"""Recommendations that another tool has computed."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from serendip.errors import SerendipError
from serendip.tabular import shop_fields
from serendip.tabular.arrays import from_numpy, matches, to_numpy
from serendip.tabular.cells import Cells
from serendip.tabular.ids import NO_ID, read_ids
from serendip.tabular.numbers import Distinct, read_numbers
from serendip.tabular.options import Source
from serendip.tabular.shapes import open_shop_table
from serendip.tabular.table import Table


def read_recommendations(source: Source) -> pa.Table:
    """user_id, item_id and a score of which more is better: the file's own, else by rank, else by row."""
    with open_shop_table(source, shop_fields.RECOMMENDATIONS) as table:
        return recommendations_of(table)


def recommendations_of(table: Table) -> pa.Table:
    table.require_columns()
    cells = table.read()
    if not len(cells):
        raise SerendipError(f"{table.source} has a header but no recommendations.")
    columns = []
    for field in ("user_id", "item_id"):
        codes, ids = read_ids(cells, field)
        if (codes == NO_ID).any():
            raise cells.fault(
                field, int(codes.argmin()), "but every recommendation needs a user and an item."
            )
        columns.append(ids.take(from_numpy(codes)))
    return pa.Table.from_arrays([*columns, from_numpy(_scores(cells))], ["user_id", "item_id", "score"])


def _scores(cells: Cells) -> NDArray[np.float64]:
    given = {field: _numbers(cells, field) for field in ("score", "rank") if field in cells}
    for field, numbers in given.items():
        if np.isfinite(numbers).all():
            return numbers if field == "score" else -numbers
    for field, numbers in given.items():
        raise cells.fault(
            field, int(np.isfinite(numbers).argmin()), f"but every recommendation needs a {field}."
        )
    return -np.arange(1.0, len(cells) + 1)


def _numbers(cells: Cells, field: str) -> NDArray[np.float64]:
    written = cells.text(field)
    # Scores are nearly all distinct, so plain ones are left to Arrow.
    if cells.source.options.decimal != "," and matches(written, r"^-?\d+(\.\d+)?([eE][-+]?\d\d?)?$").all():
        return to_numpy(written.cast(pa.float64()))
    return read_numbers(Distinct.of(cells, field))
