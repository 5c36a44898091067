"""The one document that every format is written from. All of its text is styled text (`text.py`)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from serendip.report.apa import Marked, Numeral
from serendip.report.figures.canvas import Drawing
from serendip.report.text import Span, spans, unstyled

SIMULATED = "Simulated data: a program made these responses. They say nothing about real people."
_MOST_ROWS_TOGETHER = 15
_WORDY = 150  # characters in a cell; 15 such rows might not fit on one page


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    appendix: str = ""
    """The letter of the appendix that this heading opens."""

    @property
    def title(self) -> str:
        return f"Appendix {self.appendix}: {self.text}" if self.appendix else self.text


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["body", "reference"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A row of one cell heads the rows below it."""
    note: str = ""
    spanners: Sequence[tuple[str, int]] = ()
    """Headings above the header, each with its number of columns."""

    @cached_property
    def data_rows(self) -> list[Sequence[str]]:
        return [row for row in self.rows if len(row) > 1]

    @cached_property
    def flush_right(self) -> list[bool]:
        """For each column, whether it holds only plain numbers or verdicts."""
        return [
            all(_is_plain_number(row[column]) or row[column] in ("", "Yes", "No") for row in self.data_rows)
            for column in range(len(self.header))
        ]

    def digits_short(self, column: int, cell: str) -> float:
        """How far to indent a marked number, in digits, so that its point lines up with the others."""
        return self._widest_whole_parts[column] - _whole_part(cell) if isinstance(cell, Marked) else 0

    @cached_property
    def _widest_whole_parts(self) -> list[float]:
        return [max(map(_whole_part, cells)) for cells in zip(*self.data_rows, strict=True)]

    @property
    def long(self) -> bool:
        """A page with other things on it could not hold it."""
        return len(self.rows) > 26

    @cached_property
    def runs(self) -> list[Sequence[Sequence[str]]]:
        """The rows, in the stretches between which a page may end: whole groups, where they are short."""
        if any(len(cell) > _WORDY for row in self.data_rows for cell in row):
            starts = [0, *(place for place in range(1, len(self.rows)) if len(self.rows[place - 1]) > 1)]
            return self._cut(starts)
        if len(self.rows) <= _MOST_ROWS_TOGETHER:
            return [self.rows]
        groups = sorted({0, *(place for place, row in enumerate(self.rows) if len(row) == 1)})
        starts = [
            start
            for first, end in pairwise([*groups, len(self.rows)])
            for start in (range(first, end - 3, 4) if end - first > _MOST_ROWS_TOGETHER else [first])
        ]
        return self._cut(starts)

    def _cut(self, starts: list[int]) -> list[Sequence[Sequence[str]]]:
        return [self.rows[start:end] for start, end in pairwise([*starts, len(self.rows)])]

    @property
    def grouped(self) -> bool:
        return len(self.data_rows) < len(self.rows)


@dataclass(frozen=True)
class Figure:
    key: str
    title: str
    drawing: Drawing
    note: str = ""


Block = Heading | Paragraph | Bullets | Code | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    simulated: bool
    blocks: Sequence[Block]

    @property
    def warning(self) -> str:
        return SIMULATED if self.simulated else ""

    @cached_property
    def exhibits(self) -> dict[str, Table | Figure]:
        return {block.key: block for block in self.blocks if isinstance(block, Table | Figure)}

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each exhibit's key to its label: "Table 1" in the main text, "Table B1" in an appendix."""
        labels, appendix = {}, ""
        so_far: Counter[str] = Counter()
        for block in self.blocks:
            if isinstance(block, Heading) and block.appendix:
                appendix = block.appendix
            elif isinstance(block, Table | Figure):
                series = f"{type(block).__name__} {appendix}"
                so_far[series] += 1
                labels[block.key] = f"{series}{so_far[series]}"
        return labels

    def spans(self, text: str) -> Iterator[Span]:
        for span in spans(text):
            if span.style == "reference" and span.text in self.labels:
                yield Span(self.labels[span.text].replace(" ", "\u00a0"), "reference", span.text)
            else:
                yield span

    def plain(self, text: str) -> str:
        return unstyled(self.spans(text))


def _is_plain_number(cell: str) -> bool:
    return isinstance(cell, Numeral) and not isinstance(cell, Marked)


def _whole_part(cell: str) -> float:
    """The width in digits of what stands before a marked number's point. A comma is half a digit."""
    whole = cell.partition(".")[0] if isinstance(cell, Marked) else ""
    return len(whole) - whole.count(",") / 2
