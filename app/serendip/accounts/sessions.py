"""Dashboard sessions. They live in the database, so any server can check or end one."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from serendip.accounts.actor import Actor
from serendip.accounts.bearer import hash_of, new_secret
from serendip.accounts.tables import accounts, sessions
from serendip.infra.database import OUTAGES
from serendip.infra.schema import now
from serendip.infra.site import Site

IDLE_LIMIT = timedelta(hours=1)
LIFETIME = timedelta(hours=12)
_NOTE_ACTIVITY_EVERY = timedelta(minutes=1)

_BY_HASH = (
    select(sessions, accounts.c.email, accounts.c.is_admin)
    .join(accounts)
    .where(sessions.c.secret_hash == bindparam("hash"))
)


def start_session(connection: Connection, account_id: int) -> str:
    secret, moment = new_secret(), now()
    connection.execute(delete(sessions).where(sessions.c.created_at < moment - LIFETIME))
    connection.execute(
        insert(sessions).values(
            secret_hash=hash_of(secret), account_id=account_id, created_at=moment, seen_at=moment
        )
    )
    return secret


def actor_for_session(site: Site, secret: str, active: bool = True) -> Actor | None:
    """A page that refreshes itself is not `active`, so it cannot keep an unattended session alive."""
    with site.db.read() as connection:
        row = connection.execute(_BY_HASH, {"hash": hash_of(secret)}).first()
    moment = now()
    if row is None or moment - row.seen_at > IDLE_LIMIT or moment - row.created_at > LIFETIME:
        return None
    if active and moment - row.seen_at > _NOTE_ACTIVITY_EVERY:
        with suppress(*OUTAGES), site.db.write() as connection:  # a full disk must not stop reading
            connection.execute(
                update(sessions).where(sessions.c.secret_hash == row.secret_hash).values(seen_at=moment)
            )
    return Actor(row.email, row.account_id, row.is_admin)


def end_session(site: Site, secret: str) -> None:
    with site.db.write() as connection:
        connection.execute(delete(sessions).where(sessions.c.secret_hash == hash_of(secret)))


def end_all_sessions(connection: Connection, account_id: int) -> None:
    connection.execute(delete(sessions).where(sessions.c.account_id == account_id))
