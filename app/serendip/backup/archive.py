"""A backup is a zip: the database as an SQLite file, the secret, and the data folder's files."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from sqlalchemy import URL, Connection, select

from serendip.accounts import audit
from serendip.accounts.actor import OPERATOR
from serendip.backup.rows import copy_rows
from serendip.errors import ConflictError, SerendipError
from serendip.infra.database import Database
from serendip.infra.files import whole_file
from serendip.infra.migrate import current_revision, migrate, require_known
from serendip.infra.schema import all_tables
from serendip.infra.site import SECRET_FILE, SQLITE_FILE, Folder, Site
from serendip.progress import Progress, silent

_FOLDERS = tuple(name for name in get_args(Folder) if name != "scratch")


def create_backup(site: Site, path: Path, progress: Progress = silent) -> None:
    """Safe while the server runs."""
    if path.exists():
        raise ConflictError(f"{path} exists already. A backup never overwrites a file.")
    with whole_file(path) as partial, _workspace(site) as workspace:
        partial.touch(mode=0o600)
        with zipfile.ZipFile(
            partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            # Files before and after the database: then neither a deletion nor an import that happens
            # meanwhile leaves a row without its file.
            progress(0, "Copying models, pictures and reports")
            _add_files(site, archive)
            progress(0.5, "Copying the database")
            with _sqlite(workspace) as copy:
                migrate(copy)
                with site.db.snapshot() as source, copy.write() as target:
                    copy_rows(source, target)
            _add_files(site, archive)
            archive.write(workspace / SQLITE_FILE, SQLITE_FILE)
    with site.db.write() as connection:
        audit.record(connection, OPERATOR, "backup.create", path.name)


def restore_backup(site: Site, path: Path, progress: Progress = silent) -> None:
    """Into an installation that holds nothing yet and is not being served. `site` is stale afterwards."""
    with site.db.read() as connection:
        _require_unused(connection)
    with _workspace(site) as workspace:
        progress(0, "Unpacking")
        _unpack(path, workspace)
        with _sqlite(workspace) as copy:
            with copy.read() as source:
                require_known(current_revision(source), "The backup")
            migrate(copy)
            progress(0.4, "Restoring the database")
            with copy.snapshot() as source, site.db.write() as target:
                _require_unused(target)
                copy_rows(source, target)
                audit.record(target, OPERATOR, "backup.restore", path.name)
                _move_files(workspace, site)


@contextmanager
def _workspace(site: Site) -> Iterator[Path]:
    with TemporaryDirectory(dir=site.folder("scratch")) as folder:
        yield Path(folder)


def _sqlite(folder: Path) -> closing[Database]:
    return closing(Database(URL.create("sqlite", database=str(folder / SQLITE_FILE))))


def _stored_files(root: Path) -> Iterator[Path]:
    for folder in _FOLDERS:
        for parent, folders, files in os.walk(root / folder):
            folders[:] = [name for name in folders if not name.startswith(".")]  # still being written
            yield from (Path(parent, name).relative_to(root) for name in files if not name.startswith("."))
    yield Path(SECRET_FILE)


def _add_files(site: Site, archive: zipfile.ZipFile) -> None:
    root, present = site.settings.data_dir, set(archive.namelist())
    for file in _stored_files(root):
        if file.as_posix() not in present:
            with suppress(FileNotFoundError):  # deleted since it was listed
                archive.write(root / file, file.as_posix())


def _unpack(path: Path, workspace: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if not {SQLITE_FILE, SECRET_FILE} <= set(archive.namelist()):
                raise SerendipError(f"{path} is not a Serendip backup.")
            size = sum(member.file_size for member in archive.infolist())
            if size > shutil.disk_usage(workspace).free:
                raise SerendipError(
                    f"The backup unpacks to {size / 2**20:,.0f} MB, more than the disk has free."
                )
            archive.extractall(workspace)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise SerendipError(f"{path} is damaged or not a Serendip backup: {error}.") from error


def _require_unused(connection: Connection) -> None:
    for name in ("accounts", "datasets", "studies", "audit_log"):
        if connection.execute(select(1).select_from(all_tables().tables[name]).limit(1)).first():
            raise ConflictError(
                "This installation is in use, and a restore would replace its data. Point SERENDIP_DATA_DIR "
                "at a new folder and, for Postgres, SERENDIP_DATABASE_URL at an empty database."
            )


def _move_files(workspace: Path, site: Site) -> None:
    (workspace / SECRET_FILE).chmod(0o600)
    for file in _stored_files(workspace):
        with whole_file(site.settings.data_dir / file) as partial:
            (workspace / file).replace(partial)
