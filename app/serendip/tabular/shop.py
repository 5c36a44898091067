"""A shop: its catalogue, and the clicks on the catalogue's items. Reading one does not load pandas."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from serendip.progress import Progress, portion, silent
from serendip.tabular import shop_fields
from serendip.tabular.catalog import Remarks, read_catalog
from serendip.tabular.clicks import read_log
from serendip.tabular.options import Source
from serendip.tabular.shapes import open_shop_table


@dataclass(frozen=True)
class Shop:
    catalog: pa.Table
    clicks: pa.Table
    """The dictionary of its `item_id` is the catalogue's column, so an index is a catalogue row."""
    left_out: dict[str, int]
    """The number of rows for each reason."""
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> tuple[str, ...]:
        return Remarks(Counter(self.left_out), list(self.notes)).sentences()


def read_shop(clicks: Source, catalog: Source | None = None, progress: Progress = silent) -> Shop:
    """Without a catalogue, the items are what the log's own rows say about them."""
    remarks, items = Remarks(), None
    if catalog:
        with open_shop_table(catalog, shop_fields.CATALOG) as table:
            items = read_catalog(table, remarks, portion(progress, 0, 0.1))
    with open_shop_table(clicks, shop_fields.CLICKS if catalog else shop_fields.ORDERS) as table:
        items, log = read_log(table, items, remarks, portion(progress, 0.1, 1))
    return Shop(items, log, dict(remarks.left_out), tuple(remarks.notes))
