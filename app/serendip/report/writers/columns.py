"""Column widths that fit a table on a page, for the formats that have pages."""

from dataclasses import dataclass

from serendip.report.apa import Numeral
from serendip.report.document import Table
from serendip.report.figures.canvas import PAGE_WIDTH
from serendip.report.metrics import text_width
from serendip.report.text import plain

PADDING = 3.5
INDENT = 8
_SIZES = (9.5, 9, 8.5, 8, 7.5, 7, 6.5, 6, 5.5, 5)
_SERIF = 0.96  # Times and Libertinus are narrower than the Helvetica that is measured
_LONGEST_WORD = 90


@dataclass(frozen=True)
class Columns:
    font_size: float
    widths: list[float]
    """In points. They add up to the width of the page."""


def fit_columns(table: Table) -> Columns:
    """The largest type at which no number or word breaks and a row's name has room for a few words."""
    least, full = zip(*(_needs(table, column) for column in range(len(table.header))), strict=True)
    fixed = [2 * PADDING + INDENT * (table.grouped and not column) for column in range(len(least))]
    room = PAGE_WIDTH - sum(fixed)
    size = next((size for size in _SIZES if sum(least) * size <= room), _SIZES[-1])
    spare, wanted = room - sum(least) * size, (sum(full) - sum(least)) * size
    share = min(1, max(0, spare) / wanted) if wanted else 0
    widths = [size * (low + share * (high - low)) for low, high in zip(least, full, strict=True)]
    rest = room - sum(widths)
    extras = [rest * width / sum(widths) if rest < 0 else rest / len(widths) for width in widths]
    return Columns(size, [sum(parts) for parts in zip(widths, fixed, extras, strict=True)])


def _needs(table: Table, column: int) -> tuple[float, float]:
    """The least width of a column and the width at which no cell wraps, for type of one point."""
    cells = {row[column] for row in table.data_rows}
    words = [word for cell in (table.header[column], *cells) for word in _unbreakable(cell)]
    full = max((text_width(cell, _SERIF) for cell in cells), default=0)
    least = max(min(full, 12.5 if column == 0 else 7), *(text_width(word, _SERIF) for word in words))
    least = min(least, _LONGEST_WORD / 9 + 5)
    return least, max(least, full, min(text_width(table.header[column], _SERIF), 8))


def _unbreakable(cell: str) -> list[str]:
    return [cell] if isinstance(cell, Numeral) else plain(cell).split(" ")
