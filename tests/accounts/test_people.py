from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from serendip.accounts import people
from serendip.accounts.actor import OPERATOR
from serendip.errors import ConflictError, SerendipError
from tests.support.researcher import account


def test_the_first_account_administers_and_addresses_ignore_case(site):
    assert people.create_account(site, OPERATOR, " First@Example.org ").is_admin
    assert not people.create_account(site, OPERATOR, "second@example.org").is_admin
    with pytest.raises(ConflictError, match="already an account"):
        people.create_account(site, OPERATOR, "FIRST@example.org")


@pytest.mark.parametrize("email", ["", "name", "a b@example.org", "a\0@example.org", "a@" + "x" * 300])
def test_what_is_no_address_is_refused(site, email):
    with pytest.raises(SerendipError, match="email address"):
        people.create_account(site, OPERATOR, email)


def test_the_last_administrator_who_can_sign_in_stays(site):
    last = account(site)
    people.create_account(site, OPERATOR, "no-password@example.org", is_admin=True)
    with pytest.raises(ConflictError, match="last administrator"):
        people.remove_account(site, OPERATOR, last.id)
    with pytest.raises(ConflictError, match="last administrator"):
        people.set_admin(site, OPERATOR, last.id, False)


@pytest.mark.both_databases
def test_administrators_who_dismiss_each_other_at_once_leave_one(site):
    admins = [account(site, f"p{number}@example.org") for number in range(6)]

    def dismiss(admin):
        with suppress(ConflictError):
            people.set_admin(site, OPERATOR, admin.id, False)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(dismiss, admins))
    assert sum(each.is_admin for each in people.list_accounts(site, OPERATOR)) == 1
