"""Data that break other tools: each ends in a sentence that names the cause, and the rest still appears."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.design.paper import paper_design
from serendip.stats.simulation import simulate
from tests.stats.studies import CEI, PAPER, STATEMENTS, analysed, only_model, planned, responses, warns
from tests.support.outside import shared_file


@pytest.mark.parametrize("count", [0, 1, 3])
def test_too_few_responses(count):
    analysis = analysed(
        responses().head(count).assign(finished=1.0, history_source="log"), planned(bootstrap=50)
    )
    assert analysis["sample"]["analysed"] == count
    for section in ("path_model", "moderation", "normality", "scales", "spearman"):
        assert analysis["unavailable"][section].startswith("Too few responses")
    assert ("descriptives" in analysis) == bool(count)


def test_a_table_without_any_known_column():
    analysis = analysed(pd.DataFrame({"colour": ["red", "blue"]}))
    assert "no answers to relevance" in analysis["unavailable"]["path_model"]


def test_a_constant_item():
    analysis = analysed(responses().assign(novelty=3))
    assert analysis["unavailable"]["path_model"] == "Novelty is constant: everyone has the same value."
    assert analysis["descriptives"]["novelty"]["skewness"] is None
    assert "novelty" not in analysis["spearman"]
    assert "relevance" in analysis["comparison"]


def test_a_constant_item_of_a_scale():
    analysis = analysed(responses().assign(cei_4=2))
    assert "CEI-II 4 is constant" in analysis["unavailable"]["scales"]
    assert "moderation" in analysis


def test_all_values_tied():
    table = responses()
    table.loc[table.algorithm.isin(["hot", "rel_cf"]), "relevance"] = 2
    analysis = analysed(table.assign(novelty=3))
    assert "All values of Novelty are tied" in analysis["unavailable"]["comparison.novelty"]
    assert analysis["comparison"]["relevance"]["pairs"]["hot vs rel_cf"]["p"] == 1
    assert "constant within an arm" in analysis["unavailable"]["arm_by_moderator.relevance"]


def test_arms_that_do_not_overlap():
    table = responses()
    table["novelty"] = np.where(table.algorithm == "hot", 1, table.novelty.clip(2))
    pair = analysed(table)["comparison"]["novelty"]["pairs"]["hot vs ser_cf"]
    assert pair["cliffs_delta"] == pair["cliffs_delta_ci"][0] == -1
    assert -1 < pair["cliffs_delta_ci"][1] < -0.9


def test_an_empty_arm_and_a_tiny_one():
    table = responses().query("algorithm != 'hot'").assign(finished=1.0, history_source="log")
    table = table.drop(table.query("algorithm == 'nov_cf'").index[2:])
    analysis = analysed(table)
    assert warns(analysis, "HOT is left out", "it has none")
    assert warns(analysis, "Nov-CF is left out", "it has 2")
    assert warns(analysis, "further from the planned shares")
    pair = analysis["comparison"]["novelty"]["pairs"]["rel_cf vs ser_cf"]
    assert pair["p_bonferroni"] == pair["p"]


def test_another_tools_finished_column_implies_neither_the_papers_arms_nor_its_questions():
    table = responses().query("algorithm in ('hot', 'ser_cf')").assign(**dict.fromkeys(CEI, np.nan))
    analysis = analysed(table.assign(finished=1.0))
    assert list(analysis["randomisation"]["assignment"]["counts"]) == ["hot", "ser_cf"]
    assert analysis == analysed(table)


def test_too_few_bootstrap_samples_are_not_credited_with_the_intervals():
    few, none = (analysed(responses(), planned(bootstrap=samples)) for samples in (30, 0))
    assert few["path_model"] == none["path_model"]
    assert few["moderation"] == none["moderation"]


def test_a_single_arm():
    analysis = analysed(responses().assign(algorithm="hot"))
    assert "only one has" in analysis["unavailable"]["comparison"]
    assert "only one arm" in analysis["unavailable"]["randomisation"]


def test_a_tiny_group_is_left_out_of_the_multi_group_test():
    table = responses()
    table.loc[table.query("gender == 'other'").index[4:], "gender"] = None
    analysis = analysed(table)
    assert analysis["multi_group"]["gender"]["left_out"] == {"other": 4}
    assert analysis["multi_group"]["gender"]["df_difference"] == 17
    assert warns(analysis, "“Another gender” of Gender", "Too few responses")


def test_groups_that_cannot_be_formed():
    analysis = analysed(responses().assign(gender="female", age=20))
    assert "Fewer than two groups of Gender" in analysis["unavailable"]["multi_group.gender"]
    assert "nobody is below 20" in analysis["unavailable"]["multi_group.age"]
    assert "curiosity" in analysis["multi_group"]


def test_a_singular_covariance_matrix():
    table = responses()
    analysis = analysed(table.assign(timeliness=6 - table.relevance))
    assert "singular: among Relevance and Timeliness" in analysis["unavailable"]["path_model"]
    assert "comparison" in analysis


@pytest.mark.parametrize(
    ("syntax", "cause"),
    [
        ("f =~ novelty + relevance", "it has 4 free parameters, but its variables have only 3"),
        ("f =~ NA*cei_1 + cei_2 + cei_3 + cei_4 + cei_5", "the data cannot determine 'f =~ cei_1'"),
        (
            "serendipity ~ novelty; satisfaction ~ serendipity + novelty; serendipity ~~ satisfaction\n"
            "purchase_intention ~ satisfaction",
            "the data cannot determine",
        ),
    ],
)
def test_an_unidentified_model(syntax, cause):
    analysis = analysed(responses(), only_model(syntax))
    assert analysis["unavailable"]["path_model"].startswith("The model is not identified")
    assert cause in analysis["unavailable"]["path_model"]
    assert "comparison" in analysis


def test_a_model_that_does_not_converge():
    # Two indicators are exactly uncorrelated, so the likelihood rises for ever with the third one's loading.
    first, second = np.array([(a, b) for a in (1, 2, 3) for b in (0, 1, 2)] * 12).T
    noise = np.repeat([0, 1] * 6, 9)
    table = pd.DataFrame({"cei_1": first, "cei_2": second + 1, "cei_3": (first + second + noise).clip(1, 5)})
    analysis = analysed(table, only_model("f =~ cei_3 + cei_1 + cei_2"))
    assert analysis["unavailable"]["path_model"].startswith(
        ("The model did not converge", "The model is not id")
    )


def test_an_item_against_its_scale_is_named_and_not_reversed():
    table = responses()
    analysis = analysed(table.assign(cei_6=6 - table.cei_6))
    assert warns(analysis, "CEI-II 6 correlates negatively with the rest of Curiosity")
    assert analysis["scales"]["curiosity"]["item_total"]["cei_6"] < 0


def test_a_low_alpha_is_a_warning_but_not_for_two_items():
    design = planned(paper_design(tipi=True))
    rng = np.random.default_rng(1)
    table = responses().assign(**{item: rng.integers(1, 6, 480) for item in [*CEI[3:], "tipi_1", "tipi_6"]})
    analysis = analysed(table, design)
    assert warns(analysis, "Curiosity has a low reliability (α = .")
    assert analysis["scales"]["extraversion"]["alpha"] < 0.3
    assert not warns(analysis, "Extraversion has a low reliability")


def test_expected_counts_under_five():
    table = responses().head(80).assign(revisited=lambda t: (t.index < 9) & (t.algorithm != "hot"))
    analysis = analysed(table)
    assert warns(analysis, "revisits", "expected counts under 5")
    assert 0 < analysis["revisit"]["p_permutation"] <= 1
    assert "needs 10 people with one" in analysis["unavailable"]["behaviour"]


def test_nobody_revisited():
    analysis = analysed(responses().assign(revisited=0))
    assert "the same for everyone" in analysis["unavailable"]["revisit"]


def test_a_behaviour_that_the_perceptions_predict_perfectly():
    analysis = analysed(responses().assign(revisited=lambda table: table.serendipity > 3))
    assert "perfectly" in analysis["unavailable"]["behaviour"]


def test_several_rows_per_person():
    table = responses().assign(participant=[str(row // 2) for row in range(480)])
    assert analysed(table)["sample"]["excluded"]["duplicate"] == 240
    kept = analysed(table, planned(screening={"duplicates": False, "straight_lines": False}))
    assert warns(kept, "several rows per person: 240")


def test_failed_bootstrap_samples_are_dropped_and_counted():
    table = responses().head(60).assign(novelty=lambda t: np.where(t.index == 0, 5, 2))
    analysis = analysed(table, only_model("serendipity ~ novelty + relevance", bootstrap=1000))
    assert analysis["path_model"]["bootstrap"]["failed"] == pytest.approx(1000 * (59 / 60) ** 60, abs=50)
    assert warns(analysis, "bootstrap samples could not be estimated")


def test_a_model_that_fits_very_badly_still_converges_in_every_sample():
    # On these rows, Fisher scoring alone gives up on one sample in eight.
    table = pd.read_csv(shared_file("data/taobao-serendipity/four-arm-study.csv"), nrows=400)
    design = only_model("f =~ relevance + cei_7 + novelty; g =~ cei_8 + timeliness + cei_9", bootstrap=200)
    model = analysed(table, design)["path_model"]
    assert model["fit"]["rmsea"] > 0.2
    assert model["bootstrap"]["failed"] == 0


def test_a_tiny_bootstrap_falls_back_on_normal_theory():
    analysis = analysed(responses(), planned(bootstrap=3))
    assert warns(analysis, "come from normal theory")
    assert "p_bootstrap" not in analysis["path_model"]["paths"]["novelty -> serendipity"]


def test_without_the_curiosity_scale_the_rest_is_the_same():
    table = responses()
    analysis = analysed(table.drop(columns=CEI))
    assert analysis["unavailable"]["moderation"] == "The data have no answers to cei_1, cei_2 and 8 more."
    assert analysis["path_model"] == analysed(table)["path_model"]
    assert analysed(table.assign(**dict.fromkeys(CEI, np.nan))) == analysis


def test_nullable_integers_and_any_index_give_the_same_result():
    table = responses()
    assert analysed(table.convert_dtypes().set_axis(["row"] * len(table))) == analysed(table)


def test_optional_questions_that_nobody_answered():
    analysis = analysed(responses().assign(finished=1.0, history_source="log", gender=None, age=np.nan))
    assert "known in fewer than two arms" in analysis["unavailable"]["randomisation.balance.gender"]
    assert list(analysis["randomisation"]["balance"]) == list(analysis["multi_group"]) == ["curiosity"]


POOL = simulate(PAPER, 90).assign(
    finished=1.0,
    last_step="complete",
    fallback=[0.0, 0.0, 1.0] * 30,
    history_source=["log", "picks"] * 45,
    history_size=5.0,
    measure_novelty=np.arange(90.0),
)


@given(
    count=st.integers(0, 90),
    coarse=st.lists(st.sampled_from(STATEMENTS + CEI), max_size=19),
    emptied=st.lists(st.sampled_from(list(POOL)), max_size=3),
    dropped=st.lists(st.sampled_from(list(POOL)), max_size=3),
    ceiling=st.integers(1, 3),
    blank=st.sampled_from([0, 0.01, 0.2]),
    rule=st.sampled_from(["keep", "paper", "p001"]),
)
def test_any_small_and_damaged_table_gives_strict_json(count, coarse, emptied, dropped, ceiling, blank, rule):
    table = POOL.head(count).copy()
    for name in coarse:
        table[name] = table[name].clip(upper=ceiling)
    table = table.mask(np.random.default_rng(count).random(table.shape) < blank)
    table = table.assign(**dict.fromkeys(emptied, np.nan)).drop(columns=dropped)
    sample = analysed(table, planned(bootstrap=45, screening={"outliers": rule}))["sample"]
    assert sample["analysed"] + sum(sample["excluded"].values()) == count


def test_a_moderator_that_follows_from_a_path_is_named_as_the_reason_for_not_testing_it():
    analysis = analysed(responses(), planned(moderator="satisfaction"))
    assert warns(analysis, "Novelty → Serendipity", "the moderator, Satisfaction, is an end of that path")
    assert not warns(analysis, "no such path")


def test_omega_of_an_own_factor_is_the_same_with_an_indicator_worded_the_other_way():
    design = only_model("f =~ cei_1 + cei_3 + cei_5 + cei_7", cfa=["curiosity"])
    table = responses()
    plain, flipped = (analysed(each, design) for each in (table, table.assign(cei_3=6 - table["cei_3"])))
    assert flipped["path_model"]["factors"]["f"] == pytest.approx(
        plain["path_model"]["factors"]["f"], rel=1e-4
    )
    # A scale's own omega is that of its score, in which nothing is reversed unasked.
    before, after = (
        each["cfa"]["curiosity"]["one_factor"]["factors"]["curiosity"] for each in (plain, flipped)
    )
    assert after["omega"] < before["omega"] - 0.02


def test_rounding_error_in_a_measure_breaks_no_ties():
    table = responses()
    exact = np.where(table["novelty"] > 3, 0.3, 0.1)
    noisy = np.where(table["novelty"] > 4, 0.1 + 0.2, exact)
    first, second = (analysed(table.assign(measure_novelty=each))["measures"] for each in (exact, noisy))
    assert first == second


def test_arms_that_happen_to_be_alike_do_not_get_a_narrow_interval():
    half = responses().dropna(subset=STATEMENTS).head(24)
    table = pd.concat([half.assign(algorithm=arm) for arm in ("hot", "ser_cf")], ignore_index=True)
    test = analysed(table)["comparison"]["novelty"]
    assert test["epsilon_squared"] == pytest.approx(0)
    assert test["epsilon_squared_ci"][0] == 0
    assert test["epsilon_squared_ci"][1] > 0.1


def test_the_explained_variance_of_an_indicator_is_not_set_beside_the_paper_s():
    model = "liking =~ satisfaction + purchase_intention\nserendipity ~ novelty\nliking ~ serendipity"
    assert list(analysed(responses(), only_model(model))["replication"]["r2"]) == ["serendipity"]
