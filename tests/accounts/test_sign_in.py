from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from serendip.accounts import sessions, tables
from serendip.accounts.actor import OPERATOR
from serendip.accounts.passwords import WeakPasswordError, hash_password, matches
from serendip.accounts.people import list_accounts, remove_account
from serendip.accounts.setup import create_first_account, setup_path
from serendip.accounts.sign_in import (
    WrongPasswordError,
    change_password,
    issue_password_link,
    set_password,
    sign_in,
    use_password_link,
)
from serendip.accounts.tokens import actor_for_token, create_token
from serendip.errors import NotFoundError
from serendip.infra.schema import now
from serendip.infra.site import open_site
from tests.support.researcher import EMAIL, PASSWORD, account

ADDRESS = "192.0.2.7"
NEW_PASSWORD = "河边的 lantern quilt 47"


def session_of(site, holder):
    with site.db.write() as connection:
        return sessions.start_session(connection, holder.id)


def set_back(site, table, **ages):
    with site.db.write() as connection:
        connection.execute(update(table).values({column: now() - age for column, age in ages.items()}))


@pytest.mark.parametrize(
    "weak", ["tr0ub4dor&3", "password1234", "qwertyuiop123", "a" * 40, "serendip2027", EMAIL, "x7!" * 100]
)
def test_short_common_and_personal_passwords_are_refused(weak):
    with pytest.raises(WeakPasswordError):
        hash_password(weak, EMAIL)


def test_a_long_password_is_stored_with_argon2_and_counts_to_its_last_character():
    password = (NEW_PASSWORD + " ") * 9
    stored = hash_password(password, EMAIL)
    assert stored.startswith("$argon2id$")
    assert matches(password, stored)
    assert not matches(password.strip(), stored)


@pytest.mark.both_databases
def test_the_setup_link_is_the_same_on_every_server_and_makes_one_account(site, settings):
    path, other_server = setup_path(site), open_site(settings)
    assert setup_path(other_server) == path
    other_server.db.close()

    def set_up(number):
        try:
            return create_first_account(site, path.rpartition("/")[2], f"p{number}@example.org", PASSWORD)
        except NotFoundError:
            return None

    with ThreadPoolExecutor(3) as pool:
        made = [each for each in pool.map(set_up, range(3)) if each]
    assert list_accounts(site, OPERATOR) == made
    assert [each.is_admin for each in made] == [True]
    assert setup_path(site) is None


def test_a_guessed_setup_link_makes_nothing(site):
    with pytest.raises(NotFoundError):
        create_first_account(site, "é" * 32, EMAIL, PASSWORD)
    assert setup_path(site)


@pytest.mark.both_databases
def test_a_session_is_stored_only_as_a_hash(site):
    account(site)
    secret = sign_in(site, f" {EMAIL.upper()} ", PASSWORD, ADDRESS)
    assert sessions.actor_for_session(site, secret).name == EMAIL
    with site.db.read() as connection:
        row = connection.execute(select(tables.sessions)).one()
    assert secret not in repr(row)
    assert sessions.actor_for_session(site, row.secret_hash) is None


@pytest.mark.parametrize(
    ("column", "limit"), [("seen_at", sessions.IDLE_LIMIT), ("created_at", sessions.LIFETIME)]
)
def test_a_session_ends_when_idle_and_when_old(site, column, limit):
    secret = session_of(site, account(site))
    set_back(site, tables.sessions, **{column: limit - timedelta(minutes=1)})
    assert sessions.actor_for_session(site, secret)
    set_back(site, tables.sessions, **{column: limit + timedelta(seconds=1)})
    assert sessions.actor_for_session(site, secret) is None


@pytest.mark.parametrize("active", [True, False])
def test_only_the_user_s_own_activity_extends_a_session(site, active):
    secret = session_of(site, account(site))
    set_back(site, tables.sessions, seen_at=timedelta(minutes=30))
    sessions.actor_for_session(site, secret, active)
    with site.db.read() as connection:
        idle = now() - connection.scalar(select(tables.sessions.c.seen_at))
    assert (idle < timedelta(minutes=29)) == active


def test_a_new_password_ends_every_other_session(site):
    elsewhere = session_of(site, account(site))
    here = change_password(site, EMAIL, PASSWORD, NEW_PASSWORD, ADDRESS)
    assert sessions.actor_for_session(site, elsewhere) is None
    assert sessions.actor_for_session(site, here)
    with pytest.raises(WrongPasswordError):
        sign_in(site, EMAIL, PASSWORD, ADDRESS)


@pytest.mark.both_databases
def test_removing_an_account_ends_its_sessions(site):
    colleague = account(site, "colleague@example.org", admin=False)
    secret = session_of(site, colleague)
    remove_account(site, OPERATOR, colleague.id)
    assert sessions.actor_for_session(site, secret) is None


@pytest.mark.both_databases
def test_a_password_link_replaces_all_earlier_ways_in_and_works_once(site):
    holder = account(site)
    session = session_of(site, holder)
    first, second = (issue_password_link(site, OPERATOR, holder.id).rpartition("/")[2] for _ in range(2))
    assert sessions.actor_for_session(site, session) is None
    with pytest.raises(WrongPasswordError):
        sign_in(site, EMAIL, PASSWORD, ADDRESS)
    assert sessions.actor_for_session(site, use_password_link(site, second, NEW_PASSWORD)).name == EMAIL
    for spent in (first, second):
        with pytest.raises(NotFoundError):
            use_password_link(site, spent, NEW_PASSWORD)


def test_a_password_link_expires(site):
    link = issue_password_link(site, OPERATOR, account(site).id)
    set_back(site, tables.password_links, expires_at=timedelta(seconds=1))
    with pytest.raises(NotFoundError, match="expired"):
        use_password_link(site, link.rpartition("/")[2], NEW_PASSWORD)


def reset_by_link(site, holder, **options):
    link = issue_password_link(site, OPERATOR, holder.id, **options)
    use_password_link(site, link.rpartition("/")[2], NEW_PASSWORD)


def reset_directly(site, holder, **options):
    set_password(site, OPERATOR, holder, NEW_PASSWORD, **options)


def change_own(site, holder, **options):
    change_password(site, holder.email, PASSWORD, NEW_PASSWORD, ADDRESS, **options)


@pytest.mark.both_databases
@pytest.mark.parametrize("renew", [reset_by_link, reset_directly, change_own])
def test_a_new_password_revokes_that_account_s_tokens_unless_they_are_kept(site, renew):
    exposed, forgetful = account(site), account(site, "colleague@example.org")
    tokens = [create_token(site, actor, "shop") for actor in (exposed.actor, forgetful.actor, OPERATOR)]
    renew(site, exposed)
    renew(site, forgetful, keep_tokens=True)
    assert [bool(actor_for_token(site, token)) for token in tokens] == [False, True, True]
    with site.db.read() as connection:
        assert connection.scalars(select(tables.audit_log.c.action)).all().count("token.revoke") == 1
