"""A short cut for the statements that every participant causes.

For these, SQLAlchemy's connections and results cost more than the database does. So each is compiled by
SQLAlchemy once, and then handed straight to the driver, on a connection from the same pool.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect
from sqlalchemy.exc import DBAPIError

from serendip.infra.database import Database

Converter = Callable[[Any], Any] | None


@dataclass(frozen=True)
class _Compiled:
    text: str
    parameters: tuple[tuple[str, Any, Converter], ...]
    """Each with its name, its value if none is given, and what turns that into the driver's."""
    columns: tuple[Converter, ...]


@dataclass(slots=True)
class Outcome:
    rowcount: int
    row: Sequence[Any] | None

    def first(self) -> Sequence[Any] | None:
        return self.row


class Express:
    """Like a connection, for a statement that is built once, has no IN list and returns at most one row."""

    def __init__(self, cursor: Any, dialect: Dialect) -> None:
        self._cursor, self._dialect = cursor, dialect

    def execute(self, statement: Any, values: Mapping[str, Any]) -> Outcome:
        compiled, cursor = _compile(self._dialect, statement, tuple(values)), self._cursor
        bound = {
            name: convert(values.get(name, default)) if convert else values.get(name, default)
            for name, default, convert in compiled.parameters
        }
        cursor.execute(compiled.text, bound)
        if not compiled.columns or not (rows := cursor.fetchall()):
            return Outcome(cursor.rowcount, None)
        row = zip(compiled.columns, rows[0], strict=True)
        return Outcome(
            1, [convert(value) if convert and value is not None else value for convert, value in row]
        )


AnyConnection = Connection | Express


def express_read(db: Database) -> AbstractContextManager[Express]:
    """As `Database.read`. Each statement is a transaction of its own."""
    return _session(db, None, nullcontext())


def express_write(db: Database) -> AbstractContextManager[Express]:
    """As `Database.write`."""
    return _session(db, db.begin_write, db.turn_to_write)


@contextmanager
def _session(db: Database, begin: str | None, turn: AbstractContextManager[Any]) -> Iterator[Express]:
    dialect = db.engine.dialect
    driver_error = dialect.loaded_dbapi.Error
    with turn:
        connection = None
        try:
            connection = db.engine.raw_connection()
            cursor = connection.cursor()
            if begin:
                cursor.execute(begin)
            yield Express(cursor, dialect)
            if begin:
                connection.commit()
        except driver_error as error:
            if connection and dialect.is_disconnect(error, connection, None):
                connection.invalidate()
                db.engine.dispose()  # after a restart of the database, the idle ones are dead too
            raise DBAPIError.instance(None, None, error, driver_error, dialect=dialect) from error
        finally:
            if connection:
                connection.close()  # the pool rolls back what was not committed


@lru_cache(maxsize=512)
def _compile(dialect: Dialect, statement: Any, names: tuple[str, ...]) -> _Compiled:
    # Both drivers take parameters by name, though SQLite's dialect numbers them unless told otherwise.
    by_name = type(dialect)(paramstyle="named") if dialect.positional else dialect  # type: ignore[call-arg]
    compiled = statement.compile(dialect=by_name, column_keys=list(names))
    return _Compiled(
        str(compiled),
        tuple(
            (name, bind.value, bind.type.dialect_impl(dialect).bind_processor(dialect))
            for bind, name in compiled.bind_names.items()
        ),
        tuple(
            column.type.dialect_impl(dialect).result_processor(dialect, None)
            for column in statement.exported_columns
        ),
    )
