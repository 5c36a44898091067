"""A log of clicks or orders: who chose which item, and when."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from serendip.errors import SerendipError
from serendip.progress import Progress, portion, silent
from serendip.tabular.arrays import Mask, factorised, from_numpy, matches, text, to_numpy, whole
from serendip.tabular.catalog import COLUMNS, Remarks, item_table
from serendip.tabular.cells import Cells
from serendip.tabular.fields import column_question, key_of
from serendip.tabular.ids import NO_ID, read_ids
from serendip.tabular.numbers import Distinct, readings, under
from serendip.tabular.options import Question, UnclearFileError, choices
from serendip.tabular.table import Table
from serendip.tabular.time_spellings import DAY
from serendip.tabular.times import NO_TIME, Times, as_timestamps, read_times

Codes = NDArray[np.int32]

_CLICK_WORDS = {
    "pv",
    "click",
    "clicked",
    "view",
    "viewed",
    "pageview",
    "viewitem",
    "productview",
    "点击",
    "浏览",
}
_MOST_BEHAVIOURS = 100
_YEAR = 365 * DAY
# What a database or a workbook adds to a plain date.
_MIDNIGHT = r"[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)$"
_WITH_DATE = r"\d[-/]\d+[-/]\d|^\d{9}"


def read_log(
    table: Table, catalog: pa.Table | None, remarks: Remarks, progress: Progress = silent
) -> tuple[pa.Table, pa.Table]:
    """The catalogue, made from the log if none is given, and the clicks."""
    table.require_columns()
    remarks.notes += table.notes
    cells = table.read(portion(progress, 0, 0.5))
    progress(0.5, "Checking users, items and times")
    with ThreadPoolExecutor(2) as pool:
        (users, user_ids), (items, item_ids) = pool.map(partial(_take_ids, cells), ("user_id", "item_id"))
    keep = np.ones(len(cells), bool)

    def leave_out(rows: Mask, reason: str) -> None:
        remarks.leave_out(rows & keep, reason)
        keep[rows] = False

    leave_out(users == NO_ID, "rows with no user")
    leave_out(items == NO_ID, "rows with no item")
    if "behaviour" in cells:
        leave_out(*_other_behaviours(cells, keep))
    if "quantity" in cells:
        quantities = Distinct.of(cells, "quantity")
        returned = np.array([under(".", readings(value)) <= 0 for value in quantities.values], bool)
        leave_out(returned[quantities.codes], "returns and rows with a quantity of 0")
    if catalog is not None:
        found = pc.index_in(item_ids, whole(catalog["item_id"]))
        known = np.append(
            to_numpy(pc.coalesce(found, from_numpy(np.array([NO_ID], np.int32))[0])), np.int32(NO_ID)
        )[items]
        if (unknown := keep & (known == NO_ID)).any():
            index = int(unknown.argmax())
            example = f"'{item_ids[items[index]]}' in row {cells.rows[index]}"
            remarks.notes.append(
                f"The first item that is not in the catalogue is {example}. "
                f"The catalogue's ids are like '{catalog['item_id'][0]}'."
            )
        leave_out(unknown, "clicks on an item that is not in the catalogue")
        items = known
    progress(0.8, "Checking users, items and times")
    times = np.full(len(cells), NO_TIME)
    times[keep] = read_times(_with_time_of_day(cells.where(keep)), "timestamp")
    leave_out(times == NO_TIME, "rows with no time")
    if not keep.any():
        raise SerendipError(
            " ".join((f"{table.source} has no clicks that can be used.", *remarks.sentences()))
        )
    if 0 <= times.max() < _YEAR:
        remarks.notes.append(
            f"The column '{cells.columns['timestamp'].heading}' was read as times in 1970. If its numbers "
            "only give an order, no click counts as much older than another."
        )
    if not keep.all():
        users, user_ids = _without_unused(users[keep], user_ids)
        items, times = items[keep], times[keep]
    if catalog is None:
        items, item_ids = _without_unused(items, item_ids)
        cells = cells.where(keep)
        _ask_if_names_are_people(table, cells, users, items)
        catalog = item_table(cells.at(_latest_rows(cells, items, times)), item_ids, remarks)
    clicks = [
        _dictionary(users, user_ids),
        _dictionary(items, whole(catalog["item_id"])),
        as_timestamps(times),
    ]
    return catalog, pa.Table.from_arrays(clicks, ["user_id", "item_id", "timestamp"])


def _ask_if_names_are_people(table: Table, cells: Cells, users: Codes, items: Codes) -> None:
    """Participants see the items' names, so a column of customers' names must not pass for them."""
    column = cells.columns.get("name")
    if not column or key_of(column.heading) != "name" or "name" in table.source.options.columns:
        return
    names = factorised(cells.text("name"))[0]

    def changes_within(owners: Codes) -> int:
        last = np.zeros(owners.max() + 1, np.int32)
        last[owners] = names
        return int(np.count_nonzero(last[owners] != names))

    if changes_within(users) < changes_within(items):
        asked = f"'{column.heading}' goes with the user, not the item. Which column names the product?"
        field = next(field for field in table.fields if field.name == "name")
        raise table.unclear([column_question(field, asked, table.columns)])


def _take_ids(cells: Cells, field: str) -> tuple[Codes, pa.Array]:
    """Lets go of the column's text, which is most of a large log's memory."""
    ids = read_ids(cells, field)
    del cells.arrays[field]
    return ids


def _dictionary(codes: Codes, ids: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(from_numpy(codes), ids, safe=False)


def _without_unused(codes: Codes, ids: pa.Array) -> tuple[Codes, pa.Array]:
    used = np.zeros(len(ids), bool)
    used[codes] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[codes], ids.filter(from_numpy(used))


def _with_time_of_day(cells: Cells) -> Cells:
    if "time_of_day" not in cells:
        return cells
    days, clocks = (
        pc.replace_substring_regex(cells.text("timestamp"), _MIDNIGHT, ""),
        cells.text("time_of_day"),
    )
    if matches(days.slice(0, 100), r":|^\d{9}").any():
        return cells
    if matches(clocks.slice(0, 100), _WITH_DATE).any():
        return replace(
            cells, arrays={"timestamp": clocks}, columns={"timestamp": cells.columns["time_of_day"]}
        )
    joined = pc.binary_join_element_wise(days, clocks, text(" "))
    return replace(cells, arrays={"timestamp": joined})


def _other_behaviours(cells: Cells, among: Mask) -> tuple[Mask, str]:
    column = Distinct.of(cells, "behaviour")
    counts = np.bincount(column.codes[among], minlength=len(column.values))
    keys = [key_of(value.removesuffix(".0")) for value in column.values]
    present = {key for key, count in zip(keys, counts, strict=True) if count}
    chosen = {key_of(name) for names in cells.source.options.behaviours for name in names.split(",")}
    if not chosen and len(present) <= 1:
        chosen = present
    elif not chosen and len(present & _CLICK_WORDS) == 1:
        chosen = present & _CLICK_WORDS
    if present and not chosen & present:
        commonest = [code for code in np.argsort(-counts)[:_MOST_BEHAVIOURS] if counts[code] and keys[code]]
        question = Question(
            key="behaviours",
            text=f"The column '{cells.columns['behaviour'].heading}' has several behaviours. "
            "Which count as clicks?",
            choices=choices(
                {column.values[code]: f"{column.values[code]} ({counts[code]:,} rows)" for code in commonest}
            ),
            multiple=True,
        )
        raise UnclearFileError(cells.source, [question])
    other = np.array([key not in chosen for key in keys], bool)[column.codes]
    return other, f"rows whose behaviour is not {' or '.join(sorted(chosen))}"


def _latest_rows(cells: Cells, items: Codes, times: Times) -> NDArray[np.intp]:
    """For each item the row that describes it: its latest, and among those the same whatever their order."""
    latest = np.full(items.max() + 1, NO_TIME)
    np.maximum.at(latest, items, times)
    rows = np.flatnonzero(times == latest[items])
    keys = [items[rows]]
    for name in COLUMNS:
        if name in cells:
            codes, values = factorised(cells.text(name).take(from_numpy(rows)))
            keys.append(to_numpy(pc.rank(values, sort_keys="descending"))[codes])
    rows = rows[np.lexsort(keys[::-1])]
    return rows[np.unique(items[rows], return_index=True)[1]]
