"""Column widths that fit a table on a page, for the formats that have pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from serendip.report.apa import Numeral
from serendip.report.document import Table
from serendip.report.figures.canvas import PAGE_WIDTH
from serendip.report.metrics import text_width
from serendip.report.text import plain

PADDING = 3.5
_INDENT = 8
_DIGIT = 0.49
_SIZES = (9.5, 9, 8.5, 8, 7.5, 7, 6.5, 6, 5.5, 5)
_SERIF = 0.96  # Times and Libertinus are narrower than the Helvetica that is measured
_LONGEST_WORD = 90
_LETTER = 0.5


@dataclass(frozen=True)
class Columns:
    font_size: float
    widths: list[float]
    """In points. They add up to the width of the page."""
    indents: list[list[float]]
    """Of each cell of each row, in points."""


def fit_columns(table: Table) -> Columns:
    """The largest type at which no number or word breaks and a row's name has room for a few words."""
    least, full = zip(*(_needs(table, column) for column in range(len(table.header))), strict=True)
    fixed = [2 * PADDING + _INDENT * (table.grouped and not column) for column in range(len(least))]
    room = PAGE_WIDTH - sum(fixed)
    size = next((size for size in _SIZES if sum(least) * size <= room), _SIZES[-1])
    widths = [size * width for width in _widened(table, least, full, room / size)]
    rest = room - sum(widths)
    extras = [rest * width / sum(widths) if rest < 0 else rest / len(widths) for width in widths]
    indents = [_indents(table, row, size) for row in table.rows]
    return Columns(size, [sum(parts) for parts in zip(widths, fixed, extras, strict=True)], indents)


def _indents(table: Table, row: Sequence[str], size: float) -> list[float]:
    shifts = [table.digits_short(column, cell) * _DIGIT * size for column, cell in enumerate(row)]
    return [_INDENT * (table.grouped and len(row) > 1), *shifts[1:]]


def _widened(table: Table, least: Sequence[float], full: Sequence[float], room: float) -> list[float]:
    """Spare room goes, a letter at a time, to the column in which the most cells still wrap."""
    widths = list(least)
    cells = [[text_width(row[i], _SERIF) for row in table.data_rows] for i in range(len(widths))]
    while sum(widths) + _LETTER <= room and (tight := [i for i, most in enumerate(full) if widths[i] < most]):
        widths[max(tight, key=lambda i: sum(cell > widths[i] for cell in cells[i]))] += _LETTER
    return widths


def _needs(table: Table, column: int) -> tuple[float, float]:
    """The least width of a column and the width at which no cell wraps, for type of one point."""
    cells = {row[column] for row in table.data_rows}

    def width(text: str) -> float:
        return text_width(text, _SERIF) + table.digits_short(column, text) * _DIGIT

    words = [word for cell in (table.header[column], *cells) for word in _unbreakable(cell)]
    full = max(map(width, cells), default=0)
    least = max(min(full, 12.5 if column == 0 else 7), *map(width, words))
    least = min(least, _LONGEST_WORD / 9 + 5)
    return least, max(least, full, min(text_width(table.header[column], _SERIF), 8))


def _unbreakable(cell: str) -> list[str]:
    return [cell] if isinstance(cell, Numeral) else plain(cell).split(" ")
