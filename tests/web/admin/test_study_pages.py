import csv
import hashlib
from datetime import UTC, datetime

import pytest
from lxml import html

from serendip.design.document import design_to_toml, revise
from serendip.design.paper import paper_design
from serendip.design.starters import STARTERS
from serendip.studies.study import load_study
from serendip.studies.team import set_member
from tests.support.participant import open_screen, take_survey
from tests.support.researcher import researcher, text_of
from tests.support.server import wait_until
from tests.support.shop import USERS, small_dataset
from tests.support.study import draft_study, open_study

HOME = "/admin/studies/study"


@pytest.fixture
def me(site, app):
    return researcher(site, app)


def test_a_study_starts_from_each_template_or_from_a_file(site, me):
    assert "First bring your data" in text_of(me.get("/admin/new-study"))
    small_dataset(site, actor=me.actor, build=False)
    for key, starter in STARTERS.items():
        me.submit("/admin/new-study", "Create study", starter=key, title="Mine", slug=key)
        assert load_study(site, key).design == revise(starter.design(), title="Mine")
    taken = me.submit("/admin/new-study", "Create study", title="Mine", slug="paper")
    assert "Short name : The short name 'paper' is taken" in text_of(taken)

    files = {"file": ("design.toml", design_to_toml(paper_design("From a file")))}
    page = me.submit("/admin/new-study", "Create study", files, starter="file", slug="New")
    assert (page.url.path, text_of(page, "//h1")) == ("/admin/studies/new", "From a file")


@pytest.mark.both_databases
def test_a_draft_is_checked_and_launched_with_a_plan_that_has_its_hash(site, me, worker):
    draft_study(site, revise(paper_design(), recommender={"neighbours": 20}), actor=me.actor)
    assert "not built yet" in text_of(me.get(f"{HOME}/preview"))
    assert me.submit(f"{HOME}/launch", "Launch the study").status_code == 409
    me.submit(f"{HOME}/launch", "Run the check")
    wait_until(lambda: "Side by side" in me.get(f"{HOME}/launch").text)

    seen = me.get(f"{HOME}/launch")
    me.submit(f"{HOME}/design", "Save changes", title="Changed meanwhile")
    refused = me.submit(seen, "Launch the study")
    assert "was changed after you opened" in text_of(refused)
    assert "Taking responses" in text_of(me.submit(refused, "Launch the study"))
    plan_hash = hashlib.sha256(me.get(f"{HOME}/plan.md").content).hexdigest()
    assert plan_hash == html.fromstring(me.get(f"{HOME}/launch").text).get_element_by_id("hash").value


def test_launching_freezes_the_target_that_was_typed_but_not_saved(site, me):
    draft_study(site, actor=me.actor)
    assert me.submit(f"{HOME}/launch", "Launch the study", target_size="0").status_code == 422
    assert load_study(site, "study").state == "draft"
    me.submit(f"{HOME}/launch", "Launch the study", target_size="300")
    assert "Target size: 300" in me.get(f"{HOME}/plan.md").text


def test_the_template_s_translation_stays_at_hand_after_the_consent_is_edited(site, me):
    draft_study(site, actor=me.actor)
    page = me.submit(f"{HOME}/design/consent", "Save changes", consent="Write to name@example.org.")
    assert "参与完全自愿" in text_of(page)


def test_a_preview_runs_as_the_chosen_user_and_names_an_unknown_one(site, me, client):
    draft_study(site, actor=me.actor)
    page = me.submit(f"{HOME}/preview", "Start the preview", arm="ser_cf", user=USERS[0])
    assert (
        open_screen(client, html.fromstring(page.text).xpath("//iframe/@src")[0]).submit().step
        == "perceptions"
    )
    assert "User id : The click log has no user 'x'" in text_of(me.get(f"{HOME}/preview?user=x"))


def test_a_viewer_sees_no_shop_ids(site, app, me, worker):
    study = draft_study(site, actor=me.actor)
    viewer = researcher(site, app, "viewer@example.org", admin=False)
    set_member(site, me.actor, study, viewer.actor.name, "viewer")
    me.submit(f"{HOME}/launch", "Run the check")
    wait_until(lambda: "Side by side" in me.get(f"{HOME}/launch").text)
    for path in (f"{HOME}/launch", f"{HOME}/preview"):
        pages = [text_of(who.get(path)) for who in (me, viewer)]
        assert [any(user in page for user in USERS) for page in pages] == [True, False]


def test_a_study_is_paused_resumed_closed_and_reopened(site, me):
    open_study(site, actor=me.actor)
    for button, state in {
        "Pause": "paused",
        "Resume": "open",
        "Close the study": "closed",
        "Reopen": "open",
    }.items():
        me.submit(f"{HOME}/recruit", button)
        assert load_study(site, "study").state == state


def test_the_schedule_is_typed_in_the_study_s_time_zone(site, me):
    open_study(site, revise(paper_design(), time_zone="Europe/Berlin"), actor=me.actor)
    page = me.submit(f"{HOME}/recruit", "Save schedule", target_size="300", opens_at="2090-07-01T09:00")
    assert "1 Jul 2090, 09:00 CEST" in text_of(page)
    me.submit(page, "Save schedule")
    schedule = load_study(site, "study").schedule
    assert (schedule.target_size, schedule.opens_at) == (300, datetime(2090, 7, 1, 7, tzinfo=UTC))
    for typed, said in {
        "2030-03-31T02:30": "clocks change",
        "soon": "Enter a date",
        "2080-01-01T00:00": "before it closes",
    }.items():
        assert said in text_of(me.submit(page, "Save schedule", closes_at=typed))


def test_invitations_lead_into_the_survey_and_their_ids_stay_text(site, me, client):
    open_study(site, actor=me.actor)
    assert "3 invitations" in text_of(me.submit(f"{HOME}/recruit", "Show links", count="3"))
    download = me.submit(
        f"{HOME}/recruit", "Download as CSV", who="named", users=f"{USERS[0]}\n=1+1\n{USERS[0]}"
    )
    known, formula = csv.DictReader(download.content.decode("utf-8-sig").splitlines())
    assert not formula["user_id"].startswith("=")
    assert take_survey(client, known["link"]).step == "complete"
    assert me.get(f"{HOME}/recruit/qr.png").content.startswith(b"\x89PNG")


def test_a_lottery_is_drawn_and_its_contacts_deleted(site, me, client):
    paper = paper_design()
    open_study(site, revise(paper, ethics=paper.ethics.model_dump() | {"lottery": "A book"}), actor=me.actor)
    take_survey(client, "/s/study").submit(contact="lucky@example.org")
    assert "fewer people" in text_of(me.submit(f"{HOME}/settings", "Draw", winners="2"))
    assert "lucky@example.org" in text_of(me.submit(f"{HOME}/settings", "Draw"))
    assert "1 winner among 1" in text_of(me.submit(f"{HOME}/settings", "Delete all contacts"))
    assert "lucky" not in me.get(f"{HOME}/settings/lottery").text


def test_a_study_is_cloned_and_with_responses_deleted_only_by_its_name(site, me, client):
    study = open_study(site, actor=me.actor)
    take_survey(client, study.path)
    me.submit(f"{HOME}/settings", "Clone the study")
    assert load_study(site, "study-2").design == study.design
    assert me.submit(f"{HOME}/settings", "Delete the study", typed_name="studies").status_code == 422
    assert "is deleted" in text_of(me.submit(f"{HOME}/settings", "Delete the study", typed_name="study"))
    assert me.get(HOME).status_code == 404


def test_a_draft_moves_to_another_dataset(site, me):
    draft_study(site, actor=me.actor)
    other = small_dataset(site, "other", actor=me.actor, build=False)
    me.submit(f"{HOME}/settings", "Change dataset")
    assert load_study(site, "study").dataset_id == other.id


def test_every_page_of_a_simulated_study_says_so(site, me):
    open_study(site, actor=me.actor, simulated=True)
    for tab in ("", "/design", "/launch", "/recruit", "/preview", "/team", "/team/audit", "/settings"):
        assert "Simulated data." in text_of(me.get(HOME + tab)), tab
    assert "Simulated data" in text_of(me.get("/admin"))
