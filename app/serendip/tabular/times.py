"""A column of times, however they are written, as microseconds since 1970 in UTC."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from serendip.tabular.arrays import Mask, as_text, factorised, from_numpy, is_among, matches, to_numpy
from serendip.tabular.cells import EMPTY_WORDS, Cells
from serendip.tabular.options import Question, ReadOptions, UnclearFileError, choices
from serendip.tabular.time_spellings import DAY, SECOND, clock_reading, day_readings

Times = NDArray[np.int64]

UTC_TIME = pa.timestamp("us", "UTC")
NO_TIME = np.iinfo(np.int64).min
_UNREADABLE = NO_TIME + 1
_EARLIEST, _LATEST = -25_567 * DAY, 84_006 * DAY  # the years 1900 and 2200
_EXCEL_1970, _EXCEL_2100 = 25_569, 73_051
_UNITS = {"s": SECOND, "ms": 1000, "us": 1, "ns": 0.001, "excel": DAY}
_NUMBER = r"^-?\d{1,19}(?:[.,]\d+)?$"
_COMPACT = r"^((?:19[7-9]|20[0-4])\d)(0[1-9]|1[0-2])([0-3]\d)T?"
_DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)[\sT,]*(?P<clock>(?:[上下]午\s*)?\d\d?[:：时]\d\d.*)?$"


def read_times(cells: Cells, field: str) -> Times:
    """NO_TIME where a cell is empty."""
    options = cells.source.options
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parts = list(pool.map(partial(_read_chunk, options=options), filter(len, cells.arrays[field].chunks)))
    day_first = times = np.concatenate([np.zeros(0, np.int64), *(part[0] for part in parts)])
    if any(part[0] is not part[1] for part in parts):
        times = _in_one_order(cells, field, day_first, np.concatenate([part[1] for part in parts]))
    unreadable = (times != NO_TIME) & ((times < _EARLIEST) | (times > _LATEST))
    if unreadable.any():
        raise cells.fault(
            field,
            int(unreadable.argmax()),
            "which cannot be read as a time. Write it like 2024-03-31 14:05:00.",
        )
    _ask_if_excel_days(cells, field, times)
    return times


def as_timestamps(times: Times) -> pa.Array:
    missing = times == NO_TIME
    return from_numpy(times, missing if missing.any() else None).view(UTC_TIME)


def _read_chunk(chunk: pa.Array, options: ReadOptions) -> tuple[Times, Times]:
    """The times if days come first, and if months do. One array twice where that makes no difference."""
    if (times := None if options.missing else _read_uniform(chunk, options)) is not None:
        return times, times
    written = pc.utf8_trim_whitespace(as_text(chunk))
    empty = is_among(pc.ascii_lower(written), EMPTY_WORDS) | is_among(written, options.missing)
    if not options.time_unit and (empty | matches(written, _COMPACT + r"(?:\d\d){0,3}Z?$")).all():
        written = pc.replace_substring_regex(written, _COMPACT, r"\1-\2-\3 ")
        written = pc.replace_substring_regex(written, r" (\d\d)(\d\d)(\d\d)", r" \1:\2:\3")
        written = pc.replace_substring_regex(written, r" (\d\d)(\d\d)", r" \1:\2")
    numeric = matches(written, _NUMBER) & ~empty
    spelled = ~(numeric | empty)
    both = np.full((2, len(written)), NO_TIME)
    if spelled.any():
        both[:, spelled] = _read_spelled(written.filter(from_numpy(spelled)), options.time_zone)
    if numeric.any():
        numbers = to_numpy(
            pc.replace_substring(written.filter(from_numpy(numeric)), ",", ".").cast(pa.float64())
        )
        stray = spelled.any() & (numbers < 1e8) & (options.time_unit is None)
        both[:, numeric] = np.where(stray, _UNREADABLE, _read_counts(numbers, options))
    return both[0], both[1]


def _read_uniform(chunk: pa.Array, options: ReadOptions) -> Times | None:
    """The quick way, for a chunk that is all ISO times or all whole numbers."""
    if chunk.null_count:
        return None
    if pa.types.is_timestamp(chunk.type):
        times = to_numpy(chunk.cast(pa.timestamp("us", chunk.type.tz), safe=False).view(pa.int64()))
        return times if chunk.type.tz else _in_utc(times, options.time_zone)
    for kind in (pa.timestamp("us"), UTC_TIME, pa.int64()):
        with suppress(pa.ArrowInvalid):
            chunk.slice(0, 50).cast(kind)  # a failing cast is slow, so a few rows try it first
            values = to_numpy(chunk.cast(kind).view(pa.int64()))
            if kind == pa.int64():
                return None if matches(chunk.slice(0, 50), _COMPACT).all() else _read_counts(values, options)
            return values if kind == UTC_TIME else _in_utc(values, options.time_zone)
    return None


def _read_counts(counts: NDArray[np.int64] | NDArray[np.float64], options: ReadOptions) -> Times:
    """Without a unit, the size of a count tells it: 1e11 is the year 5138 in seconds, and 1973 in ms."""
    if options.time_unit == "excel":
        # Excel's fractions of a day are good to the millisecond.
        local = np.rint(np.clip(counts - _EXCEL_1970, -1e6, 1e6) * (DAY / 1000)).astype(np.int64) * 1000
        return _in_utc(local, options.time_zone)
    sizes = np.searchsorted([1e11, 1e14, 1e17], np.abs(counts), side="right")
    unit = _UNITS[options.time_unit] if options.time_unit else np.array([SECOND, 1000, 1, 0.001])[sizes]
    return np.rint(np.clip(counts * np.float64(unit), -1e18, 1e18)).astype(np.int64)


def _read_spelled(written: pa.Array, zone: str) -> Times:
    """A log has few distinct days and times of day, so each is worked out once."""
    parts = pc.extract_regex(written, _DAY_AND_CLOCK)
    day_codes, days = factorised(parts.field("day"))
    clock_codes, clocks = factorised(parts.field("clock"))
    starts = np.array(
        [[_UNREADABLE if start is None else start for start in day_readings(day)] for day in days.to_pylist()]
    )
    readings = np.array(
        [clock_reading(clock) or (_UNREADABLE, True) for clock in clocks.to_pylist()], np.int64
    )
    start, (since, zoned) = starts[day_codes].T, readings[clock_codes].T
    unreadable: Mask = (start == _UNREADABLE) | (since == _UNREADABLE)
    times = np.where(unreadable, 0, start + since)
    return np.where(unreadable, _UNREADABLE, np.where(zoned, times, [_in_utc(row, zone) for row in times]))


def _in_utc(local: Times, zone: str) -> Times:
    if zone == "UTC":
        return local
    naive = from_numpy(local).view(pa.timestamp("us"))
    return to_numpy(
        pc.assume_timezone(naive, zone, ambiguous="earliest", nonexistent="latest").view(pa.int64())
    )


def _in_one_order(cells: Cells, field: str, day_first: Times, month_first: Times) -> Times:
    if order := cells.source.options.date_order:
        return day_first if order == "dmy" else month_first
    not_day_first, not_month_first = day_first == _UNREADABLE, month_first == _UNREADABLE
    only_day_first, only_month_first = not_month_first & ~not_day_first, not_day_first & ~not_month_first
    if only_day_first.any() and only_month_first.any():
        other = f"row {cells.rows[only_month_first.argmax()]} has the month first"
        raise cells.fault(
            field, int(only_day_first.argmax()), f"with the day first, but {other}. Write all alike."
        )
    if only_month_first.any():
        return month_first
    if only_day_first.any() or not (differ := day_first != month_first).any():
        return day_first
    question = Question(
        key="date_order",
        text=f"{cells.holds(field, int(differ.argmax()))}. Does the day or the month come first?",
        choices=choices({"dmy": "Day first: 31/12/2024", "mdy": "Month first: 12/31/2024"}),
    )
    raise UnclearFileError(cells.source, [question])


def _ask_if_excel_days(cells: Cells, field: str, times: Times) -> None:
    if (
        cells.source.options.time_unit
        or not _EXCEL_1970 * SECOND <= times.max(initial=0) <= _EXCEL_2100 * SECOND
    ):
        return
    index = int(times.argmax())
    if times[times != NO_TIME].min() >= _EXCEL_1970 * SECOND and ":" not in cells.value(field, index):
        question = Question(
            key="time_unit",
            text=f"{cells.holds(field, index)}. Are these numbers Excel's dates, or seconds?",
            choices=choices({"excel": "Excel's dates: days since 1900", "s": "Seconds since 1970"}),
            suggested="excel",
        )
        raise UnclearFileError(cells.source, [question])
