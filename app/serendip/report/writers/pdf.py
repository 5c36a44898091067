"""The PDF: the document as JSON, set by `templates/report/report.typ`."""

import json
from dataclasses import asdict
from itertools import groupby
from typing import Any

from serendip.report.document import Block, Bullets, Code, Document, Figure, Heading, Paragraph, Table
from serendip.report.figures.canvas import PAGE_WIDTH
from serendip.report.text import printable
from serendip.report.writers.columns import fit_columns
from serendip.report.writers.typesetting import typeset_pdf

PAGE_HEIGHT = 560
"""What a figure may take of a page, leaving room for its title and note."""
_TALL = 330


def write(document: Document) -> bytes:
    data = {
        "title": document.plain(document.title),
        "subtitle": list(document.spans(document.subtitle)),
        "warning": document.warning,
        "blocks": [{"kind": type(block).__name__} | _data(block, document) for block in document.blocks],
    }
    return typeset_pdf("report.typ", json.dumps(data))


def printed_width(figure: Figure) -> float:
    drawing = figure.drawing
    return min(drawing.width, PAGE_WIDTH, drawing.width * PAGE_HEIGHT / drawing.height)


def _ties(table: Table) -> list[int]:
    """For each row, how many rows from it on stay on one page; 0 for a heading or a row already tied."""
    ties: list[int] = []
    for run in table.runs:
        for heading, rows in groupby(run, lambda row: len(row) == 1):
            size = len(list(rows))
            ties += [0 if heading else size, *[0] * (size - 1)]
    ties[max(place for place, size in enumerate(ties) if size)] += 1  # the note
    return ties


def _data(block: Block, document: Document) -> dict[str, Any]:
    def styled(text: str) -> list[Any]:
        return list(document.spans(text))

    match block:
        case Heading():
            return {"text": styled(block.title), "level": block.level}
        case Paragraph():
            return {"text": styled(block.text), "role": block.role}
        case Bullets():
            return {"items": [styled(item) for item in block.items]}
        case Code():
            return {"text": printable(block.text)}
    caption = {
        "key": block.key,
        "label": document.labels[block.key],
        "title": styled(block.title),
        "note": styled(block.note),
    }
    if isinstance(block, Table):
        return (
            caption
            | asdict(fit_columns(block))
            | {
                "spanners": [(styled(text), span) for text, span in block.spanners],
                "header": [styled(cell) for cell in block.header],
                "rows": [[styled(cell) for cell in row] for row in block.rows],
                "flush_right": block.flush_right,
                "breakable": len(block.runs) > 1,
                "ties": _ties(block),
            }
        )
    return caption | {
        "svg": block.drawing.svg,
        "alt": block.drawing.description,
        "width": printed_width(block),
        "tall": block.drawing.height > _TALL,
    }
