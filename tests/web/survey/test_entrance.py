from datetime import timedelta

import pytest
from starlette.testclient import TestClient

from serendip.accounts.actor import OPERATOR
from serendip.design.fieldwork import Schedule
from serendip.infra.schema import now
from serendip.participation import invitations
from serendip.participation.panels import panel_link, prolific
from serendip.studies.lifecycle import close, pause, resume, set_schedule
from tests.support.fieldwork import design_with, invitation, people, tally_of, whole_database
from tests.support.participant import go_on, open_screen, take_survey
from tests.support.study import draft_study, open_study

PROLIFIC = {"panel": prolific("DONE", "NOPE", "FULL").model_dump(), "open_link": False}


def test_looking_stores_nothing_and_declining_only_a_count(site, client):
    study = open_study(site)
    before = whole_database(site)
    link = invitation(site, study, "someone@shop")
    assert "someone" not in link
    assert [open_screen(client, path).step for path in (link, study.path)] == ["consent"] * 2
    assert client.head(link).status_code == 200
    assert whole_database(site) == before

    consent = open_screen(client, invitation(site, study, "someone@shop", [("secret-item", now())]))
    assert [consent.submit(_decline="1").step for _ in range(2)] == ["declined"] * 2
    assert tally_of(site, study).declined == 1
    assert "someone" not in whole_database(site)
    assert "secret-item" not in whole_database(site)
    assert consent.submit().step == "picks"  # they may change their mind
    assert consent.submit(_decline="1").step == "withdraw"


def test_every_invitation_of_a_user_leads_to_one_response(site, client):
    study = open_study(site)
    page = take_survey(client, invitation(site, study), stop_at="background")
    assert not client.cookies
    assert open_screen(client, invitation(site, study, " u001 ", days=3)).url == page.url
    go_on(page)
    assert open_screen(client, invitation(site, study)).step == "complete"
    assert len(people(site)) == 1


def test_clicks_sent_with_an_invitation_are_the_history_and_are_not_kept(site, client):
    study = open_study(site)
    clicks = [(item, now()) for item in ("i000", "i024", "not-in-the-catalogue")]
    assert open_screen(client, invitation(site, study, "newcomer", clicks)).submit().step == "perceptions"
    (person,) = people(site)
    assert (person.history_source, person.history_size) == ("invitation", 2)
    assert "not-in-the-catalogue" not in whole_database(site)


def test_a_changed_foreign_or_expired_invitation_says_so(site, client, monkeypatch):
    study, other = open_study(site), open_study(site, slug="other")
    link, started = invitation(site, study), invitation(site, study, "u002")
    changed = [link[:at] + ("B" if link[at] == "A" else "A") + link[at + 1 :] for at in range(11, len(link))]
    for path in (*changed, link[:-1], link + "A", link + "é", link.replace(study.path, other.path)):
        page = open_screen(client, path)
        assert (page.status, page.step) == (403, "forged")
    form = open_screen(client, link)
    take_survey(client, started, stop_at="background")

    monkeypatch.setattr(invitations, "now", lambda: now() + timedelta(days=31))
    assert (form.submit().status, open_screen(client, link).step) == (410, "expired")
    assert take_survey(client, started).step == "complete"
    assert len(people(site)) == 1


def test_an_unknown_address_or_a_tampered_form_gets_a_page(site, client):
    study, other = open_study(site), open_study(site, slug="other")
    own = take_survey(client, study.path, stop_at="picks").response.url.path
    client.cookies.clear()
    steps = {
        "/s/nothing": "not_found",
        "/s/%00": "not_found",
        "/s/study/a/b/c": "not_found",
        own[:-1]: "forged",
        own.replace(study.path, other.path): "forged",
        f"{own}?shelf=99999999999999999999&q=%ff&pick=%00&lang=xx": "picks",
    }
    assert {path: open_screen(client, path).step for path in steps} == steps
    assert open_screen(client, study.path).submit(_nonce="é.é").step == "forged"
    assert open_screen(client, study.path).submit(pick=["x"] * 600).status == 413
    assert client.post(study.path, content=b"\xff\xfe=%").status_code == 403
    assert len(people(site)) == 1


def test_the_cookie_resumes_unless_the_computer_is_shared(site, client):
    study = open_study(site)
    second_tab = open_screen(client, study.path)
    page = take_survey(client, study.path, stop_at="background")
    assert open_screen(client, study.path).url == second_tab.submit().url == page.url
    assert open_screen(client, f"{study.path}?shared=1").submit().step == "picks"
    assert open_screen(client, study.path).url == page.url
    assert len(people(site)) == 2


def test_those_who_started_finish_whatever_happens_to_the_study(site, client):
    study = open_study(site)
    started = [take_survey(client, invitation(site, study, f"u00{n}"), stop_at="cei") for n in range(5)]
    waiting, hour = open_screen(client, study.path), timedelta(hours=1)
    changes = [
        ("paused", lambda: pause(site, OPERATOR, study)),
        ("closed", lambda: close(site, OPERATOR, study)),
        (
            "full",
            lambda: set_schedule(
                site, OPERATOR, resume(site, OPERATOR, close(site, OPERATOR, study)), Schedule(target_size=2)
            ),
        ),
        ("not_yet", lambda: set_schedule(site, OPERATOR, study, Schedule(opens_at=now() + hour))),
        ("closed", lambda: set_schedule(site, OPERATOR, study, Schedule(closes_at=now() - hour))),
    ]
    for page, (reason, change) in zip(started, changes, strict=True):
        change()
        assert open_screen(client, study.path).step == waiting.submit().step == reason
        assert go_on(page).step == "complete"
    assert tally_of(site, study).started == 5


def test_drafts_and_simulated_studies_take_nobody(site, client):
    draft, simulated = draft_study(site), open_study(site, slug="made-up", simulated=True)
    assert open_screen(client, invitation(site, draft)).step == "not_yet"
    assert open_screen(client, simulated.path).step == "simulated"


def test_a_panel_id_alone_opens_nothing(site, client):
    study = open_study(site, design_with(recruiting=PROLIFIC))
    link = f"{study.path}?PROLIFIC_PID=p1&STUDY_ID=s1&SESSION_ID=visit1"
    page = take_survey(client, link, stop_at="background")
    assert open_screen(client, f"{study.path}?PROLIFIC_PID=p1").url == page.url  # by cookie

    stranger = TestClient(client.app)
    other_form = open_screen(stranger, f"{study.path}?PROLIFIC_PID=p2")
    for guess in ("PROLIFIC_PID=p1", "PROLIFIC_PID=p1&SESSION_ID=visit2", "PROLIFIC_PID=p1&SESSION_ID="):
        assert open_screen(stranger, f"{study.path}?{guess}").step == "taken"
        assert stranger.post(f"{study.path}?{guess}", data=other_form.forms[0].values).status_code == 409
    assert open_screen(stranger, link).url == page.url
    assert 'href="https://app.prolific.com/submissions/complete?cc=DONE"' in go_on(page).html
    (person,) = people(site)
    assert (person.entry, person.external_id, person.panel_study) == ("panel", "p1", "s1")
    assert "visit1" not in whole_database(site)


def test_a_panel_gets_its_codes_and_a_broken_link_is_named(site, client):
    study = open_study(site, design_with(recruiting=PROLIFIC))
    assert panel_link(study).startswith("/s/study?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}")
    assert open_screen(client, panel_link(study)).step == "no_panel_id"
    assert open_screen(client, study.path).step == "personal_link"
    consent = open_screen(client, f"{study.path}?PROLIFIC_PID=u001")
    assert "cc=NOPE" in consent.submit(_decline="1").html
    assert consent.submit().step == "picks"  # the panel's u001 is not the shop's
    client.cookies.clear()
    assert consent.submit().step == "picks"  # a double tap, with neither cookie nor submission id
    close(site, OPERATOR, study)
    assert "cc=FULL" in open_screen(client, f"{study.path}?PROLIFIC_PID=late").html


class TestFlood:
    @pytest.fixture
    def settings(self, settings):
        return settings.model_copy(update={"starts_per_minute": 3})

    def test_it_stops_one_sender_and_nobody_else(self, site, app):
        study = open_study(site)

        def start(address, path=study.path):
            return open_screen(TestClient(app, client=(address, 1)), path).submit()

        assert [start(f"2001:db8::{n}").status for n in range(1, 6)] == [200, 200, 200, 429, 429]
        assert start("2001:db8::9").forms[0].values.keys() == {"_nonce", "_lang"}  # it can be sent again
        assert start("192.0.2.7").step == "picks"
        assert start("2001:db8::1", invitation(site, study)).step == "perceptions"
        assert "192.0.2.7" not in whole_database(site)
