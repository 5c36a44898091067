"""Where a grid's header is, how many rows it takes, and what it calls each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from serendip.tabular.fields import Field, claims, key_of, position_of
from serendip.tabular.grid import Column, Grid, Row
from serendip.tabular.options import ReadOptions

_CANDIDATE_ROWS = 30
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ T+Z-]*")
_QUALTRICS_LABELS = {"responseid", "startdate", "enddate", "ipaddress", "responsetype", "recordeddate"}
_SURVEYMONKEY_LABELS = {"response", "openendedresponse"}


@dataclass(frozen=True)
class Header:
    columns: Sequence[Column]
    start: int = 0
    """The rows above it."""
    depth: int = 0
    score: int = 0
    """The fields that it names."""


def find_header(grid: Grid, fields: Sequence[Field], options: ReadOptions) -> Header:
    rows = grid.head
    if grid.columns:
        return Header(grid.columns, score=_score(grid.columns, fields, options))
    if options.header_row:
        return _header_at(rows, options.header_row - 1, fields, options)
    filled = [_filled(row) for row in rows]
    first_wide = next((at for at, count in enumerate(filled) if count > max(filled) / 2), 0)
    if options.header_row is None:
        starts = [at for at, count in enumerate(filled) if count and not _is_data(rows[at])]
        found, enough = [], max(3, sum(field.required for field in fields))
        for start in starts[:_CANDIDATE_ROWS]:
            found.append(_header_at(rows, start, fields, options))
            if found[-1].score >= enough:
                break
        best = max(found, key=lambda header: header.score, default=None)
        if best and best.score >= 2:
            return best
        if header := next(
            (header for header in found if header.start <= first_wide < header.start + header.depth), None
        ):
            return header
    width = max(map(len, rows), default=0)
    return Header([Column(f"#{number}") for number in range(1, width + 1)], first_wide)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_data(row: Row) -> bool:
    return 3 * sum(1 for cell in row if _NUMBER_OR_DATE.fullmatch(cell.strip())) >= _filled(row)


def _score(columns: Sequence[Column], fields: Sequence[Field], options: ReadOptions) -> int:
    named = {name for column in columns for name in claims(column, fields)}
    mapped = (
        name
        for name, heading in options.columns.items()
        if heading[:1] != "#" and position_of(heading, columns) is not None
    )
    return len(named.union(mapped))


def _header_at(rows: Sequence[Row], start: int, fields: Sequence[Field], options: ReadOptions) -> Header:
    top, below, third = (*rows[start : start + 3], (), (), ())[:3]
    if _has_sub_headings(top, below):
        columns, depth = _with_sub_headings(top, below), 2
    elif _is_question_texts(top, below, fields) or (
        _is_import_ids(third) and 2 * _filled(top) > _filled(third)
    ):
        columns, depth = [_column(*names) for names in zip_longest(top, below, fillvalue="")], 2
    else:
        columns, depth = [_column(name) for name in top], 1
    depth += _is_import_ids(third if depth == 2 else below)
    uses = Counter(column.heading for column in columns)
    columns = [
        column
        if column.heading and uses[column.heading] == 1
        else replace(column, heading=f"{column.heading} #{number}".strip())
        for number, column in enumerate(columns, start=1)
    ]
    return Header(columns, start, depth, _score(columns, fields, options))


def _column(*names: str) -> Column:
    given = tuple(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))
    return Column(": ".join(given)[:500], given)


def _is_import_ids(row: Row) -> bool:
    return any("ImportId" in cell and cell.lstrip().startswith("{") for cell in row)


def _is_question_texts(top: Row, below: Row, fields: Sequence[Field]) -> bool:
    """Qualtrics: a row of codes, then a row of the questions as they were asked."""
    if not below or 2 * _filled(top) <= _filled(below) or _is_data(below) or _is_import_ids(below):
        return False
    keys = [key_of(cell[:2000]) for cell in below]
    statements = {key_of(statement) for field in fields for statement in field.statements}
    quoted = sum(any(key.endswith(statement) for statement in statements if statement) for key in keys)
    return len(_QUALTRICS_LABELS.intersection(keys)) >= 2 or quoted >= 2


def _has_sub_headings(top: Row, below: Row) -> bool:
    """SurveyMonkey: a question stands over its first column only, and its rows or choices below."""
    if (
        not top
        or not below
        or not top[0].strip()
        or below[0].strip()
        or not _filled(below)
        or _is_data(below)
    ):
        return False
    return key_of(top[0]) == "respondentid" or any(
        key_of(cell[:50]) in _SURVEYMONKEY_LABELS for cell in below
    )


def _with_sub_headings(top: Row, below: Row) -> list[Column]:
    columns, question = [], ""
    for above, under in zip_longest(top, below, fillvalue=""):
        question = above.strip() or question
        if not under.strip() or key_of(under) in _SURVEYMONKEY_LABELS:
            columns.append(_column(above))
        else:
            # Only a question's first column goes by its name: "Other (please specify)" is not the gender.
            columns.append(replace(_column(question, under), names=_column(above, under).names))
    return columns
