from datetime import timedelta

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.errors import SerendipError
from serendip.infra.schema import now
from serendip.participation import previews
from serendip.participation.previews import preview_path
from serendip.participation.survey import launched_survey
from serendip.studies.drafts import save_design
from tests.support.fieldwork import OWN_PAGE, design_with, whole_database
from tests.support.participant import go_on, open_screen, take_survey
from tests.support.study import draft_study, open_study


def test_a_preview_shows_what_that_user_would_get_in_that_arm(site, client):
    study = open_study(site)
    survey, before = launched_survey(site, study.id), whole_database(site)
    for arm in ("hot", "rel_cf", "nov_cf", "ser_cf"):
        page = take_survey(client, preview_path(site, study, arm=arm, user_id="u003"), stop_at="perceptions")
        (pick,) = survey.lineup.recommend(arm, survey.model.history("u003"))
        assert f"<h3>{survey.cards([pick.item_id])[0].name}</h3>" in page.html
        assert page.response.headers["content-security-policy"].endswith("frame-ancestors 'self'")
    assert "Please answer this question." in page.submit().html
    assert go_on(page).step == "complete"
    assert whole_database(site) == before


def test_a_draft_can_be_walked_or_skipped_through_until_it_changes(site, client, monkeypatch):
    study = draft_study(site, design_with(more_pages=[OWN_PAGE], ethics={"lottery": "A prize."}))
    path = preview_path(site, study, language="zh-Hans")
    assert "谢谢您" in take_survey(client, path).submit(contact="me@example.org").html
    page, steps = open_screen(client, path), []
    while page.step != "own":
        page = open_screen(client, f"{page.url}?skip=1")
        steps.append(page.step)
    assert steps == ["picks", "perceptions", "background", "cei", "own"]
    assert "me@example.org" not in whole_database(site)

    save_design(site, OPERATOR, study, design_with())
    assert open_screen(client, page.url).step == "stale_preview"
    assert open_screen(client, path[:-4]).step == "forged"
    monkeypatch.setattr(previews, "now", lambda: now() + timedelta(days=2))
    assert open_screen(client, path).step == "stale_preview"
    with pytest.raises(SerendipError, match="no user 'nobody'"):
        preview_path(site, study, user_id="nobody")
    with pytest.raises(SerendipError, match="no arm 'best'"):
        preview_path(site, study, arm="best")
