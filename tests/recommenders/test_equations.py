import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serendip.design.arms import ModelSettings
from serendip.recommenders import ranking, workers
from serendip.recommenders.arms.base import Request
from serendip.recommenders.arms.built_in import BUILT_IN
from serendip.recommenders.build import PAPER_ALGORITHMS, build_model, model_in_memory
from serendip.recommenders.lists import frozen
from serendip.tabular.options import Source
from serendip.tabular.shop import read_shop
from tests.recommenders import logs
from tests.recommenders.naive import Naive, in_sequence, top
from tests.support.outside import shared_file

model_settings = st.builds(
    ModelSettings,
    alpha_per_day=st.sampled_from([0, 1, 24]),
    neighbours=st.sampled_from([1, 2, 3, 100]),
    min_clickers=st.integers(1, 3),
)


def assert_matches(model, naive, history, sequence):
    for algorithm in PAPER_ALGORITHMS:
        for filtered in (False, True):
            recommender = BUILT_IN[algorithm](model, filtered=filtered)
            expected = naive.scores(algorithm, history.user_id, sequence, filtered)
            picks = recommender.recommend(Request(history, len(model.items)))
            assert dict(picks) == pytest.approx(expected, rel=1e-6), algorithm
            assert picks == sorted(picks, key=lambda pick: (-pick.score, pick.item_id))
            for length in (1, 3):
                assert recommender.recommend(Request(history, length)) == picks[:length]
                assert recommender.can_serve(history, length) == (len(expected) >= length)


@settings(max_examples=200)
@given(logs.small_logs(), model_settings)
def test_users_of_small_logs_match_the_naive_equations(log, settings):
    model, naive = model_in_memory(*logs.tables(*log), settings), Naive(*log, settings)
    for user, sequence in naive.of.items():
        assert_matches(model, naive, model.history(user), sequence)


@settings(max_examples=100)
@given(logs.small_logs(), model_settings, st.data())
def test_picks_and_sent_clicks_are_scored_against_the_frozen_model(log, settings, data):
    model, naive = model_in_memory(*logs.tables(*log), settings), Naive(*log, settings)
    items, end = st.sampled_from(list(log[0])), max(time for _, _, time in log[1])
    user, use_log = data.draw(st.sampled_from([None, "new", *sorted(naive.of)])), data.draw(st.booleans())
    picks = data.draw(st.lists(items, max_size=3))
    sent = data.draw(st.lists(st.tuples(items, st.integers(-1, 40).map(logs.at)), max_size=3))
    logged = naive.of.get(user, {}) if use_log else {}
    sequence = in_sequence([*logged.items(), *sent, *((item, end) for item in picks)])

    history = model.history(
        user, clicks=[*sent, ("unknown", end)], picks=[*picks, "unknown"], use_log=use_log
    )

    assert [model.items[item] for item in history.items] == list(sequence)
    assert history.logged == len(logged)
    assert_matches(model, naive, history, sequence)


@pytest.mark.parametrize("baskets", [False, True])
def test_a_log_with_more_items_than_bits_and_neighbours_matches(baskets):
    log, settings = logs.zipf_log(2000, users=60, items=260, baskets=baskets), ModelSettings(neighbours=10)
    model, naive = model_in_memory(*logs.tables(*log), settings), Naive(*log, settings)
    for user in sorted(naive.of)[:8]:
        assert_matches(model, naive, model.history(user), naive.of[user])


def test_equal_similarities_at_the_cut_go_by_id_as_text():
    catalog = {item: ("d", item) for item in ("seen", "10", "9", "new")}
    clicks = [("u", item, logs.at(0)) for item in catalog]
    model = model_in_memory(*logs.tables(catalog, clicks), ModelSettings(neighbours=1))
    nov_cf = BUILT_IN["nov_cf"](model, filtered=False)

    def recommended(pick):
        return [item for item, _ in nov_cf.recommend(Request(model.history(picks=[pick]), 5))]

    assert (recommended("10"), recommended("9"), recommended("seen")) == (["9", "new", "seen"], ["10"], [])


@given(st.integers(0, 1000), st.sampled_from([1, 7, 100]), st.sampled_from([2, 50, 10**9]), st.booleans())
def test_harvest_equals_a_full_sort(seed, count, distinct_scores, sparse):
    generator, size = np.random.default_rng(seed), 20_000
    members = frozen(generator.integers(0, size, 2000 if sparse else size).astype(np.uint32))
    totals, allowed = np.zeros(size), frozen(generator.random(size) < 0.8)
    totals[members] = generator.integers(0, distinct_scores, len(members)) / 7
    group, blocked = frozen((np.arange(size) % 3).astype(np.uint32)), np.array([False, True, False])
    expected = top(dict(enumerate(totals * allowed * ~blocked[group])), count)
    lists = frozen(np.array([0, len(members)])), members, frozen(np.zeros(1, np.uint32))
    keys = ranking.key_buffer(count)

    found = ranking.harvest(totals, *lists, (allowed, group, blocked), count, keys)

    assert [member for member, _ in ranking.unpack(keys[:found])] == expected
    assert not totals.any()


@pytest.mark.parametrize("co_clickers", ["exact", 8])
def test_row_order_threads_and_spans_change_no_byte(tmp_path, monkeypatch, co_clickers):
    catalog, clicks = logs.zipf_log(20_000, users=500, items=600, baskets=True)
    settings = ModelSettings(co_clickers=co_clickers)
    first = build_model(*logs.tables(catalog, clicks), tmp_path / "first", settings, threads=1)
    random.Random(1).shuffle(clicks)
    split = workers.split
    monkeypatch.setattr(workers, "split", lambda costs, parts: split(costs, 37))
    reordered = logs.tables(dict(reversed(catalog.items())), clicks)

    second = build_model(*reordered, tmp_path / "second", settings, threads=3)

    assert second.record == first.record
    assert (second.folder / "arrays.bin").read_bytes() == (first.folder / "arrays.bin").read_bytes()


def test_complete_journey_matches_the_expected_scores():
    expected = json.loads(shared_file("reference/complete-journey.expected.json").read_text())
    files = (Source(shared_file(f"data/complete-journey/{name}.csv.gz")) for name in ("clicks", "catalog"))
    shop = read_shop(*files)
    model = model_in_memory(shop.catalog, shop.clicks)

    assert model.record["ser_cf"] == {"exact": True}
    for algorithm, users in expected.items():
        recommender = BUILT_IN[algorithm](model, filtered=False)
        for user, picks in users.items():
            scores = [pick.score for pick in recommender.recommend(Request(model.history(user), 1))]
            assert scores == pytest.approx([pick["score"] for pick in picks], rel=1e-6), (algorithm, user)
