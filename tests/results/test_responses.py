import pytest
from sqlalchemy import select

from serendip.accounts.actor import OPERATOR, Actor
from serendip.accounts.tables import audit_log
from serendip.design.columns import RECORD_COLUMNS
from serendip.errors import ForbiddenError, NotFoundError, SerendipError
from serendip.participation.invitations import Invitee, invite
from serendip.results.responses import (
    Selection,
    exclude_response,
    find_response,
    include_response,
    list_responses,
)
from serendip.results.summarising import refresh_summary
from serendip.results.table import response_table
from tests.support.participant import take_survey
from tests.support.responses import add_responses, answered_study, made_up, quick_design
from tests.support.shop import USERS
from tests.support.study import open_study

pytestmark = pytest.mark.both_databases


def found(site, study, *, limit=7, newest_first=False, look_at=None, actor=OPERATOR, **selection):
    codes, cursor = [], None
    while True:
        paging = {"limit": limit, "cursor": cursor, "newest_first": newest_first, "look_at": look_at}
        page = list_responses(site, actor, study, Selection(**selection), **paging)
        codes += [response.record["participant"] for response in page.responses]
        if (cursor := page.cursor) is None:
            return codes


def test_paging_finds_each_match_once_in_either_direction(site):
    study = answered_study(site, 42)
    answered_study(site, 3, slug="other")
    refresh_summary(site, study.id)
    table = response_table(site, study)
    cases = [
        ({}, table),
        ({"arm": "hot", "status": "finished"}, table.query("algorithm == 'hot' and finished == 1")),
        ({"status": "unfinished"}, table.iloc[[7, 27]]),
        ({"status": "flagged"}, table.iloc[[11, 31]]),
        ({"search": "ITEM i01"}, table[table["item_id"].str.startswith("i01")]),
    ]
    for selection, rows in cases:
        expected = rows["participant"].tolist()
        for look_at in (None, 1, 10):
            assert found(site, study, look_at=look_at, **selection) == expected
            assert found(site, study, look_at=look_at, newest_first=True, **selection) == expected[::-1]


def test_a_record_fills_every_column_that_is_stored(site):
    study = answered_study(site, 1)
    record = find_response(site, OPERATOR, study, found(site, study)[0], identify=True).record
    assert RECORD_COLUMNS.keys() - record.keys() == {"exclusion", "outlier"}


def test_search_takes_text_as_text(site):
    study = open_study(site, quick_design(), simulated=True)
    rows = made_up(study.design, 3)
    rows["item_name"] = ['12" record', "保温杯", "Kettle"]
    rows["comment"] = ["100% my_taste", "很惊喜", None]
    add_responses(site, study, rows)
    codes = response_table(site, study)["participant"].tolist()
    searches = {
        '12"': [0],
        "温杯": [1],
        "惊喜": [1],
        "%": [0],
        "_": [0],
        "MY_TASTE record": [0],
        "novelty": [],
    }
    searches |= {codes[2]: [2], codes[1][:8].upper(): [1], "' OR 1=1": [], '"': [0]}
    for search, expected in searches.items():
        assert found(site, study, search=search) == [codes[row] for row in expected], search
    with pytest.raises(SerendipError, match="printable"):
        found(site, study, search="a\0")


def test_shop_ids_are_shown_and_searched_only_with_permission(site, client):
    study = open_study(site)
    code = take_survey(client, invite(site, OPERATOR, study, [Invitee(USERS[17])])[0].path).code
    assert found(site, study, search=USERS[17]) == []
    assert "external_id" not in find_response(site, OPERATOR, study, code).record
    for search in (USERS[17], USERS[17][:3]):
        assert found(site, study, search=search, identify=True) == [code]

    reader = Actor("a token", is_admin=True, scopes=frozenset({"read"}))
    with pytest.raises(ForbiddenError):
        found(site, study, search=USERS[17], identify=True, actor=reader)
    with pytest.raises(ForbiddenError):
        find_response(site, reader, study, code, identify=True)


def test_an_exclusion_has_a_reason_and_can_be_taken_back(site):
    study, other = answered_study(site, 2), answered_study(site, 1, slug="other")
    code = found(site, study)[1]
    with pytest.raises(SerendipError, match="reason"):
        exclude_response(site, OPERATOR, study, code, "  ")
    with pytest.raises(NotFoundError):
        exclude_response(site, OPERATOR, other, code, "Staff")

    for _ in range(2):
        exclude_response(site, OPERATOR, study, code, " Our own\ttest ")
    assert find_response(site, OPERATOR, study, code).exclusion.reason == "Our own test"
    assert found(site, study, status="excluded") == found(site, study, search="own test") == [code]
    for _ in range(2):
        include_response(site, OPERATOR, study, code)
    assert found(site, study, status="excluded") == []
    with site.db.read() as connection:
        logged = (
            select(audit_log.c.action).where(audit_log.c.action.like("response.%")).order_by(audit_log.c.id)
        )
        assert connection.scalars(logged).all() == ["response.exclude", "response.include"]
