"""Excel workbooks: one grid for each sheet."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, repeat
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from serendip.errors import SerendipError
from serendip.tabular import limits
from serendip.tabular.grid import HEAD_ROWS, Batch, Grid, cell_text, in_batches
from serendip.tabular.options import Source
from serendip.tabular.unpacking import Payload, zip_entries

_FILLED_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^>]{0,200}(?<!/)>""")
_SHARED_TEXT_USE = re.compile(rb"""\bt=["']s["'][^>]{0,200}>\s*<(?:\w+:)?v>(\d{1,10})<""")
_SHARED_TEXT_START = re.compile(rb"<(?:\w+:)?si[ />]")
_SHORT_TEXT_BYTES = 200


def workbook_grids(payload: Payload) -> Iterator[Grid]:
    source, path = payload.source, payload.as_file()
    limit = min(payload.max_bytes, limits.MAX_LOADED_BYTES)
    limits.check_size(source, path.stat().st_size, limit)
    if payload.format == "xlsx":
        _check_before_loading(source, path, limit)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except CalamineError as error:
        raise SerendipError(f"{source} cannot be opened as a workbook: {error}") from None
    return (_grid(payload, sheet) for sheet in sheets if sheet.end)


def _grid(payload: Payload, sheet: CalamineSheet) -> Grid:
    limits.check(payload.source, sheet.width, limits.MAX_COLUMNS, "columns")

    def rows() -> Iterator[Sequence[object]]:
        """They start at the sheet's first row, so that row numbers are Excel's."""
        return (
            list(islice(chain(row, repeat("")), sheet.width)) if len(row) < sheet.width else row
            for row in sheet.iter_rows(preserve_errors=True)
        )

    def batches(skip: int, width: int, positions: Sequence[int]) -> Iterator[tuple[float, Batch]]:
        return in_batches(islice(rows(), skip, None), sheet.total_height + 1, positions)

    head = islice(rows(), HEAD_ROWS + (payload.source.options.header_row or 0))
    return Grid(
        payload.format, [[cell_text(cell) for cell in row] for row in head], batches, sheet=sheet.name
    )


def _check_before_loading(source: Source, path: Path, limit: int) -> None:
    """Calamine allocates a sheet's whole rectangle, and copies a shared text to each cell that uses it."""
    with zipfile.ZipFile(path) as archive:
        entries = zip_entries(source, archive)
        size, cells = sum(entry.file_size for entry in entries), 0
        limits.check_unpacked(source, size, path.stat().st_size, limit)
        long_texts = _long_shared_texts(archive)
        for entry in entries:
            columns = rows = 0
            for piece in _pieces(archive, entry):
                if places := _FILLED_CELL.findall(piece):
                    letters, numbers = map(set, zip(*places, strict=True))
                    columns = max(columns, *map(_column_number, letters))
                    rows = max(rows, *map(int, numbers))
                if long_texts:
                    size += sum(long_texts.get(int(used), 0) for used in _SHARED_TEXT_USE.findall(piece))
                limits.check(
                    source, cells + rows * columns, limits.MAX_LOADED_CELLS, "cells, empty ones included"
                )
                limits.check(source, size // limits.MIB, limit // limits.MIB, "MiB when unpacked")
            cells += rows * columns


def _pieces(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(entry) as stream:
        overlap = b""
        while piece := stream.read(limits.MIB):
            yield overlap + piece
            overlap = piece[-300:]


def _long_shared_texts(archive: zipfile.ZipFile) -> dict[int, int]:
    name = next((name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml"), None)
    data = archive.read(name) if name else b""
    starts = chain((found.start() for found in _SHARED_TEXT_START.finditer(data)), [len(data)])
    lengths = (end - start for start, end in pairwise(starts))
    return {index: length for index, length in enumerate(lengths) if length > _SHORT_TEXT_BYTES}


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number
