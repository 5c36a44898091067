"""A shop: its catalogue, and the clicks on the catalogue's items."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from serendip.progress import Progress, silent
from serendip.tabular.options import Source

_TEXT = ("item_id", "name", "category", "domain", "description", "currency", "image_url", "url")


@dataclass(frozen=True)
class Shop:
    catalog: pa.Table
    clicks: pa.Table
    left_out: dict[str, int]
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> tuple[str, ...]:
        return (*(f"Left out {count:,} {reason}." for reason, count in self.left_out.items()), *self.notes)


def _read(source: Source, types: dict[str, pa.DataType]) -> pa.Table:
    options = csv.ConvertOptions(
        column_types=types, include_columns=list(types), include_missing_columns=True
    )
    return csv.read_csv(source.path, convert_options=options)


def read_shop(clicks: Source, catalog: Source | None = None, progress: Progress = silent) -> Shop:
    items = _read(
        catalog or clicks, dict.fromkeys(_TEXT, pa.string()) | {"price": pa.float64()}
    ).combine_chunks()
    log = _read(clicks, {"user_id": pa.string(), "item_id": pa.string(), "timestamp": pa.string()})
    known = log.filter(pc.is_in(log["item_id"], items["item_id"])).combine_chunks()
    ids = items["item_id"].chunk(0)
    times = pc.replace_substring_regex(known["timestamp"], r"(Z|\+00:00)$", "").cast(pa.timestamp("us"))
    table = pa.table(
        {
            "user_id": known["user_id"].dictionary_encode(),
            "item_id": pa.DictionaryArray.from_arrays(pc.index_in(known["item_id"].chunk(0), ids), ids),
            "timestamp": times.cast(pa.timestamp("us", "UTC")),
        }
    )
    unknown = len(log) - len(known)
    return Shop(items, table, {"clicks on an item that is not in the catalogue": unknown} if unknown else {})
