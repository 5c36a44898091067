"""What every format is turned into: rows of text, before anything is known about their meaning."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import islice

import pyarrow as pa

from serendip.tabular.arrays import texts

HEAD_ROWS = 100
BATCH_ROWS = 50_000

Row = Sequence[str]
Batch = list[pa.Array | pa.ChunkedArray]
"""The wanted columns of some rows: text without nulls, or timestamps."""


@dataclass(frozen=True)
class Column:
    heading: str
    """How messages and mappings name it."""
    names: tuple[str, ...] = ()
    """Every heading that it has in the file: a code and a question's text, say."""
    labels: dict[str, str] = field(default_factory=dict)
    """SPSS value labels."""


@dataclass(frozen=True)
class Grid:
    format: str
    head: Sequence[Row]
    batches: Callable[[int, int, Sequence[int]], Iterator[tuple[float, Batch]]]
    """Given the rows to skip, the table's width and the wanted positions: the share done and a batch."""
    columns: Sequence[Column] = ()
    """Empty unless the format itself names the columns; `head` then holds no header."""
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None


def cell_text(value: object) -> str:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        written = repr(value).replace("nan", "")
        # A fourth decimal keeps 1.234 from looking like a thousand and more.
        return written + "0" if written[-4:-3] == "." else written
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else str(value)


def batch_of(rows: Sequence[Row], positions: Sequence[int]) -> Batch:
    return [texts([row[at] if at < len(row) else "" for row in rows]) for at in positions]


def in_batches(
    rows: Iterable[Sequence[object]], count: int, positions: Sequence[int]
) -> Iterator[tuple[float, Batch]]:
    remaining, done = iter(rows), 0
    while some := list(islice(remaining, BATCH_ROWS)):
        done += len(some)
        yield min(done / count, 1), [texts([cell_text(row[at]) for row in some]) for at in positions]
