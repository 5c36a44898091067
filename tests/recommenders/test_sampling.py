import numpy as np
import pytest

from serendip.design.arms import ModelSettings
from serendip.progress import silent
from serendip.recommenders import sampling, sequence
from serendip.recommenders.arms.base import Request
from serendip.recommenders.arms.ser_cf import SerCF
from serendip.recommenders.build import model_in_memory
from serendip.recommenders.lists import owners
from serendip.recommenders.pairs import count_co_clickers
from serendip.recommenders.similarity import find_neighbours
from serendip.recommenders.workers import Threads
from tests.recommenders import logs


def sequences_of(log):
    pairs, _, steps = find_neighbours(log, ModelSettings(), Threads(), silent)
    sizes = count_co_clickers(log, pairs, Threads(), silent)
    shared = np.flatnonzero(sizes > 1)
    return sequence.Sequences(log, steps, pairs.only(shared), sizes[shared])


def sums_of(sequences, sample=sequence.EXACT):
    return sequences.similarity(np.arange(len(sequences.co_clickers)), sample, Threads(), silent).T


def test_long_lists_match_matrix_algebra():
    """Thousands of co-clickers take the shortcuts that the small logs never reach."""
    tables = logs.tables(*logs.zipf_log(90_000, users=3500, items=90))
    log = model_in_memory(*tables, algorithms=["hot"]).log
    sequences, users = sequences_of(log), owners(log.user_start)
    reached = np.full((len(log.user_start) - 1, 90), np.nan)
    reached[users, log.user_items] = np.cumsum(sequences.step_similarity)
    clicked = (~np.isnan(reached)).astype(np.float32)
    reciprocals = 1 / np.maximum(clicked @ clicked.T, 1)
    np.fill_diagonal(reciprocals, 0)
    sums, by_size = sums_of(sequences)[0], np.argsort(-sequences.co_clickers)

    assert sequences.co_clickers.max() > 2000
    for pair in [*by_size[:60:4], *by_size[60::200]]:
        i, j = owners(sequences.pairs.pair_start)[pair], sequences.pairs.pair_neighbour[pair]
        both = clicked[:, i] * clicked[:, j]
        paths = np.fmax(reached[:, i] - reached[:, j], 0)
        assert sums[pair] == pytest.approx(paths @ (reciprocals @ both) / (both.sum() - 1), rel=1e-5)


def test_users_beyond_sixteen_bits_change_nothing(model, shop_rows):
    catalog, clicks = shop_rows
    bystanders = [(f"a{number}", "apart", logs.START) for number in range(2**16)]
    crowded = model_in_memory(*logs.tables(catalog | {"apart": ("d", "c")}, bystanders + clicks))

    for user in list(model.users)[:20]:
        picks = [dict(SerCF(each).recommend(Request(each.history(user), 5))) for each in (model, crowded)]
        assert picks[1] == pytest.approx(picks[0])


def test_listing_in_rounds_changes_nothing(model, monkeypatch):
    sequences = sequences_of(model.log)
    at_once = sums_of(sequences)
    monkeypatch.setattr(sequence, "LISTED_AT_ONCE", sequences.co_clickers.sum() / 5)

    assert np.array_equal(sums_of(sequences), at_once)


def test_a_sample_is_unbiased_and_knows_its_error(model):
    sequences = sequences_of(model.log)
    exact, sizes = sums_of(sequences)[0], sequences.co_clickers
    draws = np.array([sums_of(sequences, sequence.Sample(8, seed)) for seed in range(60)])
    long = sizes > 40
    errors = (draws[:, 0] - exact)[:, long] / np.sqrt(draws[:, 1, long].mean(axis=0))

    assert (draws[:, 0, sizes <= 9] == exact[sizes <= 9]).all()
    assert errors.size > 6000
    assert abs(errors.mean()) < 3 / np.sqrt(errors.size)
    assert 0.7 < errors.std() < 1.1


@pytest.mark.parametrize("co_clickers", [3, 16])
def test_the_recorded_agreement_is_that_with_the_exact_model(model, shop_rows, co_clickers):
    sampled = model_in_memory(*logs.tables(*shop_rows), ModelSettings(co_clickers=co_clickers))
    picks = [
        [[item for item, _ in SerCF(each).rank(Request(each.history(user), 1))] for each in (model, sampled)]
        for user in model.users
    ]
    same = [exact == estimated for exact, estimated in picks if exact]

    assert sampled.record["ser_cf"] == {
        "exact": False,
        "co_clickers": co_clickers,
        "seed": 1,
        "agreement": sum(same) / len(same),
        "users_checked": len(same),
    }
    assert (sum(same) / len(same) > 0.9) == (co_clickers == 16)


def test_only_unaffordable_work_is_sampled_and_unchecked_users_count_against_it(monkeypatch):
    tables = logs.tables(*logs.zipf_log(20_000, users=1000, items=100))
    assert model_in_memory(*tables).record["ser_cf"] == {"exact": True}
    assert model_in_memory(*tables, ModelSettings(co_clickers=5000)).record["ser_cf"] == {"exact": True}
    checked = model_in_memory(*tables, ModelSettings(co_clickers=128)).record["ser_cf"]
    monkeypatch.setattr(sampling, "AFFORDABLE_COMPARISONS", 1000)

    record = model_in_memory(*tables).record["ser_cf"]

    assert (record["exact"], record["co_clickers"]) == (False, 128)
    assert 0.8 < record["agreement"] < checked["agreement"]
    assert model_in_memory(*tables, ModelSettings(co_clickers="exact")).record["ser_cf"] == {"exact": True}
