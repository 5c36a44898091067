"""A plug-in, a file, a service that misbehaves and the adaptive arm, in one study through to its report."""

from itertools import cycle

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.datasets.precomputed import import_precomputed
from serendip.tabular.options import Source
from tests.recommenders import service
from tests.recommenders.conftest import plugins  # noqa: F401 - a fixture
from tests.support.fieldwork import design_with, invitation
from tests.support.participant import take_survey
from tests.support.shop import ITEMS, USERS, small_dataset, write_csv
from tests.support.study import open_study

MOODS = [None, service.hangs, None, service.answers({}, 500), None, service.answers({"items": ["unknown"]})]


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"recommender_hosts": ("127.0.0.1",)})


@pytest.mark.usefixtures("plugins", "worker")
def test_every_failure_is_counted_and_nobody_is_stranded(site, client, api, tmp_path):
    rows = [{"user_id": user, "item_id": item} for user in USERS for item in ITEMS[::-4]]
    import_precomputed(
        site, OPERATOR, small_dataset(site), "mine", Source(write_csv(tmp_path / "mine.csv", rows))
    )
    with service.running(ITEMS) as remote:
        arms = [
            {"name": "als", "algorithm": "plugin", "plugin": "als", "options": {"factors": 8}},
            {"name": "listed", "algorithm": "file", "file": "mine"},
            {"name": "remote", "algorithm": "http", "url": remote.url, "timeout_seconds": 2},
            {"name": "adaptive", "algorithm": "adaptive"},
        ]
        study, moods = open_study(site, design_with(arms=arms)), cycle(MOODS)
        for number, user in enumerate(USERS[:48]):
            if number % len(arms) == 0:  # each block of four has one place in the remote arm
                remote.reply = next(moods)
            assert take_survey(client, invitation(site, study, user), seed=number).step == "complete"

    report = api.get("/studies/study/report.json").json()
    assert report["arms"] == ["als", "listed", "remote", "adaptive"]
    assert set(report["comparison"]["serendipity"]["mean_ranks"]) == set(report["arms"])
    failures = {arm: (rate["count"], rate["n"]) for arm, rate in report["fallback"]["failures"].items()}
    assert failures == {"als": (0, 12), "listed": (0, 12), "remote": (6, 12), "adaptive": (0, 12)}
    assert "fallback" in api.get("/studies/study/report.html").text
