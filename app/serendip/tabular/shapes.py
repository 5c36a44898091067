"""Opens a shop's file, and fills in what the field's usual shapes leave unsaid."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from serendip.tabular import shop_fields
from serendip.tabular.fields import Field, check_mapped_fields
from serendip.tabular.options import Source
from serendip.tabular.table import Table, open_table

# A row of each file that has no header, with its separator written as a tab, and its columns.
_HEADERLESS = (
    (
        None,
        r"\d+\t\d+\t\d+\t(?:pv|buy|cart|fav)\t-?\d+",
        ("user_id", "item_id", "category", "behaviour", "timestamp"),
    ),
    (("::", "\t"), r"\d+\t\d+\t[0-5](?:\.[05])?\t\d{9,10}", ("user_id", "item_id", "rating", "timestamp")),
    (("::",), r"\d+\t.*\t[^\d]*", ("item_id", "name", "category")),
)


@contextmanager
def open_shop_table(source: Source, fields: Sequence[Field]) -> Iterator[Table]:
    check_mapped_fields(source, shop_fields.NAMES)
    with open_table(source, fields) as table:
        positions = table.positions
        if not table.header.depth and not table.grid.columns:
            _name_headerless(table)
        if positions.get("time_of_day") == positions.get("timestamp"):
            positions.pop("time_of_day", None)
        if fields is shop_fields.ORDERS:
            _name_products(table)
        yield table


def _name_products(table: Table) -> None:
    """An invoice's description is the product's name, and where there is no id the name is one."""
    positions, chosen = table.positions, table.source.options.columns
    if "name" not in positions and "description" in positions and not {"name", "description"} & chosen.keys():
        positions["name"] = positions.pop("description")
    if "item_id" not in positions and "name" in positions:
        positions["item_id"] = positions["name"]


def _name_headerless(table: Table) -> None:
    """Taobao's UserBehavior, and MovieLens's ratings and movies."""
    rows = ["\t".join(cell.strip() for cell in row) for row in table.first_rows]
    wanted = {field.name for field in table.fields} - set(table.source.options.columns)
    for separators, pattern, names in _HEADERLESS:
        if (not separators or table.grid.separator in separators) and all(
            re.fullmatch(pattern, row) for row in rows
        ):
            table.positions.update({name: at for at, name in enumerate(names) if name in wanted})
            return
