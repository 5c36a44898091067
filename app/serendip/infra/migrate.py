"""Brings a database to this release's schema, in one transaction and one process at a time."""

import time

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from serendip.errors import SerendipError
from serendip.infra.database import Database
from serendip.resources import MIGRATIONS

_POSTGRES_LOCK = 0x5E7E4D19


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.set_main_option("file_template", "%%(rev)s_%%(slug)s")
    return config


def current_revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def require_known(revision: str | None, what: str) -> None:
    known = {script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()}
    if revision is not None and revision not in known:
        raise SerendipError(
            f"{what} is from a newer Serendip (schema {revision}). Upgrade Serendip; nothing was changed."
        )


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Within the caller's write transaction."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})")
    require_known(current_revision(connection), "The database")
    command.upgrade(alembic_config(connection), revision)


def migrate(database: Database) -> None:
    with database.read() as connection:
        if current_revision(connection) == ScriptDirectory.from_config(alembic_config()).get_current_head():
            return
        if database.is_sqlite:
            use_write_ahead_log(connection)
    with database.write() as connection:
        upgrade(connection)


def use_write_ahead_log(connection: Connection, attempts: int = 100) -> None:
    # The mode is stored in the file. SQLite does not wait for a rival while it switches, so we do.
    for remaining in reversed(range(attempts)):
        try:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        except OperationalError as error:
            if not remaining or "locked" not in str(error.orig):
                raise
            time.sleep(0.05)
        else:
            return
