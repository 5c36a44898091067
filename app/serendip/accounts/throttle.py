"""Limits on guessing passwords. They count attempts alike whether or not the account exists."""

import math
from datetime import timedelta

from sqlalchemy import delete, update

from serendip.accounts.tables import sign_in_attempts
from serendip.errors import SerendipError
from serendip.infra.networks import network_of
from serendip.infra.schema import now
from serendip.infra.site import Site

WINDOW = timedelta(minutes=15)
# One guesser meets the first limit long before the last, so cannot lock the account's holder out.
PER_EMAIL_AND_ADDRESS = 5
PER_ADDRESS = 100
PER_EMAIL = 25


class ThrottledError(SerendipError):
    """Too many wrong passwords."""


def count_attempt(site: Site, email: str, address: str) -> None:
    """Counts before the password is checked, so that parallel guesses cannot slip past a limit."""
    moment, table = now(), sign_in_attempts
    with site.db.write() as connection:
        connection.execute(delete(table).where(table.c.expires_at <= moment))
    with site.db.write() as connection:
        for key, limit in _limits(site, email, address).items():
            attempts, expires_at = connection.execute(
                site.db.upsert(table)
                .values(key=key, attempts=1, expires_at=moment + WINDOW)
                .on_conflict_do_update(index_elements=["key"], set_={"attempts": table.c.attempts + 1})
                .returning(table.c.attempts, table.c.expires_at)
            ).one()
            if attempts > limit:  # raising rolls back, so a refused attempt counts against nothing
                minutes = math.ceil((expires_at - moment) / timedelta(minutes=1))
                raise ThrottledError(f"Too many wrong passwords. Try again in {minutes} min.")


def forgive_attempt(site: Site, email: str, address: str) -> None:
    """The password was right. Other people's failures still count."""
    table = sign_in_attempts
    own, *shared = _limits(site, email, address)
    with site.db.write() as connection:
        connection.execute(delete(table).where(table.c.key == own))
        for key in shared:
            connection.execute(update(table).where(table.c.key == key).values(attempts=table.c.attempts - 1))


def _limits(site: Site, email: str, address: str) -> dict[str, int]:
    network = network_of(address)
    return {
        site.signer.digest("attempts by both", f"{network} {email}"): PER_EMAIL_AND_ADDRESS,
        site.signer.digest("attempts by address", network): PER_ADDRESS,
        site.signer.digest("attempts by email", email): PER_EMAIL,
    }
