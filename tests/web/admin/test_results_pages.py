import pytest

from serendip.accounts.actor import OPERATOR
from serendip.participation.invitations import Invitee, invite
from serendip.results.reports import list_reports
from serendip.results.table import response_table
from serendip.studies.team import set_member
from serendip.worker.loop import run_pending
from tests.support.participant import take_survey
from tests.support.researcher import researcher, text_of
from tests.support.responses import answered_study, quick_design, stored_files
from tests.support.shop import USERS
from tests.support.study import draft_study, open_study

HOME = "/admin/studies/study"
HOSTILE = "<script>alert(1)</script> 惊喜"


@pytest.fixture
def me(site, app):
    return researcher(site, app)


def test_empty_pages_say_what_to_do_next(site, me):
    open_study(site)
    draft_study(site, slug="draft")
    for tab in ("", "/responses", "/reports"):
        assert "Recruit participants" in text_of(me.get(HOME + tab))
        assert "launch" in text_of(me.get("/admin/studies/draft" + tab), "//*[contains(@class, 'page')]")


@pytest.mark.both_databases
def test_the_overview_follows_a_participant(site, me, client):
    study = open_study(site, quick_design())
    take_survey(client, study.path, stop_at="picks")
    assert "The charts are being drawn" in text_of(me.get(HOME))
    run_pending(site)
    assert "Everything on this page is as of" in text_of(me.get(HOME))

    take_survey(client, study.path)
    stale = text_of(me.get(HOME))
    assert "Consented 2 0 declined, 0 withdrew Finished 1" in stale
    assert "UTC (1 response) and is being updated" in stale


def test_one_response_is_shown_as_text_excluded_and_erased(site, me, client, worker):
    study = open_study(site, quick_design())
    path = invite(site, OPERATOR, study, [Invitee(USERS[4])])[0].path
    code = take_survey(client, path, {"comment": HOSTILE, "novelty": 5, "gender": "other"}).code
    item = response_table(site, study)["item_name"][0]
    assert item in text_of(me.submit(f"{HOME}/responses", "Search", search="惊喜"), "//tbody")
    assert "No response matches" in text_of(me.submit(f"{HOME}/responses", "Search", search=USERS[4]))
    by_id = me.submit(f"{HOME}/responses", "Search", search=USERS[4], identities="true")
    assert USERS[4] in text_of(by_id, "//tbody")

    page = me.get(f"{HOME}/responses/{code}")
    for shown in (item, HOSTILE, "is novel. 5 Strongly agree", "Another gender", "Revisited Not known"):
        assert shown in text_of(page)
    assert USERS[4] not in page.text
    assert me.submit(page, "Exclude", reason=" ").status_code == 422
    page = me.submit(page, "Exclude", reason=HOSTILE)
    assert f"Excluded: {HOSTILE}" in text_of(page)
    page = me.submit(page, "Include it again")

    assert code in me.get(f"{HOME}/responses.csv").text
    assert me.get(f"{HOME}/report.json").json()["sample"]["received"] == 1
    assert "No responses yet" in text_of(me.submit(page, "Erase this response"))
    assert stored_files(site) == []
    assert "A participant has withdrawn" in text_of(
        me.get(f"{HOME}/reports/{list_reports(site, study)[0].id}")
    )


def test_the_settings_form_runs_the_plan_unless_it_is_changed(site, me):
    study = answered_study(site, 5)
    planned = me.submit(f"{HOME}/reports", "Run the report")
    assert "Waiting to start" in text_of(planned)
    assert me.submit(f"{HOME}/reports/new", "Run the report").url == planned.url

    wrong = me.submit(f"{HOME}/reports/new", "Run the report", model="satisfaction ~ luck", seed="7")
    assert "luck" in text_of(wrong, "//*[@id='field-model-notes']")
    changed = me.submit(wrong, "Run the report", model="satisfaction ~ novelty", straight_lines=None)
    run_pending(site)
    assert len(list_reports(site, study)[0].departures) == 3
    assert "The bootstrap seed changed from 1 to 7." in text_of(me.get(changed.url))
    assert "is deleted" in text_of(me.submit(str(changed.url), "Delete"))


def test_a_viewer_reads_and_downloads_but_changes_nothing(site, app, worker):
    study = answered_study(site, 3)
    viewer = researcher(site, app, "viewer@example.org", admin=False)
    set_member(site, OPERATOR, study, "viewer@example.org", "viewer")
    code = response_table(site, study)["participant"][0]
    assert "Simulated" in viewer.get(f"{HOME}/report.html").text
    assert "novelty" in viewer.get(f"{HOME}/codebook.csv").text
    report = f"/reports/{list_reports(site, study)[0].id}"
    for path in ("", "/responses", f"/responses/{code}", "/reports", report):
        page = viewer.get(HOME + path)
        assert "Simulated data." in text_of(page)
        assert text_of(page, "//main//form[@method='post']") == ""
    for path in ("/reports", f"{report}/delete", f"/responses/{code}/exclude", f"/responses/{code}/erase"):
        assert viewer.post(HOME + path).status_code == 403
    assert viewer.get(f"{HOME}/responses.csv?identities=true").status_code == 403


def test_a_report_is_reached_only_through_its_own_study(site, me):
    answered_study(site, 1)
    answered_study(site, 1, slug="other")
    theirs = me.submit("/admin/studies/other/reports", "Run the report").url.path
    assert me.get(theirs.replace("other", "study")).status_code == 404
