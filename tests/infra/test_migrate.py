import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect

from serendip.errors import SerendipError
from serendip.infra.migrate import upgrade
from serendip.infra.schema import all_tables
from serendip.infra.site import SECRET_FILE, open_database, open_site
from tests.support.server import environment_of

pytestmark = pytest.mark.both_databases


def test_the_migrations_make_the_tables_that_the_code_declares(site):
    with site.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_a_newer_schema_is_refused(site):
    with site.db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SerendipError, match=r"newer Serendip \(schema 9999\)"):
        open_site(site.settings)


def test_a_migration_that_fails_leaves_no_table_behind(settings):
    def fail_at_the_end(database):
        with database.write() as connection:
            upgrade(connection)
            raise KeyError

    with closing(open_database(settings)) as database:
        with pytest.raises(KeyError):
            fail_at_the_end(database)
        assert inspect(database.engine).get_table_names() == []


def test_processes_that_migrate_at_once_all_succeed_and_share_one_secret(settings):
    # Each waits, with its imports done, until all can start together.
    script = (
        "import serendip.infra.migrate; from serendip.infra.site import open_site;"
        "print(flush=True); input(); print(open_site().signer.digest('test', ''))"
    )
    options = {
        "env": environment_of(settings),
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
    }
    processes = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    digests = {process.communicate()[0] for process in processes}
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert len(digests) == 1


def test_a_database_without_its_secret_is_refused_and_gets_no_new_one(site):
    secret = site.settings.data_dir / SECRET_FILE
    assert secret.stat().st_mode & 0o077 == 0
    secret.unlink()
    with pytest.raises(SerendipError, match="belongs to another data folder"):
        open_site(site.settings)
    assert not secret.exists()
    secret.write_text("f" * 64)
    with pytest.raises(SerendipError, match="belongs to another data folder"):
        open_site(site.settings)
