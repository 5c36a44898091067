"""JSON Lines: an object on each line, whose keys are the columns."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from serendip.errors import SerendipError
from serendip.tabular import limits
from serendip.tabular.arrays import texts
from serendip.tabular.delimited import Text
from serendip.tabular.grid import HEAD_ROWS, Batch, Column, Grid, cell_text


def holds_json(text: Text) -> bool:
    with text.open() as stream:
        start = "".join(stream.read(1000).lstrip("\ufeff").split())
    if start.startswith("[{"):
        raise SerendipError(
            f"{text.payload.source} is one JSON list. Save it as JSON Lines: an object a line."
        )
    return start.startswith('{"')


def _records(text: Text) -> Iterator[list[dict[str, Any]]]:
    decode, done = json.JSONDecoder(parse_int=str).decode, 0
    with text.open() as stream:
        for block in text.blocks(stream):
            records = []
            for line in block.removesuffix("\n").split("\n"):
                done += 1
                try:
                    record = decode(line) if line.strip() else {}
                except (ValueError, RecursionError):
                    record = None
                if not isinstance(record, dict):
                    raise SerendipError(
                        f"{text.payload.source}, line {done}: this is not one whole JSON object."
                    )
                records.append(record)
            yield records


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "|".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)


def json_grid(text: Text) -> Grid:
    """The columns are the keys of the first few megabytes."""
    first = next(_records(text))
    names = list(dict.fromkeys(key for record in first for key in record))
    limits.check(text.payload.source, len(names), limits.MAX_COLUMNS, "columns")

    def batches(skip: int, width: int, positions: Sequence[int]) -> Iterator[tuple[float, Batch]]:
        for records in _records(text):
            columns = [texts([_cell(record.get(names[at])) for record in records]) for at in positions]
            yield text.payload.share, columns

    head = [[_cell(record.get(name)) for name in names] for record in first[:HEAD_ROWS]]
    return Grid("jsonl", head, batches, [Column(name, (name,)) for name in names], text.encoding)
