import gzip
import re
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from serendip.accounts.actor import OPERATOR
from serendip.datasets.tables import items
from serendip.design.paper import CONSENT
from serendip.infra.schema import now
from serendip.participation import moves
from serendip.participation.person import load_person
from serendip.participation.recording import record
from serendip.participation.survey import launched_survey
from serendip.participation.tables import consent_texts, participants
from serendip.studies.lifecycle import close
from tests.support.fieldwork import OWN_PAGE, design_with, invitation, people, tally_of
from tests.support.participant import go_on, open_screen, take_survey
from tests.support.shop import ITEMS, USERS
from tests.support.study import open_study


@pytest.mark.both_databases
def test_a_visitor_and_an_invited_user_finish_and_everything_is_recorded(site, client):
    study = open_study(site, design_with(more_pages=[OWN_PAGE]))
    answers = {
        "relevance": 4,
        "age": "３４",
        "gender": "female",
        "cei_10": 2,
        "budget": "12.5",
        "device": "phone",
    }
    end = take_survey(
        client, study.path, answers | {"remark": " 很好\r\n<b>\0 ", "pick": ["i000", "i024", "i048"]}
    )
    take_survey(client, invitation(site, study, "u007"))

    visitor, invited = people(site)
    assert 'id="complete"' in end.html
    assert end.code == visitor.code
    assert visitor.answers.items() >= (answers | {"age": 34, "budget": 12.5, "remark": "很好\n<b>"}).items()
    assert len(visitor.answers) == 9 + 2 + 10 + 4
    assert (visitor.entry, visitor.history_source, visitor.history_size) == ("open", "picks", 3)
    assert (invited.entry, invited.history_source, invited.external_id) == ("invitation", "log", "u007")
    assert list(visitor.seconds) == ["picks", "perceptions", "background", "cei", "own"]
    assert visitor.arm != invited.arm
    assert visitor.item_names[0] in end.html
    assert visitor.model
    assert "serendipity" in visitor.measures
    with site.db.read() as connection:
        stored = connection.execute(select(consent_texts.c.version, consent_texts.c.text)).all()
    assert stored == [(visitor.consent_version, CONSENT)]
    tally = tally_of(site, study)
    assert (tally.started, tally.finished) == (2, 2)
    assert tally.finished_by_arm == tally.assigned_by_arm == {visitor.arm: 1, invited.arm: 1}


def test_a_missing_or_wrong_answer_is_pointed_out_and_the_rest_are_kept(site, client):
    study = open_study(site, design_with(more_pages=[OWN_PAGE]))
    link = invitation(site, study)
    page = take_survey(client, link, stop_at="perceptions")
    sent = page.filled({"relevance": "6", "serendipity": "5"})
    del sent["novelty"]
    page.submit(**sent)

    again = open_screen(client, link)
    assert re.findall(r'href="#q-(\w+)"', again.html) == ["relevance", "novelty"]
    assert "Please choose one of the answers shown." in again.html
    assert people(site)[0].answers == {}
    background = again.submit(relevance="1", novelty="2")
    assert people(site)[0].answers["serendipity"] == 5
    assert "a whole number from 10 to 120" in background.submit(age="34.5").html
    own = go_on(background.submit(age="", gender=""), stop_at="own")
    assert "age" not in people(site)[0].answers
    faulty = own.submit(**own.filled({"remark": "</textarea>" * 4, "budget": "nan"}))
    assert "at most 40 characters" in faulty.html
    assert "a number from 0 to 99.5" in faulty.html
    assert faulty.html.count("</textarea>") == 1


@pytest.mark.both_databases
def test_posting_any_step_again_changes_nothing(site, client):
    study = open_study(site)
    screens = [open_screen(client, study.path)]
    while screens[-1].step != "complete":
        screens.append(screens[-1].submit(**screens[-1].filled()))
        before = people(site), tally_of(site, study)
        for earlier in screens[:-1]:
            client.cookies.clear()
            assert earlier.submit(**earlier.filled()).step == screens[-1].step
        assert (people(site), tally_of(site, study)) == before
    assert len(people(site)) == 1


def test_the_time_on_a_page_runs_from_the_answer_before(site, client, monkeypatch):
    page = take_survey(client, invitation(site, open_study(site)), stop_at="perceptions")
    monkeypatch.setattr(moves, "now", lambda: people(site)[0].step_since + timedelta(seconds=42))
    page.submit(**page.filled())
    assert people(site)[0].seconds == {"perceptions": 42}


def test_a_shuffled_order_is_the_persons_own_and_is_recorded(site, client):
    pages = [page | {"shuffle": True} for page in design_with().model_dump()["pages"]]
    study = open_study(site, design_with(pages=pages))
    orders = []
    for user in ("u001", "u002"):
        page = take_survey(client, invitation(site, study, user), stop_at="cei")
        orders.append(list(page.forms[0].radios))
        assert list(open_screen(client, page.url).forms[0].radios) == orders[-1]
        go_on(page)
    assert orders[0] != orders[1]
    assert [person.orders["cei"] for person in people(site)] == orders


def test_picks_survive_searching_and_showing_more(site, client):
    page = take_survey(client, open_study(site).path, stop_at="picks")
    first = page.forms[0].boxes
    assert len({ITEMS.index(item) // 24 for item in first[:8]}) == 4  # every domain
    page = page.submit(pick=first[:1], _more="1")
    assert set(page.forms[0].boxes) & set(first) == {first[0]}
    page = page.submit(q="茶杯")  # Enter presses the first button
    assert page.step == "picks"
    assert set(page.forms[0].boxes) == {first[0], *ITEMS[18:24]}
    assert "Nothing was found" in page.submit(q="<zzz>\0").html
    page = page.submit(pick=[first[0], first[0], "nonsense"])
    assert "at least 3" in page.html
    chosen = [first[0], *[item for item in ITEMS[18:24] if item != first[0]][:2]]
    assert page.submit(pick=chosen).step == "perceptions"
    assert people(site)[0].picks == chosen


def test_picks_that_share_a_name_are_told_apart_by_their_descriptions(site, client):
    study = open_study(site)
    with site.db.write() as connection:
        connection.execute(update(items).where(items.c.item_id.in_(ITEMS[:2])).values(name="Plain Teapot"))
    page = take_survey(client, study.path, stop_at="picks").submit(q="teapot")
    assert sorted(re.findall(r"A (\w+) favourite", page.html)) == ["classic", "nordic"]


def test_someone_whom_an_arm_cannot_serve_is_asked_again_and_then_gets_no_arm(site, client):
    study = open_study(site)
    every_category = ITEMS[::6]  # Nov-CF recommends only from other categories
    first = take_survey(client, study.path, stop_at="picks")
    again = first.submit(pick=every_category)
    assert "Pick a few more" in again.html
    assert first.submit(pick=every_category).step == "picks"  # a double tap is not the second try
    assert go_on(again.submit()).step == "complete"

    (person,) = people(site)
    assert (person.arm, person.fallback, len(person.item_ids)) == (None, None, 1)
    assert tally_of(site, study).assigned_by_arm == {}


@pytest.mark.both_databases
def test_a_request_that_was_overtaken_changes_nothing(site, client):
    study = open_study(site)
    first = take_survey(client, study.path, stop_at="picks")
    page = first.submit(pick=ITEMS[::6])
    survey, stale = launched_survey(site, study.id), load_person(site, page.url.rsplit("/")[-1])
    page.submit(pick=["i000", "i024", "i048"])
    with site.db.write() as connection:  # the arm has been assigned, and is still thinking
        connection.execute(update(participants).values(item_ids=None))
    before, places = people(site), tally_of(site, study).places
    for picks in (ITEMS[::6], ["i001", "i025", "i049"]):  # ineligible, and eligible
        record(survey, stale, moves.answer_picks(survey, stale, picks, "en"))
    assert (people(site), tally_of(site, study).places) == (before, places)


def test_a_request_that_died_after_allocation_is_finished_by_the_next(site, client):
    link = invitation(site, open_study(site))
    take_survey(client, link, stop_at="perceptions")
    (before,) = people(site)
    with site.db.write() as connection:
        connection.execute(update(participants).values(item_ids=None, item_names=None))
    assert before.item_names[0] in open_screen(client, link).html
    assert people(site) == [before]


def test_nothing_sent_to_a_participant_depends_on_the_arm_but_the_item(site, client):
    study = open_study(site, design_with(presentation={"card": []}))
    pages = set()
    for _ in range(4):
        page = take_survey(client, study.path, {"pick": ["i000", "i024", "i048"]}, stop_at="perceptions")
        secret, name = page.url.rsplit("/")[-1], people(site)[-1].item_names[0]
        headers = tuple(header for header in page.response.headers.items() if header[0] != "content-length")
        pages.add((page.html.replace(secret, "").replace(name, ""), headers, len(page.url)))
    assert len({person.arm for person in people(site)}) == 4
    assert len(pages) == 1


def test_a_page_that_is_drawn_once_for_all_holds_only_the_persons_own_links(site, client):
    study, seen = open_study(site), []
    for user in USERS[:8]:
        page = open_screen(client, link := invitation(site, study, user))
        assert page.forms[0].action == f"{link}?answer=1"
        seen.append(page.forms[0].values["_nonce"])
        while page.step != "complete":
            page = page.submit(**page.filled())
            assert page.html == open_screen(client, f"{page.url}?lang=en").html  # drawn afresh
        assert page.code == people(site)[-1].code
    assert len(set(seen)) == 8


def test_a_language_comes_from_the_browser_or_the_switch_and_is_recorded(site, client):
    study = open_study(site)
    consent = open_screen(client, study.path, headers={"accept-language": "fr, zh-CN;q=0.9, en;q=0.8"})
    assert '<html lang="zh-Hans"' in consent.html
    page = go_on(consent, stop_at="perceptions")
    assert "惊喜" in page.html
    assert people(site)[0].language == "zh-Hans"
    english = open_screen(client, re.search(r'<a href="([^"]+)" lang="en"', page.html)[1])
    assert "About you" in english.submit(**english.filled()).html
    assert people(site)[0].language == "en"


def test_each_page_is_at_most_15_kb_with_its_style_sheet(site, client):
    study = open_study(site, design_with(tipi=True, presentation={"list_length": 5}))
    for language in ("en", "zh-Hans"):
        client.cookies.clear()
        page = open_screen(client, f"{study.path}?lang={language}")
        style = client.get(re.search(r'stylesheet" href="([^"]+)', page.html)[1])
        assert "immutable" in style.headers["cache-control"]
        while True:
            assert page.response.headers["content-encoding"] == "gzip"
            assert page.response.num_bytes_downloaded + len(gzip.compress(style.content)) <= 15_000
            assert "<script" not in page.html
            if page.step == "complete":
                break
            page = page.submit(**page.filled())


def test_the_item_link_is_a_tap_that_is_recorded_once(site, client):
    study = open_study(site)
    end = take_survey(client, invitation(site, study))
    close(site, OPERATOR, study)
    (person,) = people(site)
    assert person.opened_item is False
    form = end.forms[0].values
    assert client.post(end.url, data=form | {"_open": "i999"}).url.path == end.response.url.path
    for _ in range(2):
        reply = client.post(end.url, data=form | {"_open": person.item_ids[0]}, follow_redirects=False)
        assert reply.headers["location"] == f"https://shop.example/items/{person.item_ids[0]}"
    assert people(site)[0].opened_item is True
    assert people(site)[0].finished_at == person.finished_at < now()


def test_researchers_text_stays_text_and_picture_hosts_are_named(site, client):
    ethics = {"consent": "<script>alert(1)</script> {x}\n\nSecond", "debriefing": "<img src=x>"}
    look = {"picture_origins": ["https://pictures.example"], "domain": "films"}
    study = open_study(site, design_with(ethics=ethics, presentation=look))
    consent = open_screen(client, study.path)
    assert '&lt;script&gt;alert(1)&lt;/script&gt; {x}</p>\n<p class="prose">Second' in consent.html
    assert "Pictures are loaded from pictures.example" in consent.html
    policy = consent.response.headers["content-security-policy"]
    assert "img-src 'self' data: https://pictures.example;" in policy
    assert policy.endswith("frame-ancestors 'none'")
    assert "Pick films you like" in consent.submit().html
    assert "&lt;img src=x&gt;" in go_on(consent).html
