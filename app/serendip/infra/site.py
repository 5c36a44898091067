"""One installation: its settings, database, secret and folders. Every service takes it first."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sqlalchemy import URL, select
from sqlalchemy.exc import DBAPIError

from serendip.errors import SerendipError
from serendip.infra.database import Database, database_url
from serendip.infra.settings import Settings, load_settings
from serendip.infra.signing import Signer, load_secret
from serendip.infra.tables import installation

SECRET_FILE = "secret"
SQLITE_FILE = "serendip.sqlite3"

Folder = Literal["datasets", "models", "pictures", "reports", "uploads", "scratch"]
"""A backup holds all but `scratch`. A file is written whole before a row names it, and never changed."""


@dataclass(frozen=True, eq=False)
class Site:
    settings: Settings
    db: Database
    signer: Signer

    def folder(self, name: Folder) -> Path:
        path = self.settings.data_dir.resolve() / name
        path.mkdir(exist_ok=True)
        return path

    def link(self, path: str) -> str:
        """A full URL once the operator has set the public one, else the path."""
        return (self.settings.public_url or "") + path


def open_database(settings: Settings) -> Database:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if settings.database_url:
        return Database(database_url(settings.database_url.get_secret_value()))
    return Database(URL.create("sqlite", database=str(settings.data_dir.resolve() / SQLITE_FILE)))


def open_site(settings: Settings | None = None) -> Site:
    """Creates or migrates what is missing."""
    from serendip.infra.migrate import migrate

    settings = settings or load_settings()
    database = open_database(settings)
    try:
        migrate(database)
        return Site(settings, database, _signer_of(database, settings.data_dir / SECRET_FILE))
    except DBAPIError as error:
        raise SerendipError(f"The database cannot be opened: {error.orig}") from error


def _signer_of(database: Database, secret_file: Path) -> Signer:
    # With another secret every link would fail, and people who have answered could answer again.
    query = select(installation.c.secret_fingerprint)
    with database.read() as connection:
        expected = connection.scalar(query)
    if expected is None or secret_file.exists():
        signer = Signer(load_secret(secret_file))
        fingerprint = signer.digest("installation", "")
        if expected is None:
            with database.write() as connection:
                row = {"id": 1, "secret_fingerprint": fingerprint}
                connection.execute(database.upsert(installation).values(row).on_conflict_do_nothing())
                expected = connection.scalar(query)
        if fingerprint == expected:
            return signer
    raise SerendipError(
        f"This database belongs to another data folder than {secret_file.parent}. Set SERENDIP_DATA_DIR to "
        "the folder that holds its secret, models and pictures; all servers must share it."
    )
