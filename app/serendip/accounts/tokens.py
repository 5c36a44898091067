"""API tokens. Only their hashes are stored, so each is shown once."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, insert, select, update

from serendip.accounts import audit
from serendip.accounts.actor import ALL_SCOPES, Actor, Scope
from serendip.accounts.bearer import hash_of, new_secret
from serendip.accounts.tables import accounts, tokens
from serendip.errors import NotFoundError, SerendipError
from serendip.infra.database import OUTAGES
from serendip.infra.schema import now
from serendip.infra.site import Site

MAX_NAME = 200
_NOTE_USE_EVERY = timedelta(minutes=10)

_BY_HASH = (
    select(tokens, accounts.c.email, accounts.c.is_admin)
    .outerjoin(accounts)
    .where(tokens.c.token_hash == bindparam("hash"), tokens.c.revoked_at.is_(None))
)


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    owner: str | None
    """The account that it acts as. A token from the command line has none, and acts as an administrator."""
    scopes: list[Scope]
    study_id: int | None
    created_at: datetime
    used_at: datetime | None
    revoked_at: datetime | None


def create_token(
    site: Site, actor: Actor, name: str, scopes: frozenset[Scope] = ALL_SCOPES, study_id: int | None = None
) -> str:
    return issue_token(site, actor, name, scopes, study_id)[1]


def issue_token(
    site: Site, actor: Actor, name: str, scopes: frozenset[Scope], study_id: int | None
) -> tuple[Token, str]:
    """The record and the secret. A token can never do more than whoever made it."""
    actor.require_beyond_study("accounts")
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise SerendipError(f"A token's name is one line of 1 to {MAX_NAME} characters.")
    if not scopes or not scopes <= ALL_SCOPES:
        raise SerendipError(f"A token needs one or more of the scopes {', '.join(sorted(ALL_SCOPES))}.")
    for scope in scopes:
        actor.require(scope)
    secret = "srd_" + new_secret()
    row = insert(tokens).values(
        account_id=actor.account_id,
        name=name,
        token_hash=hash_of(secret),
        scopes=sorted(scopes),
        study_id=study_id,
        created_at=now(),
    )
    with site.db.write() as connection:
        token_id = connection.execute(row.returning(tokens.c.id)).scalar_one()
        audit.record(connection, actor, "token.create", f"{name} ({', '.join(sorted(scopes))})", study_id)
        return Token(*connection.execute(_tokens_of(actor).where(tokens.c.id == token_id)).one()), secret


def list_tokens(site: Site, actor: Actor) -> list[Token]:
    """One's own, or for an administrator all. Newest first."""
    with site.db.read() as connection:
        return [Token(*row) for row in connection.execute(_tokens_of(actor).order_by(tokens.c.id.desc()))]


def revoke_token(site: Site, actor: Actor, token_id: int) -> None:
    query = _tokens_of(actor).where(tokens.c.id == token_id)
    with site.db.write() as connection:
        if connection.execute(query).first() is None:
            raise NotFoundError(f"There is no token {token_id}.")
        _revoke(connection, actor, tokens.c.id == token_id)


def revoke_all_tokens(connection: Connection, actor: Actor, account_id: int) -> None:
    _revoke(connection, actor, tokens.c.account_id == account_id)


def actor_for_token(site: Site, token: str) -> Actor | None:
    with site.db.read() as connection:
        row = connection.execute(_BY_HASH, {"hash": hash_of(token)}).first()
    if row is None:
        return None
    if row.used_at is None or now() - row.used_at > _NOTE_USE_EVERY:
        with suppress(*OUTAGES), site.db.write() as connection:  # a full disk must not stop reading
            connection.execute(update(tokens).where(tokens.c.id == row.id).values(used_at=now()))
    return Actor(
        name=f"{row.email or 'operator'} (token {row.name})",
        account_id=row.account_id,
        is_admin=row.account_id is None or row.is_admin,
        scopes=frozenset(row.scopes),
        only_study_id=row.study_id,
    )


def _revoke(connection: Connection, actor: Actor, which: ColumnElement[bool]) -> None:
    statement = update(tokens).where(which, tokens.c.revoked_at.is_(None)).values(revoked_at=now())
    for name, study_id in connection.execute(statement.returning(tokens.c.name, tokens.c.study_id)).all():
        audit.record(connection, actor, "token.revoke", name, study_id)


def _tokens_of(actor: Actor) -> Select[*tuple[Any, ...]]:
    actor.require_beyond_study("accounts")
    details = tokens.c["scopes", "study_id", "created_at", "used_at", "revoked_at"]
    query = select(tokens.c.id, tokens.c.name, accounts.c.email, *details).select_from(
        tokens.outerjoin(accounts)
    )
    return query if actor.is_admin else query.where(tokens.c.account_id == actor.account_id)
