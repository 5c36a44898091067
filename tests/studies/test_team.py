import pytest

from serendip.accounts.actor import OPERATOR
from serendip.accounts.people import create_account
from serendip.errors import ConflictError, ForbiddenError, NotFoundError
from serendip.studies.access import find_study, list_studies, permissions
from serendip.studies.team import list_members, remove_member, set_member
from tests.support.study import draft_study

pytestmark = pytest.mark.both_databases


@pytest.fixture
def people(site):
    emails = ("admin@example.org", "owner@example.org", "other@example.org")
    return [create_account(site, OPERATOR, email).actor for email in emails][1:]


def test_a_role_gives_its_permissions_and_no_more(site, people):
    owner, other = people
    study = draft_study(site, actor=owner)
    with pytest.raises(NotFoundError):
        find_study(site, other, study.slug, "view")
    assert list_studies(site, other) == []

    set_member(site, owner, study, " Other@Example.org", "viewer")
    assert list_studies(site, other) == [study]
    with pytest.raises(ForbiddenError):
        find_study(site, other, study.slug, "edit")

    set_member(site, owner, study, "other@example.org", "editor")
    assert permissions(site, other, study) == {"view", "edit", "fieldwork"}


def test_the_last_owner_stays(site, people):
    owner, other = people
    study = draft_study(site, actor=owner)
    with pytest.raises(ConflictError, match="needs an owner"):
        remove_member(site, owner, study, owner.account_id)
    with pytest.raises(ConflictError, match="needs an owner"):
        set_member(site, owner, study, owner.name, "editor")
    set_member(site, owner, study, other.name, "owner")
    remove_member(site, owner, study, owner.account_id)
    assert [member.email for member in list_members(site, study)] == [other.name]
