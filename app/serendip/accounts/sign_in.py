"""Proving who one is: by password, or by a one-time link that sets it."""

from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.accounts.bearer import hash_of, new_secret
from serendip.accounts.passwords import hash_password, matches
from serendip.accounts.people import Account, account_by_id, normal_email
from serendip.accounts.sessions import end_all_sessions, start_session
from serendip.accounts.tables import accounts, password_links
from serendip.accounts.throttle import count_attempt, forgive_attempt
from serendip.accounts.tokens import revoke_all_tokens
from serendip.errors import NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site

LINK_LIFETIME = timedelta(days=3)


class WrongPasswordError(SerendipError):
    def __init__(self) -> None:
        super().__init__("The email address or the password is wrong.")


def sign_in(site: Site, email: str, password: str, address: str) -> str:
    """The secret of a new session."""
    checked_hash = _check_password(site, email, password, address)
    with site.db.write() as connection:
        account = _still_holding(connection, email, checked_hash)
        audit.record(connection, account.actor, "account.sign_in")
        return start_session(connection, account.id)


def change_password(
    site: Site, email: str, current: str, new: str, address: str, keep_tokens: bool = False
) -> str:
    """Ends every session of the account, and returns the secret of a new one."""
    checked_hash = _check_password(site, email, current, address)
    new_hash = hash_password(new, email)
    with site.db.write() as connection:
        account = _still_holding(connection, email, checked_hash)
        _store_password(connection, account.actor, account, new_hash, keep_tokens)
        return start_session(connection, account.id)


def set_password(
    site: Site, actor: Actor, account: Account, password: str, keep_tokens: bool = False
) -> None:
    actor.require_admin()
    new_hash = hash_password(password, account.email)
    with site.db.write() as connection:
        _store_password(connection, actor, account, new_hash, keep_tokens)


def issue_password_link(site: Site, actor: Actor, account_id: int, keep_tokens: bool = False) -> str:
    """The path at which to choose a password. The old password, sessions, links and tokens stop working."""
    actor.require_admin()
    secret = new_secret()
    with site.db.write() as connection:
        _store_password(connection, actor, account_by_id(connection, account_id), None, keep_tokens)
        connection.execute(
            insert(password_links).values(
                account_id=account_id, secret_hash=hash_of(secret), expires_at=now() + LINK_LIFETIME
            )
        )
    return f"/admin/welcome/{secret}"


def account_for_link(site: Site, secret: str) -> Account:
    with site.db.read() as connection:
        return _linked_account(connection, secret)


def use_password_link(site: Site, secret: str, password: str) -> str:
    """Sets the password, spends the link, and returns the secret of a new session."""
    account = account_for_link(site, secret)
    new_hash = hash_password(password, account.email)
    with site.db.write() as connection:
        connection.execute(select(accounts.c.id).where(accounts.c.id == account.id).with_for_update())
        # What happens to the tokens was decided when the link was made.
        _store_password(
            connection, account.actor, _linked_account(connection, secret), new_hash, keep_tokens=True
        )
        return start_session(connection, account.id)


def _check_password(site: Site, email: str, password: str, address: str) -> str:
    email = normal_email(email)
    count_attempt(site, email, address)
    with site.db.read() as connection:
        stored: str | None = connection.scalar(
            select(accounts.c.password_hash).where(accounts.c.email == email)
        )
    if not matches(password, stored) or stored is None:
        raise WrongPasswordError
    forgive_attempt(site, email, address)
    return stored


def _still_holding(connection: Connection, email: str, password_hash: str) -> Account:
    """The password may have been reset while it was being checked."""
    account_id = connection.scalar(
        select(accounts.c.id)
        .where(accounts.c.email == normal_email(email), accounts.c.password_hash == password_hash)
        .with_for_update()
    )
    if account_id is None:
        raise WrongPasswordError
    return account_by_id(connection, account_id)


def _linked_account(connection: Connection, secret: str) -> Account:
    account_id = connection.scalar(
        select(password_links.c.account_id).where(
            password_links.c.secret_hash == hash_of(secret), password_links.c.expires_at > now()
        )
    )
    if account_id is None:
        raise NotFoundError("This link has been used or has expired. Ask an administrator for a new one.")
    return account_by_id(connection, account_id)


def _store_password(
    connection: Connection, actor: Actor, account: Account, new_hash: str | None, keep_tokens: bool
) -> None:
    connection.execute(update(accounts).where(accounts.c.id == account.id).values(password_hash=new_hash))
    connection.execute(delete(password_links).where(password_links.c.account_id == account.id))
    end_all_sessions(connection, account.id)
    if not keep_tokens:  # whoever knew the old password could have made one
        revoke_all_tokens(connection, actor, account.id)
    audit.record(
        connection, actor, "account.set_password" if new_hash else "account.issue_link", account.email
    )
