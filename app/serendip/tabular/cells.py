"""The matched columns of a table, with what it takes to say where a fault is."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from serendip.errors import SerendipError
from serendip.tabular.arrays import Mask, as_text, from_numpy
from serendip.tabular.grid import Column
from serendip.tabular.options import Source

EMPTY_WORDS = (
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "nil",
    "\\n",
    "#null!",
    "<na>",
    "nat",
    "-",
    "–",
    "—",
    ".",
)
"""What R, pandas, databases, SPSS and people write for an empty cell, in lower case."""


@dataclass(frozen=True)
class Cells:
    source: Source
    arrays: dict[str, pa.ChunkedArray]
    columns: dict[str, Column]
    rows: NDArray[np.int32]
    """Row numbers as a spreadsheet shows them."""

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, field: str) -> bool:
        return field in self.arrays

    def text(self, field: str) -> pa.ChunkedArray:
        return as_text(self.arrays[field])

    def trimmed(self, field: str) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self.text(field))

    def where(self, keep: Mask) -> "Cells":
        if keep.all():
            return self
        mask = from_numpy(keep)
        return replace(
            self,
            arrays={name: array.filter(mask) for name, array in self.arrays.items()},
            rows=self.rows[keep],
        )

    def at(self, indices: NDArray[np.intp]) -> "Cells":
        taken = {name: array.take(from_numpy(indices)) for name, array in self.arrays.items()}
        return replace(self, arrays=taken, rows=self.rows[indices])

    def value(self, field: str, index: int) -> str:
        return str(as_text(self.arrays[field].slice(index, 1))[0].as_py()).strip()

    def holds(self, field: str, index: int) -> str:
        """The start of a sentence about one cell."""
        heading, value = self.columns[field].heading, self.value(field, index)
        return f"Row {self.rows[index]}, column '{heading[:120]}', holds '{value[:80]}'"

    def fault(self, field: str, index: int, why: str) -> SerendipError:
        return SerendipError(f"{self.source}: {self.holds(field, index)}, {why}")
