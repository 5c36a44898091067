import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from serendip.design.document import design_to_data, revise
from serendip.design.paper import paper_design
from serendip.stats.scoring import score
from serendip.stats.screening import screen
from serendip.stats.simulation import simulate
from tests.stats.studies import PAPER, STATEMENTS, analysed, planned, responses


def reasons(table, design=PAPER):
    return screen(table, design)["exclusion"].fillna("").tolist()


def test_scales_are_means_with_reversed_items_turned():
    table = pd.DataFrame(
        {"rec_similarity": [1, 4], "tipi_1": [7, 2], "tipi_6": [2, None], "curiosity": [9, 9]}
    )
    scored = score(table, paper_design(tipi=True))
    assert scored["rec_diversity"].tolist() == [5, 2]
    assert scored["extraversion"].tolist() == pytest.approx([6.5, np.nan], nan_ok=True)
    assert "curiosity" not in scored
    assert "rec_diversity" not in table


def test_each_row_is_under_the_first_rule_that_it_breaks():
    pages = design_to_data(PAPER)["pages"]
    pages[0]["questions"].append(pages[0]["questions"][0] | {"name": "check", "expected": 2})
    design = planned(revise(PAPER, pages=pages), screening={"minimum_seconds": 30})
    table = simulate(design, 10).assign(duration=60.0, manual_exclusion=None)
    table["participant"] = ["a", "a", "a", "b", "b", None, "", " ", "c", ""]
    table.loc[0, "cei_3"] = np.nan
    table.loc[[2, 3], STATEMENTS] = 4
    table.loc[[3, 5], "check"] = 5
    table.loc[[5, 6], "duration"] = 29
    table.loc[[6, 7], "manual_exclusion"] = "A colleague"
    table.loc[8, ["age", "gender", "duration"]] = None
    assert reasons(table, design) == [
        *("incomplete", "", "duplicate", "straight_line", "duplicate"),
        *("attention_check", "too_fast", "manual", "", ""),
    ]
    assert screen(table, design)["outlier"].notna().tolist() == [
        not reason for reason in reasons(table, design)
    ]


def test_a_blank_trait_makes_a_row_incomplete_only_when_it_is_the_moderator():
    design = paper_design(tipi=True)
    table = simulate(design, 3)
    table.loc[1, "tipi_5"] = np.nan
    assert reasons(table, design) == ["", "", ""]
    assert reasons(table, planned(design, moderator="openness")) == ["", "incomplete", ""]


def test_people_who_have_not_reached_a_page_are_incomplete_even_if_nobody_has():
    table = simulate(PAPER, 2).assign(finished=0.0, history_source="log")
    table[[f"cei_{i}" for i in range(1, 11)]] = np.nan
    assert reasons(table) == ["incomplete", "incomplete"]


def squared_distances(values):
    centred = values - values.mean(axis=0)
    return (centred @ np.linalg.inv(np.cov(values.T, bias=True)) * centred).sum(axis=1)


def outliers_one_cut_at_a_time(values):
    distances, out = squared_distances(values).round(8), np.zeros(len(values), bool)
    for cut in np.unique(distances)[::-1]:
        n = (~out).sum()
        excess = np.mean(squared_distances(values[~out]) ** 2) - 99 * (n - 1) / (n + 1)
        if excess / np.sqrt(8 * 99 / n) <= 1.96 or np.mean(distances >= cut) > 0.05:
            break
        out = distances >= cut
    return out


@given(
    seed=st.integers(0, 1000),
    count=st.sampled_from([40, 300, 3500]),
    careless=st.sampled_from([0, 0.05, 0.2]),
)
def test_outliers_are_those_that_recomputing_after_every_cut_finds(seed, count, careless):
    rng = np.random.default_rng(seed)
    values = (3 + rng.normal(size=(count, 1)) + rng.normal(0, 0.6, (count, 9))).round().clip(1, 5)
    odd = rng.random(count) < careless
    values[odd] = rng.integers(1, 6, (60, 9))[rng.integers(60, size=odd.sum())]
    found = screen(pd.DataFrame(values, columns=STATEMENTS), UNSCREENED)["outlier"]
    assert found.tolist() == outliers_one_cut_at_a_time(values).tolist()


UNSCREENED = planned(screening={"straight_lines": False})


def test_the_p001_rule_cuts_at_the_chi_square_quantile():
    table = simulate(PAPER, 3000)
    table.loc[:29, STATEMENTS] = np.random.default_rng(1).integers(1, 6, (30, 9))
    flags = screen(table, planned(screening={"straight_lines": False, "outliers": "p001"}))
    expected = squared_distances(table[STATEMENTS].to_numpy()) > stats.chi2.isf(0.001, 9)
    assert expected.any()
    assert (flags["exclusion"] == "outlier").tolist() == expected.tolist()


def test_dropping_outliers_swaps_the_main_and_the_alternative_results():
    table = responses()
    table.loc[:14, STATEMENTS] = np.random.default_rng(1).choice([1, 5], (15, 9))
    kept, dropped = analysed(table), analysed(table, planned(screening={"outliers": "paper"}))
    assert dropped["sample"]["excluded"]["outlier"] == kept["without_outliers"]["removed"] > 0
    assert dropped["path_model"]["paths"] == kept["without_outliers"]["path_model"]["paths"]
    assert dropped["comparison"] == kept["sensitivity"]["comparison"]
    assert dropped["sensitivity"]["comparison"] == kept["comparison"]
    assert dropped["sensitivity"]["alternative"] == "with_outliers"
    assert kept["sensitivity"]["checked"] == 17 + 3 + 9 * 7
