"""The first account. Whoever can read the server's output may create it, once."""

import hmac

from serendip.accounts.actor import Actor
from serendip.accounts.passwords import hash_password
from serendip.accounts.people import Account, any_account, insert_account, lock_accounts, normal_email
from serendip.errors import NotFoundError
from serendip.infra.site import Site

_SPENT = "This set-up link is not valid, or has been used. Sign in instead."


def setup_path(site: Site) -> str | None:
    """It follows from the installation's secret, so every server and every restart gives the same one."""
    with site.db.read() as connection:
        return None if any_account(connection) else f"/admin/setup/{_secret(site)}"


def require_setup_link(site: Site, secret: str) -> None:
    if not hmac.compare_digest(secret.encode(), _secret(site).encode()) or setup_path(site) is None:
        raise NotFoundError(_SPENT)


def create_first_account(site: Site, secret: str, email: str, password: str) -> Account:
    require_setup_link(site, secret)
    email = normal_email(email)
    password_hash = hash_password(password, email)
    with site.db.write() as connection:
        lock_accounts(site, connection)
        if any_account(connection):
            raise NotFoundError(_SPENT)
        return insert_account(connection, Actor(email), email, True, password_hash)


def _secret(site: Site) -> str:
    return site.signer.digest("setup", "")[:32]
