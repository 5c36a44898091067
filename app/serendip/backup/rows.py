"""Copies every row between two databases of this release's schema, of either kind."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import (
    JSON,
    Connection,
    Table,
    column,
    delete,
    func,
    insert,
    literal,
    select,
    table,
    text,
    tuple_,
)
from sqlalchemy.sql.expression import TableClause

from serendip.infra.schema import all_tables

_BATCH_ROWS = 2000


def copy_rows(source: Connection, target: Connection) -> None:
    """Replaces what the target holds, within its transaction."""
    tables = all_tables().sorted_tables
    for each in reversed(tables):
        target.execute(delete(each))
    for each in tables:
        destination = _keeping_nulls(each)
        for batch in _batches(source, each):
            target.execute(insert(destination), batch)
        _copy_counter(source, target, each)


def _batches(source: Connection, each: Table) -> Iterator[list[dict[str, Any]]]:
    # By key rather than by cursor: psycopg has no server-side cursors on our autocommit connections.
    key = tuple_(*each.primary_key)
    query = first = select(each).order_by(*each.primary_key).limit(_BATCH_ROWS)
    while batch := [dict(row) for row in source.execute(query).mappings()]:
        yield batch
        last = (literal(batch[-1][part.name], part.type) for part in each.primary_key)
        query = first.where(key > tuple_(*last))


def _keeping_nulls(each: Table) -> TableClause:
    # A plain JSON column would store a missing value as the JSON text "null".
    types = {
        c.name: JSON(none_as_null=bool(c.nullable)) if isinstance(c.type, JSON) else c.type for c in each.c
    }
    return table(each.name, *(column(name, kind) for name, kind in types.items()))


def _copy_counter(source: Connection, target: Connection, each: Table) -> None:
    """The next id carries over, so that the id of a deleted row is not given out again."""
    if each.autoincrement_column is None:
        return
    names: dict[str, Any] = {"table": each.name, "column": each.autoincrement_column.name}
    sequence = "CAST(pg_get_serial_sequence(:table, :column) AS regclass)"
    read = {
        "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :table",
        "postgresql": f"SELECT pg_sequence_last_value({sequence})",
    }
    used = source.scalar(text(read[source.dialect.name]), names) or 0
    names["last"] = max(used, source.scalar(select(func.max(each.autoincrement_column))) or 0)
    if not names["last"]:
        return
    if target.dialect.name == "postgresql":
        target.execute(text(f"SELECT setval({sequence}, :last)"), names)
    elif each.dialect_options["sqlite"]["autoincrement"]:
        target.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), names)
        target.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), names)
