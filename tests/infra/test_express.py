from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Integer,
    MetaData,
    Table,
    bindparam,
    insert,
    select,
    text,
    update,
)
from sqlalchemy.exc import IntegrityError

from serendip.infra.database import OUTAGES, Database, database_url
from serendip.infra.express import express_read, express_write
from serendip.infra.schema import UtcTime

things = Table(
    "things",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("at", UtcTime),
    Column("data", JSON(none_as_null=True)),
    Column("flag", Boolean),
)
BY_ID = select(things).where(things.c.id == bindparam("key"))


@pytest.mark.both_databases
def test_it_stores_and_reads_what_sqlalchemy_does_and_rolls_back(site):
    things.create(site.db.engine)
    at = datetime(2026, 3, 1, 7, 0, 0, 5, ZoneInfo("Asia/Shanghai"))
    rows = [[1, at, {"茶": [1.5, "%s :x"]}, False], [2, None, None, None]]
    with express_write(site.db) as connection:
        for row in rows:
            connection.execute(insert(things), dict(zip(things.c.keys(), row, strict=True)))

    def change_and_fail():
        with express_write(site.db) as connection:
            assert connection.execute(update(things), {"flag": True}).rowcount == 2
            connection.execute(insert(things), {"id": 1})

    with pytest.raises(IntegrityError):
        change_and_fail()
    with express_read(site.db) as express, site.db.read() as ordinary:
        for connection in (express, ordinary):
            assert [list(connection.execute(BY_ID, {"key": key}).first()) for key in (1, 2)] == rows
            assert connection.execute(BY_ID, {"key": 3}).first() is None


def test_a_lost_connection_is_an_outage_that_passes(postgres_url):
    db, one = Database(database_url(postgres_url)), select(bindparam("n", type_=Integer))
    with db.read() as first, db.read() as second:
        backends = [connection.scalar(text("SELECT pg_backend_pid()")) for connection in (first, second)]
    other = Database(database_url(postgres_url))
    with other.read() as connection:
        for backend in backends:
            connection.execute(text("SELECT pg_terminate_backend(:pid, 5000)"), {"pid": backend})

    with pytest.raises(OUTAGES), express_read(db) as connection:
        connection.execute(one, {"n": 1})
    with express_read(db) as connection:
        assert connection.execute(one, {"n": 1}).first() == [1]
    db.close()
    other.close()
