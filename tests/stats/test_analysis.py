"""The analysis as a whole: other designs than the paper's, a study's own records, and repeatability."""

import json
import subprocess
import sys
from typing import get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from serendip.design.document import design_from_data, design_to_data
from serendip.design.paper import paper_design
from serendip.stats.analysis import analyse
from serendip.stats.bootstrap import bias_corrected, resampled_covariances
from serendip.stats.cases import Cases
from serendip.stats.contingency import compare_rates
from serendip.stats.population import Population
from serendip.stats.rank_tests import rank_test
from serendip.stats.results import Analysis
from serendip.stats.simulation import simulate
from tests.stats.studies import FIXTURES, PAPER, analysed, planned, responses, warns


def music_design():
    def item(name, **more):
        return {"kind": "likert", "name": name, "text": name, "anchors": list("1234567"), **more}

    about_the_list = [item(name) for name in ("fresh_1", "fresh_2", "stale", "trust", "joy")]
    country = {
        "kind": "choice",
        "name": "country",
        "text": "?",
        "options": [{"value": v, "text": v} for v in "abc"],
    }
    return design_from_data(
        {
            "title": "Playlists",
            "ethics": design_to_data(PAPER)["ethics"],
            "arms": [
                {"name": "old", "algorithm": "hot"},
                {"name": "new", "algorithm": "random", "weight": 3},
            ],
            "pages": [
                {"name": "list", "title": "List", "shows_item": True, "questions": about_the_list},
                {
                    "name": "you",
                    "title": "You",
                    "questions": [item("fan"), country, item("effort", required=False)],
                },
            ],
            "scales": [{"name": "fresh", "items": ["fresh_1", "fresh_2", "stale"], "reversed": ["stale"]}],
            "analysis": {
                "model": "trust ~ fresh; joy ~ trust + effort",
                "moderator": "fan",
                "moderated_paths": [
                    {"cause": "fresh", "effect": "trust"},
                    {"cause": "fresh", "effect": "joy"},
                ],
                "groups": ["country", "fan"],
                "mediator": "trust",
                "outcome": "joy",
                "bootstrap": 100,
            },
        }
    )


def test_a_design_of_ones_own():
    design = music_design()
    truth = Population(
        {"trust": {"fresh": 0.4}, "joy": {"trust": 0.5}},
        interactions={("fresh", "trust"): 0.15},
        moderator="fan",
        arm_effects={"fresh": {"new": 0.6}},
    )
    table = simulate(design, 20_000, population=truth)
    table.loc[:99, "effort"] = np.nan
    analysis = analysed(table, design)
    assert analysis["perceptions"] == list(analysis["comparison"]) == ["fresh", "trust", "joy"]
    assert analysis["sample"]["excluded"]["incomplete"] == 0
    assert analysis["path_model"]["indirect"]["fresh -> joy"]["standardized"] == pytest.approx(0.2, abs=0.02)
    assert analysis["moderation"]["interactions"]["fan x fresh -> trust"]["estimate"] == pytest.approx(
        0.15, abs=0.02
    )
    assert analysis["arm_effects"]["arms"]["new"]["share"] == pytest.approx(1, abs=0.2)
    assert analysis["randomisation"]["assignment"]["expected"] == {"old": 5000, "new": 15_000}
    assert list(analysis["multi_group"]["country"]["sizes"]) == ["a", "b", "c"]
    assert min(analysis["scales"]["fresh"]["item_total"].values()) > 0.4
    assert warns(analysis, "moderation of Fresh → Joy was not tested")
    assert warns(analysis, "left one of its optional questions blank")
    assert list(analysis["unavailable"]) == ["replication"]


def test_any_trait_can_be_the_moderator():
    design = planned(paper_design(tipi=True), moderator="openness")
    truth = Population({"serendipity": {"novelty": 0.3}}, {}, {("novelty", "serendipity"): 0.2}, "openness")
    screen = analysed(simulate(design, 3000, population=truth), design)["moderation"]["screen"]
    assert [key for key, each in screen.items() if each["p_holm"] < 0.05] == [
        "openness x novelty -> serendipity"
    ]


def test_arms_that_the_design_lacks_are_compared():
    table = responses().replace({"algorithm": {"hot": "Old one", "rel_cf": "BPR", "nov_cf": None}})
    analysis = analysed(table)
    assert analysis["arms"] == ["ser_cf", "BPR", "Old one"]
    assert list(analysis["comparison"]["novelty"]["pairs"]) == [
        "BPR vs Old one",
        "BPR vs ser_cf",
        "Old one vs ser_cf",
    ]
    assert analysis["sample"]["without_arm"] > 0
    assert analysis["path_model"] == analysed(responses())["path_model"]


@pytest.fixture(scope="module")
def fielded():
    table, rng = simulate(PAPER, 1200), np.random.default_rng(1)
    stopped = (table.algorithm == "nov_cf") & (table.index < 360)
    table.loc[stopped, "cei_1"] = np.nan
    return table.assign(
        finished=1.0 - stopped,
        last_step=np.where(stopped, "cei", "complete"),
        fallback=1.0 * ((table.algorithm == "ser_cf") & (table.index < 400)),
        history_source=np.where(table.index % 3, "log", "picks"),
        history_size=np.where(table.index % 3, 40, 5),
        measure_novelty=table.novelty + rng.normal(0, 2, 1200),
        measure_relevance=0.0,
        opened_item=1.0 * (rng.random(1200) < 0.3),
    )


def test_drop_out_from_one_arm_shows(fielded):
    analysis = analysed(fielded)
    assert analysis["randomisation"]["dropout"]["arms"]["nov_cf"]["rate"] == 0.3
    assert analysis["randomisation"]["stopped_at"]["nov_cf"] == {"cei": 90}
    assert analysis["randomisation"]["assignment"]["p"] == 1
    assert warns(analysis, "Drop-out differs between the arms", "30% in Nov-CF")


def test_fallbacks_stay_in_their_arm_and_are_also_left_out(fielded):
    analysis = analysed(fielded)
    assert analysis["fallback"]["failures"]["ser_cf"]["count"] == 100
    assert analysis["comparison"]["novelty"]["groups"]["ser_cf"]["n"] > 290
    assert (
        analysis["fallback"]["without"]["comparison"]
        == analysed(fielded.query("fallback == 0"))["comparison"]
    )
    assert warns(analysis, "Ser-CF failed for 100 of 300")


def test_history_sources_and_offline_measures(fielded):
    analysis = analysed(fielded, planned(screening={"straight_lines": False}))
    rows = fielded.query("finished == 1")
    sources = analysis["history_sources"]
    assert sources["median_size"] == {"log": 40, "picks": 5}
    by_source = [group for _, group in rows.groupby("history_source").novelty]
    assert sources["comparison"]["novelty"]["p"] == pytest.approx(stats.kruskal(*by_source).pvalue)
    assert analysis["measures"]["novelty"]["rho"] == pytest.approx(
        stats.spearmanr(rows.novelty, rows.measure_novelty)[0]
    )
    assert "constant" in analysis["unavailable"]["measures.relevance"]


def test_a_change_of_verdict_is_listed(fielded):
    table = fielded.assign(pur_diversity=fielded.pur_diversity.mask(fielded.fallback == 1, 5))
    changed = analysed(table)["fallback"]["without"]["changed"]
    assert ("comparison", "pur_diversity") in [(change["kind"], change["name"]) for change in changed]


def test_the_result_has_the_declared_shape(fielded):
    analysis = analysed(fielded, planned(bootstrap=50, cfa=["curiosity"]))
    assert set(analysis) == set(Analysis.__annotations__)
    assert shape_faults(analysis, Analysis) == []


def shape_faults(value, kind, place=""):
    hints = get_type_hints(kind) if is_typeddict(kind) else None
    if hints:
        wrong = [
            f"{place}.{key}" for key in (kind.__required_keys__ - set(value)) | (set(value) - set(hints))
        ]
        return wrong or [
            fault for key in value for fault in shape_faults(value[key], hints[key], f"{place}.{key}")
        ]
    if get_origin(kind) in (dict, list):
        entries = value.items() if get_origin(kind) is dict else enumerate(value)
        return [
            f for key, entry in entries for f in shape_faults(entry, get_args(kind)[-1], f"{place}.{key}")
        ]
    return [place] if kind in (int, float, bool, str) and type(value) is not kind else []


def test_the_seed_changes_only_the_bootstrap():
    first, again, other = (analysed(responses(), planned(bootstrap=100, seed=seed)) for seed in (1, 1, 2))
    assert first == again
    one, two = (each["path_model"]["paths"]["novelty -> serendipity"] for each in (first, other))
    assert one["ci"] != two["ci"]
    assert one["estimate"] == two["estimate"]


def test_another_process_gives_the_same_bytes_without_slow_imports():
    code = f"""
import json, sys, pandas
from serendip.design.paper import paper_design
from serendip.stats.analysis import analyse
print(json.dumps(analyse(pandas.read_csv({str(FIXTURES / "responses.csv")!r}), paper_design())))
sys.exit(", ".join({{"semopy", "scipy.stats", "matplotlib"}} & set(sys.modules)) or 0)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.strip() == json.dumps(analyse(responses(), PAPER))


def test_progress_runs_from_nothing_to_all():
    shares = []
    analyse(responses(), planned(), lambda share, step: shares.append(share))
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))


def test_resampling_by_blocks_spreads_like_resampling_rows():
    rng = np.random.default_rng(1)
    values = rng.exponential(size=(700, 2)).cumsum(axis=1)
    values = values[values[:, 0].argsort()]
    ours = np.concatenate(list(resampled_covariances(values, 2000, rng)))[:, 0, 1]
    plain = [np.cov(values[rng.integers(700, size=700)].T)[0, 1] for _ in range(2000)]
    assert stats.ks_2samp(ours, plain).pvalue > 0.01


@pytest.mark.parametrize("samples", [40, 100, 500])
def test_the_bootstrap_p_is_below_5_percent_just_when_the_interval_excludes_zero(samples):
    shifts = np.linspace(-5, 5, 2001)
    draws = np.random.default_rng(1).gamma(9, 1 / 3, (samples, len(shifts))) - 3 + shifts
    found = bias_corrected(shifts, draws)
    assert ((found.p < 0.05) == (found.limits.prod(axis=1) > 0)).all()


@given(st.lists(st.lists(st.integers(1, 5), min_size=5, max_size=30), min_size=2, max_size=5))
def test_rank_tests_are_scipys(groups):
    groups[0][:2] = 1, 2
    arms = [f"arm {number}" for number, group in enumerate(groups) for _ in group]
    cases = Cases.of(pd.DataFrame({"algorithm": arms, "novelty": np.concatenate(groups)}), PAPER)
    test = rank_test(cases, "novelty", cases.groups("algorithm"))
    assert test["h"] == pytest.approx(stats.kruskal(*groups).statistic, abs=1e-9)
    expected = stats.mannwhitneyu(*groups[:2], use_continuity=False, method="asymptotic")
    pair = test["pairs"]["arm 0 vs arm 1"]
    assert (pair["u"], pair["p"]) == pytest.approx(tuple(expected))
    assert -1 <= pair["cliffs_delta_ci"][0] <= pair["cliffs_delta"] <= pair["cliffs_delta_ci"][1] <= 1
    assert test["epsilon_squared_ci"][0] <= test["epsilon_squared"] <= test["epsilon_squared_ci"][1]


def test_the_permutation_p_is_near_the_exact_one():
    table = pd.DataFrame({"algorithm": ["a"] * 12 + ["b"] * 12, "revisited": [1] * 6 + [0] * 17 + [1]})
    cases = Cases.of(table, PAPER)
    rates = compare_rates(cases, cases.groups("algorithm"), "revisited", "revisits")
    assert rates["p_permutation"] == pytest.approx(stats.fisher_exact([[6, 6], [1, 11]]).pvalue, abs=0.008)
    newcombe = confint_proportions_2indep(6, 12, 1, 12, method="newcomb")
    assert rates["differences"]["a vs b"]["ci"] == pytest.approx(newcombe)
