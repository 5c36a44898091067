"""The items of a shop, from a catalogue or from the rows of its orders."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serendip.errors import SerendipError
from serendip.progress import Progress, silent
from serendip.tabular.arrays import (
    as_text,
    blanked,
    factorised,
    from_numpy,
    is_among,
    text,
    texts,
    to_numpy,
    whole,
)
from serendip.tabular.cells import Cells
from serendip.tabular.fields import key_of
from serendip.tabular.ids import NO_ID, read_ids
from serendip.tabular.numbers import Distinct, price_parts, read_numbers
from serendip.tabular.table import Table

COLUMNS = ("item_id", "name", "category", "domain", "description", "price", "currency", "image_url", "url")
NO_CATEGORY = "Uncategorised"
# Fewer than for numbers, since "None" or "Nil" may well be a product's name.
_EMPTY_TEXTS = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N")


@dataclass
class Remarks:
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        if count := int(np.count_nonzero(rows)):
            self.left_out[reason] += count

    def sentences(self) -> tuple[str, ...]:
        return (*(f"Left out {reason}: {count:,}." for reason, count in self.left_out.items()), *self.notes)


def read_catalog(table: Table, remarks: Remarks, progress: Progress = silent) -> pa.Table:
    table.require_columns()
    remarks.notes += table.notes
    cells = table.read(progress)
    # Such a row is a total or a remark, and nothing that could be shown to a participant.
    bare = is_among(cells.trimmed("name"), [""]) & is_among(cells.trimmed("category"), [""])
    remarks.leave_out(bare, "catalogue rows with neither name nor category")
    cells = cells.where(~bare)
    codes, ids = read_ids(cells, "item_id")
    remarks.leave_out(codes == NO_ID, "catalogue rows with no item id")
    cells, codes = cells.where(codes != NO_ID), codes[codes != NO_ID]
    if not len(cells):
        raise SerendipError(f"{table.source} has a header but no items.")
    items = item_table(cells, ids.take(from_numpy(codes)), remarks)
    if len(ids) == len(codes):
        return items
    first = np.unique(codes, return_index=True)[1]
    for name in COLUMNS[1:]:
        written = as_text(items[name])
        if (differs := to_numpy(pc.not_equal(written, written.take(from_numpy(first[codes]))))).any():
            index = int(differs.argmax())
            earlier = cells.rows[first[codes[index]]]
            why = f"as row {earlier} does, but with another {name}. Give each item one row."
            raise cells.fault("item_id", index, why)
    remarks.left_out["catalogue rows that repeat an earlier one"] += len(codes) - len(ids)
    return items.take(from_numpy(first))


def item_table(cells: Cells, ids: pa.Array, remarks: Remarks) -> pa.Table:
    """One item for each row of `cells`."""
    columns = {"item_id": ids} | {name: _texts(cells, name) for name in COLUMNS[1:] if name != "price"}
    columns["price"] = pa.nulls(len(ids), pa.float64())
    if "price" in cells:
        written = Distinct.of(cells, "price")
        prices = read_numbers(written, prices=True)
        columns["price"] = from_numpy(prices, ~(prices >= 0))
        if negative := np.count_nonzero(prices < 0):
            remarks.notes.append(f"Items whose price is negative, and is not shown: {negative:,}.")
        signs = texts([price_parts(value)[1] for value in written.values])
        signs = blanked(signs, is_among(signs, [""])).take(from_numpy(written.codes))
        columns["currency"] = pc.coalesce(pc.ascii_upper(columns["currency"]), signs)
    mark = "category" in cells and _genre_separator(cells.columns["category"].heading)
    if mark and pc.any(pc.match_substring(columns["category"], mark)).as_py():
        columns["category"] = pc.replace_substring_regex(columns["category"], f"(?s)[{mark}].*", "")
        remarks.notes.append("An item with several genres has the first one as its category.")
    for name, stand_in, said in (
        ("name", ids, "go by their id"),
        ("category", text(NO_CATEGORY), f"are '{NO_CATEGORY}'"),
    ):
        if lacking := columns[name].null_count:
            remarks.notes.append(f"Items with no {name}, which {said}: {lacking:,}.")
            columns[name] = pc.coalesce(columns[name], stand_in)
    return pa.Table.from_arrays([columns[name] for name in COLUMNS], COLUMNS)


def _texts(cells: Cells, name: str) -> pa.Array:
    if name not in cells:
        return pa.nulls(len(cells), pa.string())
    written = pc.replace_substring(whole(cells.trimmed(name)), "\0", "")
    if not pc.all(pc.string_is_ascii(written)).as_py():
        written = texts(
            [unicodedata.normalize("NFC", value).replace("\xa0", " ") for value in written.to_pylist()]
        )
    if name in ("category", "domain"):
        written = _in_one_spelling(written)
    return blanked(written, is_among(written, _EMPTY_TEXTS))


def _in_one_spelling(written: pa.Array) -> pa.Array:
    """Tea, TEA and tea are one category, and so are 12 and 12.0. The commonest spelling stands for all."""
    codes, found = factorised(written)
    spellings = [re.sub(r"^(\d+)\.0$", r"\1", " ".join(value.split())) for value in found.to_pylist()]
    by_count = sorted(zip(np.bincount(codes).tolist(), spellings, strict=True))
    keys = {
        spelling: unicodedata.normalize("NFKC", spelling).casefold().rstrip(".") for spelling in spellings
    }
    commonest = {keys[spelling]: spelling for _, spelling in by_count}
    return texts([commonest[keys[spelling]] for spelling in spellings]).take(from_numpy(codes))


def _genre_separator(heading: str) -> str:
    """MovieLens parts genres with a bar, and RecBole with a space."""
    if key_of(heading) in ("classtokenseq", "genretokenseq"):
        return " "
    return "|" if key_of(heading) in ("genres", "genre", "3") else ""
