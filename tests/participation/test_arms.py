"""The survey with arms that can fail, that know only some users, or that need an answer first."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.testclient import TestClient

from serendip.accounts.actor import OPERATOR
from serendip.datasets.precomputed import import_precomputed
from serendip.participation.survey import launched_survey
from serendip.tabular.options import Source
from tests.recommenders.service import answers, hangs, running
from tests.support.fieldwork import design_with, invitation, people, tally_of
from tests.support.participant import go_on, open_screen, take_survey
from tests.support.server import wait_until
from tests.support.shop import ITEMS, USERS, small_dataset, write_csv
from tests.support.study import open_study


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"recommender_hosts": ("127.0.0.1",)})


@pytest.fixture
def service():
    with running(ITEMS[::-1]) as service:
        yield service


def study_with(site, service, timeout):
    remote = {"name": "own", "algorithm": "http", "url": service.url, "timeout_seconds": timeout}
    study = open_study(site, design_with(arms=[{"name": "hot", "algorithm": "hot"}, remote]))
    service.questions.clear()
    return study


def test_a_hanging_arm_delays_nobody_else(site, app, service):
    study = study_with(site, service, timeout=10)
    service.reply = hangs
    # Inside `with`, all requests share one event loop, as in a server.
    with TestClient(app) as client, ThreadPoolExecutor(2) as pool:
        taking = [pool.submit(take_survey, client, invitation(site, study, user)) for user in USERS[:2]]
        wait_until(lambda: service.questions and tally_of(site, study).finished == 1)
        assert [person.fallback for person in people(site)] == [None, None]
        service.stopping.set()
        assert [each.result().step for each in taking] == ["complete", "complete"]


def test_a_failing_arm_keeps_its_participant_and_the_fallback_is_flagged(site, client, service):
    study = study_with(site, service, timeout=1)
    users = iter(USERS)
    for service.reply in (None, hangs, answers({}, 500), answers({"items": ["nonsense"]})):
        for _ in range(2):
            page = take_survey(client, invitation(site, study, next(users)), stop_at="perceptions")
            assert open_screen(client, page.url).html == page.html
            assert "fallback" not in page.html
            go_on(page)

    own, survey = [person for person in people(site) if person.arm == "own"], launched_survey(site, study.id)
    assert [person.fallback for person in own] == [None, "timeout", "error", "unknown_item"]
    assert [asked["user_id"] for asked in service.questions] == [person.external_id for person in own]
    for person in own[1:]:
        assert person.item_ids == [
            survey.lineup.recommend("hot", survey.model.history(person.external_id))[0][0]
        ]
    assert tally_of(site, study).finished_by_arm == {"hot": 4, "own": 4}


def test_with_an_adaptive_arm_curiosity_comes_first_and_steers_it(site, client):
    arms = [{"name": "hot", "algorithm": "hot"}, {"name": "adaptive", "algorithm": "adaptive"}]
    study = open_study(site, design_with(arms=arms, presentation={"list_length": 3}))
    survey, users = launched_survey(site, study.id), iter(USERS)
    for point in (1, 1, 5, 5):
        page = open_screen(client, invitation(site, study, next(users))).submit()
        assert (page.step, people(site)[-1].arm) == ("cei", None)
        page = page.submit(**dict.fromkeys(page.forms[0].radios, point))
        person = people(site)[-1]
        history = survey.model.history(person.external_id)
        expected = survey.lineup.recommend(person.arm, history, curiosity=(point - 1) / 4)
        assert person.item_ids == [pick.item_id for pick in expected]
        assert page.html.count("<article") == 3
        assert go_on(page).step == "complete"
    assert take_survey(client, study.path).step == "complete"
    assert list(people(site)[-1].seconds) == ["cei", "picks", "perceptions", "background"]


def test_a_file_arm_serves_its_users_and_visitors_are_not_asked_for_useless_picks(site, client, tmp_path):
    rows = [{"user_id": user, "item_id": item} for user in USERS for item in ITEMS[::-4]]
    import_precomputed(
        site, OPERATOR, small_dataset(site), "mine", Source(write_csv(tmp_path / "r.csv", rows))
    )
    arms = [{"name": "random", "algorithm": "random"}, {"name": "file", "algorithm": "file", "file": "mine"}]
    study = open_study(site, design_with(arms=arms))
    for user in USERS[:2]:
        take_survey(client, invitation(site, study, user))
    assert next(person for person in people(site) if person.arm == "file").item_ids[0] in ITEMS[::-4]
    assert open_screen(client, study.path).submit().step == "perceptions"
    assert (people(site)[-1].arm, people(site)[-1].history_size) == (None, 0)
