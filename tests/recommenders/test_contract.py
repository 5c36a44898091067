"""What the survey relies on, from every kind of arm."""

from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import pyarrow as pa
import pytest

from serendip.design.arms import Algorithm, Arm
from serendip.recommenders.arms.base import ArmError
from serendip.recommenders.arms.file import store_precomputed
from serendip.recommenders.lineup import Lineup, Sources, prepare_arms
from serendip.recommenders.model import Model

LENGTH = 3


@pytest.fixture(params=get_args(Algorithm))
def new_lineup(request, model, remote, plugins, tmp_path):
    """Opens the arm as another serving process would."""
    rows = [{"user_id": user, "item_id": str(item)} for user in model.users for item in range(40)]
    store_precomputed(pa.Table.from_pylist(rows), tmp_path / "lists")
    arm = Arm(
        name="arm", algorithm=request.param, plugin="als", file="lists", url=remote.url, timeout_seconds=10
    )
    sources = Sources(tmp_path.joinpath, [remote.host])
    prepare_arms(model, [arm], sources)
    return lambda length=LENGTH: Lineup(Model.open(model.folder), [arm], length, sources)


def people(model):
    known = [model.history(model.users[user]) for user in range(0, len(model.users), 10)]
    return [*known, model.history(picks=["1", "2", "3"]), model.history(), model.history(picks=model.items)]


def answer(lineup, history):
    try:
        return lineup.recommend("arm", history, curiosity=0.7, key="participant")
    except ArmError as error:
        return error.reason


def test_it_gives_a_full_list_of_new_items_or_says_that_it_cannot(new_lineup):
    lineup, served = new_lineup(), 0
    for history in people(lineup.model):
        picks = answer(lineup, history)
        if picks == "too_few":
            assert not lineup.can_serve(history) or lineup.arms[0].algorithm == "http"
            continue
        served += 1
        items = {lineup.model.items.find(pick.item_id) for pick in picks}
        assert lineup.can_serve(history)
        assert len(items - {None, *history.items.tolist()}) == len(picks) == LENGTH
        assert [pick.score for pick in picks] == sorted((pick.score for pick in picks), reverse=True)
    assert served >= 5


def test_every_process_and_thread_gives_the_same_answer(new_lineup):
    lineup, other = new_lineup(), new_lineup()
    histories = people(lineup.model)
    expected = [answer(lineup, history) for history in histories]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda history: answer(other, history), histories * 4)) == expected * 4


def test_someone_who_has_clicked_everything_gets_a_typed_failure_and_a_fallback(new_lineup):
    lineup = new_lineup(1)
    history = lineup.model.history(lineup.model.users[0], picks=lineup.model.items)

    assert answer(lineup, history) == "too_few"
    assert len(lineup.fallback(history)) == 1
