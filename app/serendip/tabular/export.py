"""The response table as CSV, Excel, SPSS or Parquet. Importing this module loads none of their libraries."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from serendip.design.study import StudyDesign
from serendip.tabular import limits
from serendip.tabular.codebook import Entry, codebook, codebook_rows
from serendip.tabular.formulas import guarded

if TYPE_CHECKING:
    import pandas as pd

ExportFormat = Literal["csv", "xlsx", "sav", "parquet"]

MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "sav": "application/x-spss-sav",
    "parquet": "application/vnd.apache.parquet",
}
_EXCEL_ROWS = 1_048_575
_SPSS_LABEL_BYTES, _SPSS_VALUE_LABEL_BYTES = 255, 120
_SPSS_WORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}

Chunks = Iterable["pd.DataFrame"]


def write_responses(chunks: Chunks, design: StudyDesign, format: ExportFormat, path: Path) -> None:
    """Every chunk has the same columns, and there is at least one. Only SPSS holds them all in memory."""
    if format == "csv":
        with path.open("wb") as file:
            file.writelines(csv_pieces(chunks, design))
    else:
        {"xlsx": _write_excel, "sav": _write_spss, "parquet": _write_parquet}[format](
            *_typed(chunks, design), path
        )


def csv_pieces(chunks: Chunks, design: StudyDesign) -> Iterator[bytes]:
    """UTF-8 with a byte order mark, which Excel needs to show Chinese."""
    entries, typed = _typed(chunks, design)
    yield _csv_lines([[guarded(entry.name) for entry in entries]]).encode("utf-8-sig")
    for chunk in typed:
        columns = [_csv_cells(chunk[entry.name], entry) for entry in entries]
        yield _csv_lines(zip(*columns, strict=True)).encode()


def _typed(chunks: Chunks, design: StudyDesign) -> tuple[list[Entry], Chunks]:
    """Types come from the codebook, since a chunk whose column is all missing does not show them."""
    import pandas as pd

    def converted(column: "pd.Series[Any]", entry: Entry) -> "pd.Series[Any]":
        if entry.kind == "time":
            return pd.to_datetime(column, utc=True).dt.as_unit("us")
        return column.astype("string") if entry.kind == "text" else column.astype("float64")

    remaining = iter(chunks)
    first = next(remaining)
    entries = codebook(design, first.columns)
    return entries, (
        pd.DataFrame({entry.name: converted(chunk[entry.name], entry) for entry in entries})
        for chunk in chain([first], remaining)
    )


def _csv_lines(rows: Iterable[Iterable[str]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return lines.getvalue()


def _csv_cells(column: "pd.Series[Any]", entry: Entry) -> list[str]:
    codes, values = column.factorize()
    if entry.kind == "text":
        written = [guarded(value) for value in values]
    elif entry.kind == "time":
        written = [value.isoformat().replace("+00:00", "Z") for value in values]
    else:
        written = [repr(float(value)).removesuffix(".0") for value in values]
    written.append("")  # a missing value has the code -1
    return [written[code] for code in codes.tolist()]


def _write_excel(entries: list[Entry], chunks: Chunks, path: Path) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(path, options | {"use_zip64": True, "tmpdir": path.parent}) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        sheet, explanations = book.add_worksheet("Responses"), book.add_worksheet("Codebook")
        sheet.freeze_panes(1, 0)
        for at, entry in enumerate(entries):
            sheet.set_column(at, at, max(len(entry.name) + 3, {"time": 19, "text": 16}.get(entry.kind, 0)))
            sheet.write_string(0, at, entry.name, bold)
        writers = {"text": _text_writer(sheet), "time": sheet.write_datetime}
        write = [writers.get(entry.kind, sheet.write_number) for entry in entries]
        rows = (
            row
            for chunk in chunks
            for row in chunk.astype(object).where(chunk.notna(), None).to_numpy().tolist()
        )
        for number, row in enumerate(rows, start=1):
            limits.check("The table", number, _EXCEL_ROWS, "rows that Excel can hold")
            for at, value in enumerate(row):
                if value is not None:
                    write[at](number, at, value)
        for at, width in enumerate((24, 9, 28, 70, 60)):
            explanations.set_column(at, at, width)
        for number, row in enumerate(codebook_rows(entries)):
            for at, value in enumerate(row):
                _text_writer(explanations)(number, at, value, wrapped if number else bold)


def _text_writer(sheet: Any) -> Any:
    def write(row: int, column: int, text: str, *style: Any) -> None:
        # XlsxWriter takes text in these tags for its own rich-text XML, and would not escape it.
        if text.startswith("<r>") and text.endswith("</r>"):
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
        else:
            sheet.write_string(row, column, text, *style)

    return write


def _write_spss(entries: list[Entry], chunks: Chunks, path: Path) -> None:
    import pandas as pd
    import pyreadstat

    table = pd.concat(chunks, ignore_index=True)
    names, labels, value_labels, measures, formats = [], [], {}, {}, {}
    for entry in entries:
        name, column, values = entry.name + "_" * (entry.name in _SPSS_WORDS), table[entry.name], entry.values
        if entry.kind == "text" and values:
            # SPSS compares groups by numeric codes.
            values = values | {found: found for found in column.dropna().unique() if found not in values}
            codes = {value: code for code, value in enumerate(values, start=1)}
            table[entry.name] = column.map(codes).astype("float64")
            values = {codes[value]: label for value, label in _telling_labels(values).items()}
        elif entry.kind == "text":
            table[entry.name] = column.fillna("").astype(object)
        elif entry.kind == "time":
            table[entry.name] = column.dt.tz_localize(None)
        names.append(name)
        labels.append(_cut(entry.text, _SPSS_LABEL_BYTES))
        if values:
            value_labels[name] = {
                code: _cut(label, _SPSS_VALUE_LABEL_BYTES) for code, label in values.items()
            }
            formats[name] = "F2.0"
        is_ordered = entry.kind in ("number", "time")
        measures[name] = ("ordinal" if values else "scale") if is_ordered else "nominal"
    pyreadstat.write_sav(
        table.set_axis(names, axis="columns"),
        path,
        column_labels=list(labels),
        variable_value_labels=value_labels,  # type: ignore[arg-type]
        variable_measure=measures,
        variable_format=formats,
        row_compress=True,
    )


def _telling_labels(values: dict[int | str, str]) -> dict[int | str, str]:
    """A label is all that is left of a value in SPSS, so one that is cut or shared gives way to the value."""
    labels = list(values.values())
    return {
        value: label
        if labels.count(label) == 1 and len(label.encode()) <= _SPSS_VALUE_LABEL_BYTES
        else str(value)
        for value, label in values.items()
    }


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _write_parquet(entries: list[Entry], chunks: Chunks, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types = {"text": pa.string(), "time": pa.timestamp("us", "UTC")}
    schema = pa.schema(
        pa.field(entry.name, types.get(entry.kind, pa.float64()), metadata={"description": entry.text})
        for entry in entries
    )
    with parquet.ParquetWriter(path, schema) as writer:
        for chunk in chunks:
            writer.write_table(pa.Table.from_pandas(chunk, schema, preserve_index=False))
