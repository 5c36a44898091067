import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event, update

from serendip.infra.schema import now
from serendip.participation.allocation import allocate
from serendip.participation.consent import start
from serendip.participation.invitations import Invitee, invited_arrival
from serendip.participation.moves import answer_page
from serendip.participation.person import load_person
from serendip.participation.recording import record
from serendip.participation.survey import launched_survey
from serendip.participation.tables import participants
from serendip.participation.tally import Tally
from serendip.participation.withdrawal import withdraw
from serendip.results.table import response_table
from serendip.stats.analysis import analyse
from tests.support.fieldwork import design_with, invitation, people, tally_of
from tests.support.participant import go_on, open_screen
from tests.support.server import Server
from tests.support.shop import USERS
from tests.support.study import open_study

REFILLING = {"refill_after_minutes": 30}


def weighted(weights, **allocation):
    arms = [{"name": f"a{n}", "algorithm": "hot", "weight": weight} for n, weight in enumerate(weights)]
    return design_with(arms=arms, allocation=allocation)


def drawn(design, count):
    tally, arms = Tally(), []
    for _ in range(count):
        arm, changes = allocate(None, 1, design, tally)
        tally = Tally(**changes)
        arms.append(arm)
    return arms


@given(st.lists(st.integers(1, 5), min_size=2, max_size=6))
def test_every_block_holds_each_arm_as_often_as_its_weight(weights):
    size = sum(weights)
    arms = drawn(weighted(weights), 3 * size)
    for first in range(0, len(arms), size):
        assert Counter(arms[first : first + size]) == {f"a{n}": weight for n, weight in enumerate(weights)}


def test_blocks_come_in_every_order_and_simple_randomisation_has_none():
    arms = drawn(weighted([1, 1, 1]), 900)
    assert len({tuple(arms[first : first + 3]) for first in range(0, 900, 3)}) == 6
    arms = drawn(weighted([1, 3], method="simple"), 4000)
    assert 835 < arms.count("a0") < 1165  # six standard deviations
    assert "a0" * 3 in "".join(arms)  # blocks of four allow two in a row at most


def join(site, study, number):
    arrival = invited_arrival(site, study.id, Invitee(f"new{number}", [("i000", now()), ("i024", now())]))
    start(site, study, arrival, "en")
    return arrival.secret


def finish(site, study, secret):
    survey = launched_survey(site, study.id)
    while (person := load_person(site, secret)).step != "complete":
        likerts = [question.name for question in survey.pages[person.step].questions if question.required]
        record(
            survey, person, answer_page(survey, person, {q: str(random.randint(1, 5)) for q in likerts}, "en")
        )


def let_an_hour_pass(site):
    with site.db.write() as connection:
        idle = update(participants).where(participants.c.holds_place)
        connection.execute(idle.values(step_since=now() - timedelta(hours=1)))


def recruit_with_dropouts(site, study):
    """Until 120 have finished. Three in ten of those who get Nov-CF leave."""
    seen = Counter()
    while tally_of(site, study).finished < 120:
        secret = join(site, study, seen.total())
        arm = load_person(site, secret).arm
        seen[arm] += 1
        if arm == "nov_cf" and seen[arm] % 10 in (1, 4, 7):
            let_an_hour_pass(site)
        else:
            finish(site, study, secret)


def test_the_report_shows_an_arm_that_people_leave(site):
    study = open_study(site, design_with(analysis={"bootstrap": 0}))
    recruit_with_dropouts(site, study)
    dropout = analyse(response_table(site, study), study.design)["randomisation"]["dropout"]
    assert dropout["arms"]["nov_cf"]["rate"] == pytest.approx(0.3, abs=0.03)
    assert dropout["arms"]["hot"]["count"] == 0
    assert dropout["test"]["p"] < 0.001


@pytest.mark.both_databases
def test_with_refilling_the_finished_counts_end_level(site):
    study = open_study(site, design_with(allocation=REFILLING))
    recruit_with_dropouts(site, study)
    assert list(Counter(person.arm for person in people(site) if person.finished_at).values()) == [30] * 4
    assert tally_of(site, study).assigned_by_arm["nov_cf"] > 40


def test_refilling_makes_up_for_those_who_come_back_or_withdraw(site):
    study = open_study(site, design_with(allocation=REFILLING))
    slow = join(site, study, 0)
    let_an_hour_pass(site)
    stand_in = join(site, study, 1)
    assert load_person(site, stand_in).arm == load_person(site, slow).arm
    finish(site, study, stand_in)
    finish(site, study, slow)
    for number in range(2, 9):
        finish(site, study, secret := join(site, study, number))
        if number == 3:
            withdraw(site, study.id, load_person(site, secret).code)
    assert list(tally_of(site, study).finished_by_arm.values()) == [2] * 4


def test_no_statement_of_a_participant_walks_the_table(site):
    study, statements = open_study(site, design_with(allocation=REFILLING)), []
    event.listen(site.db.engine, "checkout", lambda driver, *_: driver.set_trace_callback(statements.append))
    finish(site, study, join(site, study, 0))
    with site.db.read() as connection:
        queries = [text for text in statements if "participants" in text]
        plans = [
            row.detail for text in queries for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {text}")
        ]
    keys = {plan.partition("(")[2] for plan in plans if "participants" in plan}
    assert keys == {"code=?)", "rowid=?)", "study_id=? AND step_since<?)"}


@pytest.mark.both_databases
def test_200_participants_racing_on_two_workers_end_level(site, settings):
    study = open_study(site)
    links = [invitation(site, study, user) for user in USERS[:100]] + [f"{study.path}?shared=1"] * 100
    random.Random(1).shuffle(links)

    with (
        Server(settings, workers=2) as server,
        httpx.Client(
            base_url=server.url, timeout=60, limits=httpx.Limits(max_keepalive_connections=0)
        ) as client,
        ThreadPoolExecutor(20) as crowd,
        ThreadPoolExecutor(20) as second_taps,
    ):

        def take_part(link):
            page = open_screen(client, link)
            while page.step != "background":
                sent = page.filled({"pick": ["i000", "i024", "i048"]})
                again = second_taps.submit(page.submit, **sent)
                page = page.submit(**sent)
                assert again.result().url == page.url
            return go_on(page).step

        assert list(crowd.map(take_part, links)) == ["complete"] * 200

    stored, tally = people(site), tally_of(site, study)
    arms = Counter(person.arm for person in stored if person.arm)
    assert (len(stored), tally.started, tally.finished) == (200, 200, 200)
    assert arms.total() >= 195
    assert max(arms.values()) - min(arms.values()) <= 1
    assert arms == tally.assigned_by_arm == tally.finished_by_arm
