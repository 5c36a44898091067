"""Connections and transactions that behave alike on SQLite and Postgres."""

import json
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from pydantic_core import from_json
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from serendip.errors import SerendipError

OUTAGES = (OperationalError, InterfaceError, PoolTimeoutError)
"""The database is down, full or too busy. The same request may work later."""

_WAIT_SECONDS = 30
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_NOTICE_A_LOST_SERVER = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 25_000,
}


def database_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise SerendipError(
            "SERENDIP_DATABASE_URL must look like postgresql://user:password@host/name."
        ) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SerendipError("SERENDIP_DATABASE_URL must name a Postgres database or an SQLite file.")
    return url


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # Both engines leave transactions to us: a lone read then costs no BEGIN and no ROLLBACK.
        self.engine: Engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_size=8,
            max_overflow=8,
            pool_timeout=_WAIT_SECONDS,
            pool_use_lifo=True,
            pool_recycle=-1 if self.is_sqlite else 300,
            hide_parameters=True,
            json_deserializer=from_json,
            json_serializer=_JSON.encode,
            connect_args={"timeout": _WAIT_SECONDS} if self.is_sqlite else _NOTICE_A_LOST_SERVER,
        )
        # SQLite's own wait sleeps and polls; a lock hands over between threads at once.
        self.turn_to_write: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        self.begin_write = "BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN"
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)

    def read(self) -> AbstractContextManager[Connection]:
        """For reads only. Each statement sees what was committed when it began."""
        return self.engine.connect()

    def snapshot(self) -> AbstractContextManager[Connection]:
        """For reads that must all see the same moment. It blocks no writer."""
        return self._transaction(
            "BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        )

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. Keep it short, and never nest it.

        SQLite runs writers one at a time. Postgres does not, so a row that is read and then changed
        needs `with_for_update()`, which SQLite ignores.
        """
        with self.turn_to_write, self._transaction(self.begin_write) as connection:
            yield connection

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        # Both drivers commit and roll back an explicit BEGIN even in autocommit mode.
        with self.engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection


def _configure_sqlite(connection: Any, _record: Any) -> None:
    # fullfsync makes a commit reach the disk on macOS too; secure_delete makes a withdrawal erase.
    for pragma in ("synchronous=FULL", "fullfsync=ON", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
