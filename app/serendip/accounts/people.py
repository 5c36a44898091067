"""Accounts: adding and removing people, and who administers the installation."""

import re
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.accounts.tables import accounts
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site

EMAIL_PATTERN = r"^[^@\s]{1,64}@[^@\s]{1,189}$"

_ACCOUNTS = select(
    accounts.c.id,
    accounts.c.email,
    accounts.c.is_admin,
    accounts.c.password_hash.is_not(None).label("has_password"),
    accounts.c.created_at,
)


@dataclass(frozen=True)
class Account:
    id: int
    email: str
    is_admin: bool
    has_password: bool
    """False until its holder has used their one-time link."""
    created_at: datetime

    @property
    def actor(self) -> Actor:
        return Actor(self.email, self.id, self.is_admin)


def normal_email(text: str) -> str:
    email = text.strip().lower()
    if not (re.fullmatch(EMAIL_PATTERN, email) and email.isprintable()):
        raise SerendipError("Enter an email address such as name@example.org.")
    return email


def find_account(site: Site, email: str) -> Account:
    email = normal_email(email)
    with site.db.read() as connection:
        return _one(connection, accounts.c.email == email, f"There is no account for {email}.")


def account_by_id(connection: Connection, account_id: int) -> Account:
    return _one(connection, accounts.c.id == account_id, f"There is no account {account_id}.")


def list_accounts(site: Site, actor: Actor) -> list[Account]:
    actor.require_admin()
    with site.db.read() as connection:
        return [Account(*row) for row in connection.execute(_ACCOUNTS.order_by(accounts.c.email))]


def any_account(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().select_from(accounts))))


def create_account(
    site: Site, actor: Actor, email: str, *, is_admin: bool = False, password_hash: str | None = None
) -> Account:
    """The first account is always an administrator's."""
    actor.require_admin()
    with site.db.write() as connection:
        lock_accounts(site, connection)
        return insert_account(
            connection, actor, email, is_admin or not any_account(connection), password_hash
        )


def insert_account(
    connection: Connection, actor: Actor, email: str, is_admin: bool, password_hash: str | None
) -> Account:
    email = normal_email(email)
    if connection.scalar(select(accounts.c.id).where(accounts.c.email == email)):
        raise ConflictError(f"There is already an account for {email}.")
    row = insert(accounts).values(
        email=email, is_admin=is_admin, password_hash=password_hash, created_at=now()
    )
    account_id = connection.execute(row.returning(accounts.c.id)).scalar_one()
    audit.record(connection, actor, "account.create", email + (" as administrator" if is_admin else ""))
    return account_by_id(connection, account_id)


def set_admin(site: Site, actor: Actor, account_id: int, is_admin: bool) -> Account:
    actor.require_admin()
    with site.db.write() as connection:
        lock_accounts(site, connection)
        account = account_by_id(connection, account_id)
        if account.is_admin != is_admin:
            _require_another_admin(connection, account)
            connection.execute(update(accounts).where(accounts.c.id == account_id).values(is_admin=is_admin))
            audit.record(connection, actor, f"account.{'promote' if is_admin else 'demote'}", account.email)
        return account_by_id(connection, account_id)


def remove_account(site: Site, actor: Actor, account_id: int) -> Account:
    """Its sessions, tokens and places on teams go with it. Its studies stay."""
    actor.require_admin()
    with site.db.write() as connection:
        lock_accounts(site, connection)
        account = account_by_id(connection, account_id)
        _require_another_admin(connection, account)
        connection.execute(delete(accounts).where(accounts.c.id == account_id))
        audit.record(connection, actor, "account.delete", account.email)
    return account


def lock_accounts(site: Site, connection: Connection) -> None:
    """For rules about the whole table, which no row lock can keep. SQLite has one writer anyway."""
    if not site.db.is_sqlite:
        connection.exec_driver_sql("LOCK TABLE accounts IN SHARE ROW EXCLUSIVE MODE")


def _require_another_admin(connection: Connection, leaving: Account) -> None:
    others = _ACCOUNTS.where(
        accounts.c.is_admin, accounts.c.password_hash.is_not(None), accounts.c.id != leaving.id
    )
    if leaving.is_admin and connection.execute(others).first() is None:
        raise ConflictError(
            f"{leaving.email} is the last administrator who can sign in. Appoint another one first."
        )


def _one(connection: Connection, condition: ColumnElement[bool], missing: str) -> Account:
    row = connection.execute(_ACCOUNTS.where(condition)).first()
    if row is None:
        raise NotFoundError(missing)
    return Account(*row)
