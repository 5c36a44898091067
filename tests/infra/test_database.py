from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import func, insert, select, update

from serendip.accounts.tables import audit_log

pytestmark = pytest.mark.both_databases
NOON = datetime(2026, 6, 1, 12, tzinfo=ZoneInfo("Asia/Shanghai"))
ENTRY = insert(audit_log).values(at=NOON, actor="test", action="test", detail="0")


def count(connection):
    return connection.scalar(select(func.count()).select_from(audit_log))


def test_a_failed_write_leaves_nothing(site):
    def fail():
        with site.db.write() as connection:
            connection.execute(ENTRY)
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    with site.db.read() as connection:
        assert count(connection) == 0


def test_a_write_is_seen_by_others_only_once_it_ends(site):
    with site.db.read() as other:
        with site.db.write() as connection:
            connection.execute(ENTRY)
            assert count(other) == 0
        assert count(other) == 1


def test_a_snapshot_stays_at_one_moment(site):
    with site.db.snapshot() as snapshot:
        assert count(snapshot) == 0
        with site.db.write() as connection:
            connection.execute(ENTRY)
        assert count(snapshot) == 0


def test_racing_writers_lose_no_update(site):
    def add_one(_):
        with site.db.write() as connection:
            value = int(connection.scalar(select(audit_log.c.detail).with_for_update()))
            connection.execute(update(audit_log).values(detail=str(value + 1)))

    with site.db.write() as connection:
        connection.execute(ENTRY)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(40)))
    with site.db.read() as connection:
        assert connection.scalar(select(audit_log.c.detail)) == "40"


def test_times_come_back_as_the_same_instant_in_utc(site):
    with site.db.write() as connection:
        connection.execute(ENTRY)
        stored = connection.scalar(select(audit_log.c.at))
    assert (stored, stored.tzinfo) == (NOON, UTC)


def test_commits_are_durable(site):
    with site.db.read() as connection:
        if site.db.is_sqlite:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
            assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
        else:
            assert connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "on"
