"""CSV and its relatives. pyarrow reads regular blocks, and `csv` those with ragged or multi-line rows."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, tee

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from serendip.errors import SerendipError
from serendip.tabular import limits
from serendip.tabular.grid import HEAD_ROWS, Batch, Grid, batch_of
from serendip.tabular.options import Question, UnclearFileError, choices
from serendip.tabular.unpacking import Payload

_BLOCK_CHARACTERS = 4 * limits.MIB
_DIALECT_LINES, _DIALECT_CHARACTERS = 40, 50_000
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, "cp1252", "gb18030", "cp932", "cp949", "euc_jis_2004")
# chardet takes some Windows-1252 text for one of these, so its word is not enough to read a file by.
_LOOK_ALIKES = ("cp1250", "iso8859-2", "big5hkscs", "koi8-r", "cp1253", "cp1254", "cp1255", "cp1256", "cp874")
_OFFERED = ["utf-8", "cp1252", "gb18030", "utf-16", "cp1251", "cp932", *_LOOK_ALIKES]
_MOVIELENS_LINE = re.compile(r"\s*\w+::")
_OTHER_SEPARATORS = ";\t|"
_UNIT_SEPARATOR = "\x1f"

csv.field_size_limit(limits.MAX_LINE_CHARACTERS)


@dataclass(frozen=True)
class Text:
    payload: Payload
    encoding: str

    @classmethod
    def of(cls, payload: Payload) -> "Text":
        sample, given = payload.sample, payload.source.options.encoding
        if given or (sample.isascii() and b"\0" not in sample):
            return cls(payload, given or "utf-8")
        import chardet

        known = _ENCODINGS + _LOOK_ALIKES
        found = chardet.detect(sample, max_bytes=len(sample), include_encodings=known)["encoding"]
        if found is None:
            raise SerendipError(f"{payload.source} is not a CSV, Excel, Parquet, JSON Lines or SPSS file.")
        if codecs.lookup(found).name in (*_LOOK_ALIKES, "big5"):
            raise _which_encoding(payload, "The file is not UTF-8.")
        return cls(payload, found)

    @contextmanager
    def open(self) -> Iterator[io.TextIOWrapper]:
        try:
            with self.payload.open() as stream, io.TextIOWrapper(stream, self.encoding) as text:
                yield text
        except UnicodeError:
            raise _which_encoding(self.payload, f"Part of the file is not {self.encoding} text.") from None

    def lines(self, stream: io.TextIOWrapper) -> Iterator[str]:
        while line := stream.readline(limits.MAX_LINE_CHARACTERS + 1):
            self.check_line(len(line))
            yield line.removeprefix("\ufeff")

    def check_line(self, length: int) -> None:
        limits.check(self.payload.source, length, limits.MAX_LINE_CHARACTERS, "characters in a line")

    def blocks(self, stream: io.TextIOWrapper) -> Iterator[str]:
        """Whole lines, a few megabytes at a time."""
        while block := stream.read(_BLOCK_CHARACTERS):
            block += next(self.lines(stream), "")
            start = 0
            while len(block) - start > limits.MAX_LINE_CHARACTERS:
                end = block.rfind("\n", start, start + limits.MAX_LINE_CHARACTERS)
                self.check_line(len(block) - start if end < 0 else 0)
                start = end + 1
            yield block.removeprefix("\ufeff")


def _which_encoding(payload: Payload, doubt: str) -> UnclearFileError:
    text = f"{doubt} Which encoding does it have? Western European text from Windows is cp1252."
    question = Question(key="encoding", text=text, choices=choices(_OFFERED))
    return UnclearFileError(payload.source, [question])


@dataclass(frozen=True)
class _Delimited:
    text: Text
    separator: str

    @property
    def mark(self) -> str:
        return _UNIT_SEPARATOR if self.separator == "::" else self.separator

    def marked(self, lines: str) -> str:
        return lines.replace("::", _UNIT_SEPARATOR) if self.separator == "::" else lines

    def rows(self, lines: Iterator[str], before: int, line_count: int | None = None) -> Iterator[list[str]]:
        """Stops after the row that holds line `line_count`."""
        source = self.text.payload.source
        parse = partial(
            csv.reader,
            delimiter=self.mark,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if self.separator == "::" else csv.QUOTE_MINIMAL,
        )
        lines, again = tee(map(self.marked, lines))
        reader, lines_before = parse(lines), 0
        try:
            for row in reader:
                limits.check(source, len(row), limits.MAX_COLUMNS, "columns")
                written = list(islice(again, reader.line_num - lines_before))
                if len(written) > 1 or written[0].count('"') % 2:
                    # A stray quotation mark would swallow the cells after it, so this must be exact CSV.
                    next(parse(written, strict=True))
                before, lines_before = before + 1, reader.line_num
                yield row
                if line_count is not None and reader.line_num >= line_count:
                    return
        except csv.Error:
            raise SerendipError(
                f"{source}, row {before + 1}: a cell starts with a quotation mark that is not closed."
            ) from None

    def batches(self, skip: int, width: int, positions: Sequence[int]) -> Iterator[tuple[float, Batch]]:
        with self.text.open() as stream:
            done = sum(1 for _ in islice(self.rows(self.text.lines(stream), 0), skip))
            for block in self.text.blocks(stream):
                data = self.marked(block).encode(errors="replace")
                count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))) + (
                    block[-1:] != "\n"
                )
                if batch := self._regular(data, count, width, positions):
                    done += count
                    yield self.text.payload.share, batch
                    continue
                rows = self.rows(chain(io.StringIO(block), self.text.lines(stream)), done, count)
                while some := list(islice(rows, 1 + 1_000_000 // width)):
                    self._check_width(some, done, width)
                    done += len(some)
                    yield self.text.payload.share, batch_of(some, positions)

    def _regular(self, data: bytes, lines: int, width: int, positions: Sequence[int]) -> Batch | None:
        """None unless each line is one row of the full width."""
        quoted = self.separator != "::" and b'"' in data
        last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
        if lines * width > 2 * len(data) or (
            quoted and (last_line.count(b'"') % 2 or f'{self.mark} "'.encode() in data)
        ):
            return None
        names = [str(position) for position in range(width)]
        wanted = [names[position] for position in positions]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                # Threads split at line ends, which is safe only without quotation marks.
                arrow_csv.ReadOptions(
                    column_names=names, block_size=len(data) + 1 if quoted else limits.MIB // 2
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.mark, quote_char=quoted and '"', ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        return list(table.columns) if table.num_rows == lines else None

    def _check_width(self, rows: list[list[str]], before: int, width: int) -> None:
        for number, row in enumerate(rows, before + 1):
            if len(row) > width and "".join(row[width:]).strip():
                raise SerendipError(
                    f"{self.text.payload.source}, row {number}: it has {len(row)} cells, but "
                    f"the table has {width} columns. "
                    f"Put a cell that holds {self.separator!r} in quotation marks, "
                    "and from R write no row names."
                )


def delimited_grid(text: Text) -> Grid:
    with text.open() as stream:
        sample = "".join(islice(text.lines(stream), _DIALECT_LINES))[:_DIALECT_CHARACTERS]
    separator = text.payload.source.options.separator or _separator_of(sample)
    reader = _Delimited(text, separator)
    with text.open() as stream:
        wanted = HEAD_ROWS + (text.payload.source.options.header_row or 0)
        head = list(islice(reader.rows(text.lines(stream), 0), wanted))
    return Grid("csv", head, reader.batches, encoding=text.encoding, separator=separator)


def _separator_of(sample: str) -> str:
    if _MOVIELENS_LINE.match(sample):
        return "::"
    if not any(mark in sample for mark in _OTHER_SEPARATORS):
        return ","  # There is nothing to choose, and clevercsv is slow to import.
    from clevercsv import Detector

    dialect = Detector().detect(sample.replace("\0", ""), delimiters="," + _OTHER_SEPARATORS)
    return str((dialect and dialect.delimiter) or ",")
