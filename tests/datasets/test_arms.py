from dataclasses import replace

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.datasets.arms import arm_obstacles, open_lineup, prepare_lineup
from serendip.datasets.models import ready_model
from serendip.datasets.precomputed import delete_precomputed, import_precomputed, list_precomputed
from serendip.design.arms import Arm, ModelSettings
from serendip.design.paper import paper_design
from serendip.errors import ConflictError, SerendipError
from serendip.recommenders.arms.base import ArmError
from serendip.tabular.options import Source
from tests.support.shop import ITEMS, USERS, click_rows, small_dataset, write_csv
from tests.support.study import open_study

UNSEEN = sorted(set(ITEMS) - {row["item_id"] for row in click_rows() if row["user_id"] == USERS[0]})


def design_with(**arm):
    return paper_design().model_copy(
        update={"arms": (Arm(name="hot", algorithm="hot"), Arm(name="own", **arm))}
    )


@pytest.fixture
def dataset(site):
    return small_dataset(site)


@pytest.fixture
def model_id(site, dataset):
    return ready_model(site, dataset.id, ModelSettings()).id


@pytest.fixture
def add(site, dataset, tmp_path):
    def add(name, *ranked):
        rows = [{"user_id": user, "item_id": item, "rank": rank} for user, item, rank in ranked]
        return import_precomputed(
            site, OPERATOR, dataset, name, Source(write_csv(tmp_path / "own.csv", rows))
        )

    return add


@pytest.mark.both_databases
def test_a_file_arm_recommends_from_its_file(site, add, model_id):
    file = add(
        "bpr", (USERS[0], UNSEEN[0], 3), (USERS[0], UNSEEN[1], 2), (USERS[0], "x", 1), ("new", "i000", 1)
    )
    assert (file.rows, file.unknown_rows, file.users, file.known_users) == (3, 1, 2, 1)
    lineup = prepare_lineup(site, model_id, design_with(algorithm="file", file="bpr"))
    assert lineup.recommend("own", lineup.model.history(USERS[0]))[0].item_id == UNSEEN[1]


def test_a_name_keeps_its_recommendations(site, dataset, add):
    first = add("bpr", (USERS[0], "i001", 1))
    assert add("bpr", (USERS[0], "i001", 1)) == first
    with pytest.raises(ConflictError):
        add("bpr", (USERS[0], "i002", 1))
    assert list_precomputed(site, dataset.id) == [first]
    assert len(list(site.folder("datasets").glob("*/precomputed/*"))) == 1


def test_a_file_with_another_tools_ids_is_refused(site, dataset, add):
    with pytest.raises(SerendipError, match=r"ids like '17'.* like 'i000'"):
        add("bpr", (USERS[0], "17", 1))
    assert list_precomputed(site, dataset.id) == []


@pytest.mark.both_databases
def test_recommendations_stay_while_a_launched_arm_uses_them(site, dataset, add):
    used = add("used", (USERS[0], "i001", 1))
    open_study(site, design_with(algorithm="file", file="used"))
    add("spare", (USERS[0], "i002", 1))
    delete_precomputed(site, OPERATOR, dataset, "spare")
    with pytest.raises(ConflictError, match="launched study"):
        delete_precomputed(site, OPERATOR, dataset, "used")
    assert list_precomputed(site, dataset.id) == [used]


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ({"algorithm": "file", "file": "absent"}, "called 'absent'"),
        ({"algorithm": "plugin", "plugin": "absent"}, "not installed"),
        ({"algorithm": "http", "url": "http://127.0.0.1:9/next"}, "SERENDIP_RECOMMENDER_HOSTS"),
    ],
)
def test_an_arm_that_cannot_work_says_why_before_launch_and_fails_alone_after(
    site, dataset, model_id, arm, cause
):
    design = design_with(**arm)
    assert [cause in obstacle for obstacle in arm_obstacles(site, dataset.id, design)] == [True]
    with pytest.raises(SerendipError, match=cause):
        prepare_lineup(site, model_id, design)
    lineup = open_lineup(site, model_id, design)
    history = lineup.model.history(USERS[0])
    assert lineup.recommend("hot", history)
    with pytest.raises(ArmError):
        lineup.recommend("own", history)


def test_an_allowed_host_is_no_obstacle(site, dataset):
    allowing = replace(
        site, settings=site.settings.model_copy(update={"recommender_hosts": ("127.0.0.1:9",)})
    )
    assert (
        arm_obstacles(allowing, dataset.id, design_with(algorithm="http", url="http://127.0.0.1:9/next"))
        == []
    )
