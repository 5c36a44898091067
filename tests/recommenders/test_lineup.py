import json
from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from scipy.stats import chisquare

from serendip.design.arms import Arm, ModelSettings
from serendip.recommenders.build import PAPER_ALGORITHMS, model_in_memory
from serendip.recommenders.check import check_arms
from serendip.recommenders.lineup import Lineup, Sources, warm_up
from serendip.recommenders.measures import MEASURES
from tests.recommenders import logs, service


def lineup_of(model, *algorithms, length=1):
    return Lineup(model, [Arm(name=name, algorithm=name) for name in algorithms or PAPER_ALGORITHMS], length)


def ids(picks):
    return [pick.item_id for pick in picks]


@pytest.fixture(scope="module")
def sparse():
    """Only those who clicked `a` and not `b` have a Ser-CF candidate."""
    catalog = {
        "a": ("food", "x"),
        "b": ("food", "y"),
        "c": ("toys", "x"),
        "d": ("food", "x"),
        "e": ("toys", "z"),
    }
    clicks = [
        ("p", "a", 0),
        ("p", "b", 7),
        ("q", "a", 0),
        ("q", "b", 14),
        ("q", "c", 15),
        ("r", "c", 0),
        ("s", "a", 0),
    ]
    return model_in_memory(*logs.tables(catalog, [(user, item, logs.at(day)) for user, item, day in clicks]))


def test_only_someone_whom_every_arm_can_serve_is_eligible(sparse):
    lineup = lineup_of(sparse)

    assert [user for user in sparse.users if lineup.can_serve(sparse.history(user))] == ["s"]
    assert lineup_of(sparse, "hot", "rel_cf", "nov_cf").can_serve(sparse.history("r"))
    assert not lineup_of(sparse, "hot", "adaptive").can_serve(sparse.history("r"))
    assert not lineup_of(sparse, length=2).can_serve(sparse.history("s"))


def test_the_fallback_is_the_most_clicked_new_item_even_without_candidates(sparse):
    assert ids(lineup_of(sparse).fallback(sparse.history("s"))) == ["b"]
    assert ids(lineup_of(sparse, length=3).fallback(sparse.history("q"))) == ["d", "e"]


def test_the_adaptive_arm_moves_from_rel_cf_to_ser_cf(model):
    lineup, shares = lineup_of(model, "rel_cf", "ser_cf", "adaptive"), []
    histories = [history for history in map(model.history, model.users) if lineup.can_serve(history)]
    ends = [[ids(lineup.recommend(arm, history)) for history in histories] for arm in ("rel_cf", "ser_cf")]
    for curiosity in (0, 0.25, 0.5, 0.75, 1):
        picks = [ids(lineup.recommend("adaptive", history, curiosity=curiosity)) for history in histories]
        shares.append([np.mean(np.equal(picks, end)) for end in ends])
    like_rel_cf, like_ser_cf = np.transpose(shares)

    assert like_rel_cf[0] == like_ser_cf[-1] == 1
    assert all(np.diff(like_rel_cf) < 0)
    assert all(np.diff(like_ser_cf) > 0)


def test_the_random_arm_is_even_over_new_candidates(model):
    lineup, history = lineup_of(model, "random"), model.history(model.users[0])
    drawn = Counter(lineup.recommend("random", history, key=str(key))[0].item_id for key in range(6000))
    candidates = set(np.flatnonzero(model.clickers >= 2).tolist()) - set(history.items.tolist())

    assert set(drawn) == {model.items[item] for item in candidates}
    assert chisquare(list(drawn.values())).pvalue > 0.01


def test_measures_worked_on_paper(sparse):
    """The person clicked c a week before a. Of b's clickers, p has a, 7 days off; q has a and c, 14 and 1."""
    history = sparse.history(clicks=[("c", logs.at(20)), ("a", logs.at(27))])

    measures = lineup_of(sparse).measures(history, ["b"])

    assert tuple(measures) == MEASURES
    assert measures["relevance"] == pytest.approx((1 / sqrt(2 * 2) + 2 / sqrt(2 * 3)) / 2)
    assert measures["novelty"] == pytest.approx(1 - log(3) / log(5))
    assert measures["unexpectedness"] == 0.5
    assert measures["timeliness"] == pytest.approx((1 / 2 + max(1 / 3, 1 / 2 / (1 + 1 / 7))) / 2)
    assert [lineup_of(sparse).measures(history, [item])["unexpectedness"] for item in "de"] == [0, 0.5]


def test_serendipity_weighs_the_standardised_measures_by_the_papers_coefficients(model):
    lineup, generator = lineup_of(model), np.random.default_rng(5)
    users, items = (
        generator.integers(len(model.users), size=3000),
        generator.choice(model.log.user_items, 3000),
    )
    measured = [
        lineup.measures(model.history(model.users[u]), [model.items[i]])
        for u, i in zip(users, items, strict=True)
    ]
    values = np.array([list(row.values()) for row in measured])
    parts = (values[:, :4] - values[:, :4].mean(axis=0)) / values[:, :4].std(axis=0)

    assert ((values[:, :4] >= 0) & (values[:, :4] <= 1)).all()
    assert np.linalg.lstsq(parts, values[:, 4])[0] == pytest.approx([0.264, 0.181, 0.234, 0.369], rel=0.15)
    assert np.isfinite(list(lineup.measures(model.history(), ["1", "2"]).values())).all()


def test_offered_items_are_popular_varied_and_let_every_arm_serve(model, shop_rows, sparse):
    lineup = lineup_of(model, length=3)
    first, offered = lineup.offer(12), lineup.offer(60)

    assert offered[:12] == first
    assert len(set(offered)) == 60
    assert all(lineup.can_serve(model.history(picks=[item])) for item in offered)
    assert len({shop_rows[0][item][0] for item in first}) == 4
    assert min(model.clickers[model.items.find(item)] for item in first) > np.median(model.clickers)
    assert lineup_of(sparse).offer() == ["b", "c"]


def test_hot_never_gives_a_visitor_an_item_that_they_passed_over(model):
    lineup = lineup_of(model, length=3)
    offered = lineup.offer(1000)

    assert not set(ids(lineup.recommend("hot", model.history(picks=offered[:3])))) & set(offered)
    assert len(offered) == np.count_nonzero(model.clickers) - 3


def test_the_check_before_launch_worked_on_paper(sparse):
    check = json.loads(json.dumps(check_arms(lineup_of(sparse, "hot", "ser_cf"))))

    assert (check["users"], check["eligible"]) == (4, 0.25)
    assert [(arm["coverage"], arm["median_clickers"]) for arm in check["arms"]] == [(0.75, 2), (0.25, 2)]
    assert check["agreement"] == [{"arms": ["hot", "ser_cf"], "share": 1}]
    example = next(example for example in check["examples"] if example["user_id"] == "p")
    assert (example["recent"], example["picks"]) == (["b", "a"], {"hot": ["c"], "ser_cf": []})
    assert "Ser-CF has too little to recommend to 75%" in check["warnings"][1]
    assert "HOT and Ser-CF agree on 100%" in check["warnings"][2]


def test_the_check_gives_up_on_a_service_that_hangs(model, remote):
    remote.reply = service.hangs
    arms = [
        Arm(name="hot", algorithm="hot"),
        Arm(name="own", algorithm="http", url=remote.url, timeout_seconds=0.05),
    ]

    check = check_arms(Lineup(model, arms, 1, Sources(allowed_hosts=[remote.host])))

    assert (check["eligible"], check["arms"][1]["failures"]) == (1, {"timeout": 5})
    assert "own failed for 5 of 5 users" in check["warnings"][0]


def test_warming_up_compiles_what_serving_uses(shop_rows, model):
    from serendip.recommenders import measures
    from serendip.recommenders.arms import item_votes, rel_cf

    kernels = [
        item_votes._best,
        item_votes._has_enough,
        rel_cf._neighbours,
        rel_cf._vote,
        measures._co_clicking,
    ]
    warm_up()
    for each in (model, model_in_memory(*logs.tables(*shop_rows), ModelSettings(neighbours=5))):
        lineup = lineup_of(each)
        for history in (each.history(each.users[0]), each.history(picks=lineup.offer(3))):
            assert lineup.can_serve(history)
            for arm in PAPER_ALGORITHMS:
                lineup.measures(history, ids(lineup.recommend(arm, history)))

    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
