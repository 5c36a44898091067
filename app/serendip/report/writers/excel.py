"""The workbook: the report's text, a sheet for each table with unrounded numbers, and the figures."""

import io
from datetime import UTC, datetime
from functools import cache
from math import ceil
from typing import Any

import xlsxwriter

from serendip.report.apa import Numeral
from serendip.report.document import Bullets, Code, Document, Figure, Heading, Paragraph, Table
from serendip.report.figures.canvas import DARK_ORANGE
from serendip.report.metrics import text_width, wrap
from serendip.report.text import italic
from serendip.report.writers.pdf import printed_width
from serendip.report.writers.typesetting import DOTS_PER_INCH, png

_SIZE = 10
_FONT = {"font_name": "Arial", "font_size": _SIZE}
_LINE = 13.5
_POINTS_PER_UNIT = 5.25  # Excel measures columns in digits of its default font
_TEXT_WIDTH = 480.0
_SPAN_FORMATS: dict[str, dict[str, Any]] = {
    "italic": {"italic": True},
    "bold": {"bold": True},
    "raised": {"font_script": 1},
}


def write(document: Document) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "default_format_properties": _FONT}) as book:
        title = document.plain(document.title)
        created = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that the same report is the same file
        book.set_properties({"title": title, "comments": document.warning, "created": created})
        writer = _Writer(book, document)
        writer.report()
        for exhibit in document.exhibits.values():
            writer.exhibit(exhibit)
    return content.getvalue()


class _Writer:
    def __init__(self, book: Any, document: Document) -> None:
        self.book, self.document = book, document
        self.format = cache(lambda **traits: book.add_format(traits))

    def report(self) -> None:
        sheet, row = self.sheet("Report", [_TEXT_WIDTH])
        lines: list[tuple[str, dict[str, Any]]] = [
            (self.document.title, {"bold": True, "font_size": 15}),
            (self.document.subtitle, {}),
        ]
        for text, traits in lines:
            row = self.passage(sheet, row, text, [_TEXT_WIDTH], **traits)
        for block in self.document.blocks:
            match block:
                case Heading():
                    size = 13 if block.level == 1 else 11
                    row = self.passage(sheet, row + 1, block.title, [_TEXT_WIDTH], bold=True, font_size=size)
                case Paragraph() | Code():
                    row = self.passage(sheet, row, block.text, [_TEXT_WIDTH])
                case Bullets():
                    for item in block.items:
                        row = self.passage(sheet, row, f"• {item}", [_TEXT_WIDTH])
                case Table() | Figure():
                    label = self.document.labels[block.key]
                    look = self.format(font_color="#0b4f8a", underline=1)
                    sheet.write_url(
                        row, 0, f"internal:'{label}'!A1", look, f"{label}. {self.document.plain(block.title)}"
                    )
                    row += 1

    def exhibit(self, exhibit: Table | Figure) -> None:
        label = self.document.labels[exhibit.key]
        widths = _widths(exhibit) if isinstance(exhibit, Table) else [_TEXT_WIDTH]
        sheet, row = self.sheet(label, widths)
        row = self.passage(sheet, row, label, widths, bold=True)
        row = self.passage(sheet, row, exhibit.title, widths, italic=True)
        row = (
            self.table(sheet, row, exhibit, widths)
            if isinstance(exhibit, Table)
            else self.figure(sheet, row, exhibit)
        )
        if exhibit.note:
            self.passage(sheet, row, f"{italic('Note.')} {exhibit.note}", widths)

    def sheet(self, name: str, widths: list[float]) -> tuple[Any, int]:
        """A new sheet and its first free row."""
        sheet = self.book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        sheet.set_paper(9)  # A4
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width / _POINTS_PER_UNIT)
        if not self.document.warning:
            return sheet, 0
        sheet.repeat_rows(0)
        return sheet, self.passage(sheet, 0, self.document.warning, widths, bold=True, font_color=DARK_ORANGE)

    def table(self, sheet: Any, row: int, table: Table, widths: list[float]) -> int:
        first = 0
        for text, span in table.spanners:
            self.cell(sheet, row, first, text, span, top=1, bottom=int(bool(text)), align="center")
            first += span
        row += bool(table.spanners)
        for index, cells in enumerate([table.header, *table.rows]):
            rules = {
                "top": int(not index and not table.spanners),
                "bottom": int(index in (0, len(table.rows))),
            }
            if len(cells) == 1:
                self.cell(sheet, row, 0, cells[0], len(widths), italic=True)
            else:
                for column, cell in enumerate(cells):
                    indent = int(table.grouped and index > 0 and column == 0)
                    align = "right" if table.flush_right[column] else "left"
                    self.cell(sheet, row, column, cell, align=align, indent=indent, text_wrap=True, **rules)
                sheet.set_row(row, _LINE * max(map(self.lines, cells, widths)) + 2)
            row += 1
        return row

    def figure(self, sheet: Any, row: int, figure: Figure) -> int:
        drawing, zoom = figure.drawing, printed_width(figure) / figure.drawing.width
        scale = zoom * 96 / DOTS_PER_INCH  # Excel takes a picture's pixels for screen pixels
        options = {
            "x_scale": scale,
            "y_scale": scale,
            "description": drawing.description,
            "object_position": 3,
        }
        sheet.insert_image(row, 0, f"{figure.key}.png", {"image_data": io.BytesIO(png(drawing))} | options)
        return row + ceil(drawing.height * zoom / 15) + 1

    def passage(self, sheet: Any, row: int, text: str, widths: list[float], **traits: Any) -> int:
        size = traits.get("font_size", _SIZE)
        self.cell(sheet, row, 0, text, len(widths), text_wrap=True, **traits)
        sheet.set_row(row, min(409, self.lines(text, sum(widths), size) * _LINE * size / _SIZE + 5))
        return row + 1

    def lines(self, text: str, width: float, size: float = _SIZE) -> int:
        return sum(len(wrap(line, width - 10, size)) for line in self.document.plain(text).split("\n"))

    def cell(self, sheet: Any, row: int, column: int, text: str, span: int = 1, **traits: Any) -> None:
        """Each kind of value has its own call: the general `write` would run text that starts with =."""
        look = self.format(valign="top", **traits)
        if span > 1:
            sheet.merge_range(row, column, row, column + span - 1, "", look)
        parts = [part for part in self.document.spans(text) if part.text]
        if isinstance(text, Numeral) and text.value is not None:
            sheet.write_number(
                row, column, text.value, self.format(valign="top", num_format=text.pattern, **traits)
            )
        elif len(parts) > 1:
            font = {name: traits[name] for name in ("bold", "italic", "font_size") if name in traits}
            runs = [(self.format(**font | _SPAN_FORMATS.get(part.style, {})), part.text) for part in parts]
            sheet.write_rich_string(row, column, *(piece for run in runs for piece in run), look)
        else:
            style = _SPAN_FORMATS.get(parts[0].style, {}) if parts else {}
            sheet.write_string(
                row, column, self.document.plain(text), self.format(valign="top", **traits | style)
            )


def _widths(table: Table) -> list[float]:
    widths = []
    for column, heading in enumerate(table.header):
        cells = [*heading.split(" "), *(row[column] for row in table.data_rows)]
        widths.append(min(300, max(30, *(text_width(cell, _SIZE) for cell in cells)) + 16))
    return widths
