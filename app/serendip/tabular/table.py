"""A file of any format, opened as a table whose columns are matched to fields."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serendip.errors import SerendipError
from serendip.progress import Progress, silent
from serendip.tabular import limits
from serendip.tabular.arrays import Mask, as_text, matches, text, to_numpy
from serendip.tabular.cells import Cells
from serendip.tabular.delimited import Text, delimited_grid
from serendip.tabular.fields import Field, Matching, match_columns, missing_column_question
from serendip.tabular.grid import Batch, Column, Grid, Row
from serendip.tabular.headers import Header, find_header
from serendip.tabular.json_lines import holds_json, json_grid
from serendip.tabular.options import Question, Source, UnclearFileError, choices
from serendip.tabular.unpacking import ARCHIVE_FAULTS, Payload

_BLANK_OR_RULE = r"^[\s\p{Z}\x1a]*$|^\s*(-+|[=_`]{3,})\s*$"
_REMARK = r"(?i)^\s*(#\s|(grand )?total\b|合计|总计)"


@dataclass
class Table:
    source: Source
    grid: Grid
    header: Header
    fields: Sequence[Field]
    matching: Matching
    sheets: tuple[str, ...]
    max_bytes: int
    row_limit: int | None = None
    """Reading stops after about this many rows."""
    cut_short: bool = False

    @property
    def columns(self) -> Sequence[Column]:
        return self.header.columns

    @property
    def positions(self) -> dict[str, int]:
        return self.matching.positions

    @property
    def first_rows(self) -> list[Row]:
        return [
            row for row in self.grid.head[self.header.start + self.header.depth :] if "".join(row).strip()
        ]

    @property
    def unmatched(self) -> list[Column]:
        return [column for at, column in enumerate(self.columns) if at not in self.positions.values()]

    @property
    def notes(self) -> list[str]:
        encoding = self.grid.encoding or "utf"
        if self.source.options.encoding or encoding.lower().startswith("utf"):
            return []
        return [f"The text of {self.source} was read as {encoding}; if letters look wrong, set its encoding."]

    def unclear(self, questions: Sequence[Question]) -> UnclearFileError:
        """A puzzling heading or value may be the work of a wrong encoding, so the first question names it."""
        first, *others = questions
        if self.notes and not first.text.isascii():
            first = first.model_copy(update={"text": " ".join([first.text, *self.notes])})
        return UnclearFileError(self.source, [first, *others])

    def require_columns(self) -> None:
        questions = list(self.matching.questions)
        settled = {*self.positions, *(question.key.removeprefix("columns.") for question in questions)}
        questions += [
            missing_column_question(field, self.columns, self.unmatched)
            for field in self.fields
            if field.required and field.name not in settled
        ]
        if questions:
            raise self.unclear(questions)

    def read(self, progress: Progress = silent, *, whole_rows: bool = False) -> Cells:
        """The matched columns, without empty rows. With `whole_rows`, a cell of any column makes a row."""
        positions = range(len(self.columns)) if whole_rows else sorted(set(self.positions.values()))
        most_rows = limits.MAX_RESPONSE_ROWS if whole_rows else limits.MAX_ROWS
        done = first = self.header.start + self.header.depth
        chunks: dict[str, list[pa.Array]] = {name: [] for name in self.positions}
        kept = [np.zeros(0, bool)]
        for share, batch in self.grid.batches(first, len(self.columns), positions):
            done += len(batch[0])
            limits.check(self.source, done - first, most_rows, "rows")
            limits.check(self.source, (done - first) * len(positions), self.max_bytes // 2, "cells")
            kept.append(~self._not_data(batch, positions))
            for name, position in self.positions.items():
                column = batch[positions.index(position)]
                chunks[name] += column.chunks if isinstance(column, pa.ChunkedArray) else [column]
            progress(share, f"Reading {self.source}")
            if self.row_limit and done >= self.row_limit:
                self.cut_short = share < 1
                break
        arrays = {
            name: pa.chunked_array(parts, None if parts else pa.string()) for name, parts in chunks.items()
        }
        columns = {name: self.columns[position] for name, position in self.positions.items()}
        rows = np.arange(first + 1, done + 1, dtype=np.int32)
        return Cells(self.source, arrays, columns, rows).where(np.concatenate(kept))

    def _not_data(self, batch: Batch, positions: Sequence[int]) -> Mask:
        """Empty rows, rules, remarks, and the header again where files were joined."""
        top = self.grid.head[self.header.start] if self.header.depth else ()
        headings = [text(top[at] if at < len(top) else "") for at in positions]
        start = as_text(batch[0])
        # Rows that begin with a digit, as those of most large logs do, are passed at little cost.
        suspect: Mask = to_numpy(pc.less(start, text("0"))) | to_numpy(pc.greater(start, text(":")))
        if not suspect.any():
            return suspect
        empty = matches(start, f"{_BLANK_OR_RULE}|{_REMARK}")
        repeated: Mask = to_numpy(pc.equal(start, headings[0]))
        for column, heading in zip(batch[1:], headings[1:], strict=True):
            if empty.any():
                empty = empty & matches(as_text(column), _BLANK_OR_RULE)
            if repeated.any():
                repeated = repeated & to_numpy(pc.equal(as_text(column), heading))
        return empty | repeated


@contextmanager
def open_table(
    source: Source, fields: Sequence[Field], max_bytes: int = limits.MAX_FILE_BYTES
) -> Iterator[Table]:
    try:
        with ExitStack() as cleanup:
            payload = Payload(source, max_bytes, cleanup)
            grids = [grid for grid in _grids(payload) if grid.columns or any(map("".join, grid.head))]
            if not grids:
                raise SerendipError(f"{source} is empty.")
            grid, header = _best_sheet(payload, grids, fields)
            sheets = tuple(grid.sheet for grid in grids if grid.sheet) or payload.members
            yield Table(
                source, grid, header, fields, match_columns(source, header.columns, fields), sheets, max_bytes
            )
    except ARCHIVE_FAULTS as error:
        raise SerendipError(f"{source} is damaged or cut short: {error}") from None


def _grids(payload: Payload) -> list[Grid]:
    """Each format's library is loaded only when a file needs it."""
    match payload.format:
        case "xlsx" | "xls":
            from serendip.tabular.workbook import workbook_grids

            return list(workbook_grids(payload))
        case "parquet":
            from serendip.tabular.parquet import parquet_grid

            return [parquet_grid(payload)]
        case "spss":
            from serendip.tabular.spss import spss_grid

            return [spss_grid(payload)]
    content = Text.of(payload)
    return [json_grid(content) if holds_json(content) else delimited_grid(content)]


def _best_sheet(payload: Payload, grids: list[Grid], fields: Sequence[Field]) -> tuple[Grid, Header]:
    """The sheet that was asked for, or the one whose header names the most fields."""
    options = payload.source.options
    names = [grid.sheet for grid in grids if grid.sheet]
    asked = "Which sheet holds the data?"
    if names and options.sheet and (options.sheet in names or not payload.member):
        grids = [grid for grid in grids if grid.sheet == options.sheet]
        asked = f"No sheet with data is named '{options.sheet}'. {asked}"
    found = [(grid, find_header(grid, fields, options)) for grid in grids]
    best = [pair for pair in found if pair[1].score == max(header.score for _, header in found)]
    if len(best) != 1:
        raise UnclearFileError(payload.source, [Question(key="sheet", text=asked, choices=choices(names))])
    return best[0]
