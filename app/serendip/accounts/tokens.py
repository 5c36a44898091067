"""API tokens. Only their hashes are stored, so each is shown once."""

import hashlib
import secrets

from sqlalchemy import bindparam, insert, select

from serendip.accounts import audit
from serendip.accounts.actor import ALL_SCOPES, Actor, Scope
from serendip.accounts.tables import accounts, tokens
from serendip.infra.schema import now
from serendip.infra.site import Site

_BY_HASH = (
    select(tokens, accounts.c.email, accounts.c.is_admin)
    .outerjoin(accounts)
    .where(tokens.c.token_hash == bindparam("hash"), tokens.c.revoked_at.is_(None))
)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def create_token(
    site: Site, actor: Actor, name: str, scopes: frozenset[Scope] = ALL_SCOPES, study_id: int | None = None
) -> str:
    actor.require_beyond_study("accounts")
    for scope in scopes:
        actor.require(scope)
    token = "srd_" + secrets.token_urlsafe(32)
    with site.db.write() as connection:
        connection.execute(
            insert(tokens).values(
                account_id=actor.account_id,
                name=name,
                token_hash=_hash(token),
                scopes=sorted(scopes),
                study_id=study_id,
                created_at=now(),
            )
        )
        audit.record(connection, actor, "token.create", name)
    return token


def actor_for_token(site: Site, token: str) -> Actor | None:
    with site.db.read() as connection:
        row = connection.execute(_BY_HASH, {"hash": _hash(token)}).first()
    if row is None:
        return None
    return Actor(
        name=f"{row.email or 'operator'} (token {row.name})",
        account_id=row.account_id,
        is_admin=row.account_id is None or row.is_admin,
        scopes=frozenset(row.scopes),
        only_study_id=row.study_id,
    )
