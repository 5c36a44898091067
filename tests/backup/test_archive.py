import sqlite3
import zipfile
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import select
from starlette.testclient import TestClient

from serendip.accounts.actor import OPERATOR
from serendip.backup.archive import create_backup, restore_backup
from serendip.errors import SerendipError
from serendip.infra.schema import all_tables
from serendip.infra.settings import Settings
from serendip.infra.site import SQLITE_FILE, open_site
from serendip.results.deletion import delete_study
from serendip.web.app import create_app
from tests.faults.fieldwork import crowd_at
from tests.support.outside import run_serendip
from tests.support.participant import go_on, open_screen, take_survey
from tests.support.postgres import new_database
from tests.support.researcher import account
from tests.support.server import environment_of, wait_until
from tests.support.shop import small_dataset
from tests.support.study import draft_study, open_study


@pytest.fixture(params=["sqlite", "postgres"])
def elsewhere(request, tmp_path):
    if request.param == "sqlite":
        yield Settings(data_dir=tmp_path / "restored")
    else:
        with new_database(request.getfixturevalue("postgres_server")) as url:
            yield Settings(data_dir=tmp_path / "restored", database_url=url)


@contextmanager
def opened(settings):
    site = open_site(settings)
    with closing(site.db):
        yield site


def contents(site):
    tables = [table for table in all_tables().sorted_tables if table.name != "audit_log"]
    with site.db.read() as connection:
        return {t.name: sorted(map(repr, connection.execute(select(t)))) for t in tables}


def files(site):
    root = site.settings.data_dir
    paths = [path for name in ("models", "pictures", "datasets") for path in (root / name).rglob("*")]
    return {path.relative_to(root): path.read_bytes() for path in paths if path.is_file()}


def report(site, path):
    run_serendip("report", "study", "--out", path, "--bootstrap", "50", env=environment_of(site.settings))
    return path.read_text()


@pytest.mark.both_databases
def test_a_round_trip_gives_the_same_rows_files_links_and_report(site, client, elsewhere, tmp_path):
    account(site)
    small_dataset(site, pictures=True)
    study = open_study(site)
    deleted = draft_study(site, slug="deleted")
    delete_study(site, OPERATOR, deleted)
    for seed in range(40):
        take_survey(client, study.path, seed=seed)
    unfinished = take_survey(client, study.path, stop_at="background")

    backup = tmp_path / "backup.zip"
    run_serendip("backup", backup, env=environment_of(site.settings))
    run_serendip("restore", backup, env=environment_of(elsewhere))
    assert backup.stat().st_mode & 0o077 == 0
    with opened(elsewhere) as restored:
        assert contents(restored) == contents(site)
        assert files(restored) == files(site)
        original = report(site, tmp_path / "original.json")
        assert '"path_model"' in original
        assert report(restored, tmp_path / "restored.json") == original

        client = TestClient(create_app(restored))
        assert go_on(open_screen(client, unfinished.url)).step == "complete"
        assert take_survey(client, study.path).step == "complete"
        assert draft_study(restored, slug="next").id > deleted.id


@pytest.mark.both_databases
def test_a_backup_taken_under_load_is_of_one_moment(site, live_url, tmp_path):
    study = open_study(site)
    with crowd_at(live_url + study.path) as crowd:
        wait_until(lambda: len(crowd.acknowledged) > 3)
        before = len(crowd.acknowledged)
        create_backup(site, tmp_path / "backup.zip")
    copy = zipfile.ZipFile(tmp_path / "backup.zip").extract(SQLITE_FILE, tmp_path / "copy")
    with closing(sqlite3.connect(copy)) as database:
        counted = database.execute("SELECT count(*), count(finished_at) FROM participants").fetchone()
        assert counted == database.execute("SELECT started, finished FROM tallies").fetchone()
    assert counted[1] >= before


def test_a_restore_never_replaces_data_and_a_damaged_backup_changes_nothing(site, tmp_path):
    draft_study(site)
    backup = tmp_path / "backup.zip"
    create_backup(site, backup)
    with pytest.raises(SerendipError, match="never overwrites"):
        create_backup(site, backup)
    with pytest.raises(SerendipError, match="in use"):
        restore_backup(site, backup)

    damaged = bytearray(backup.read_bytes())
    damaged[len(damaged) // 2 : len(damaged) // 2 + 400] = bytes(400)
    backup.write_bytes(damaged)
    with opened(Settings(data_dir=tmp_path / "new")) as new:
        empty = contents(new)
        with pytest.raises(SerendipError, match="damaged"):
            restore_backup(new, backup)
        assert (contents(new), files(new)) == (empty, {})


def test_a_backup_in_the_wrong_folder_fails(tmp_path):
    done = run_serendip("backup", "backup.zip", cwd=tmp_path, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "no installation" in done.stderr
