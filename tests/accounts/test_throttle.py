from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from serendip.accounts import throttle
from serendip.accounts.tables import sign_in_attempts
from serendip.infra.schema import now

EMAIL, ADDRESS = "someone@example.org", "192.0.2.7"


def allowed(site, email=EMAIL, address=ADDRESS):
    try:
        throttle.count_attempt(site, email, address)
    except throttle.ThrottledError:
        return False
    return True


@pytest.mark.both_databases
def test_parallel_guesses_stop_at_the_limit_and_do_not_lock_the_holder_out(site):
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(lambda _: allowed(site), range(40))) == throttle.PER_EMAIL_AND_ADDRESS
    assert allowed(site, address="192.0.2.8")


def test_many_addresses_share_a_limit_on_one_account(site):
    assert sum(allowed(site, address=f"192.0.2.{n}") for n in range(30)) == throttle.PER_EMAIL


def test_one_address_has_a_limit_over_all_accounts(site):
    assert sum(allowed(site, f"p{n}@example.org") for n in range(105)) == throttle.PER_ADDRESS


def test_an_ipv6_network_counts_as_one_address(site):
    assert sum(allowed(site, address=f"2001:db8::{n}") for n in range(8)) == throttle.PER_EMAIL_AND_ADDRESS
    assert all(allowed(site, address=f"::ffff:192.0.2.{n}") for n in range(8))


def test_right_passwords_never_add_up_to_a_limit(site):
    for _ in range(throttle.PER_EMAIL + 1):
        assert allowed(site)
        throttle.forgive_attempt(site, EMAIL, ADDRESS)


def test_the_limit_lifts_and_nothing_readable_is_stored(site):
    while allowed(site):
        pass
    with site.db.write() as connection:
        stored = repr(connection.execute(select(sign_in_attempts)).all())
        connection.execute(update(sign_in_attempts).values(expires_at=now()))
    assert ADDRESS not in stored
    assert "someone" not in stored
    assert allowed(site)
