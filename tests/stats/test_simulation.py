"""Estimates recover a known truth, intervals cover it, and null tests reject 5% of the time."""

from itertools import pairwise

import numpy as np
import pytest

from serendip.design import paper
from serendip.design.model_syntax import parse_model
from serendip.errors import SerendipError
from serendip.stats.arm_effects import arm_effects
from serendip.stats.cases import Cases
from serendip.stats.comparison import arm_by_moderator, compare_arms
from serendip.stats.contingency import compare_rates
from serendip.stats.moderation import moderation
from serendip.stats.multi_group import multi_group
from serendip.stats.path_models import main_model
from serendip.stats.population import Population, paper_population
from serendip.stats.sem.estimation import fit_model
from serendip.stats.simulation import simulate
from tests.stats.studies import PAPER, analysed, planned

MODEL = parse_model(paper.PUBLISHED_MODEL)
TRUTH = paper_population(PAPER)
NO_EFFECTS = Population(TRUTH.coefficients, TRUTH.correlations)


def studies(population, count, size, design):
    """Many studies, and all of them as one."""
    pool = Cases.of(simulate(design, count * size, population=population), design)
    return [pool.take(np.arange(pool.n) // size == study) for study in range(count)], pool


def covers(interval, value):
    return interval[0] <= value <= interval[1]


def test_the_papers_coefficients_are_recovered():
    analysis = analysed(simulate(PAPER, 60_000))
    replication = analysis["replication"]
    assert len(replication["paths"]) == 17
    assert len(replication["interactions"]) == 3
    for part in ("paths", "interactions", "r2"):
        for key, each in replication[part].items():
            assert each["value"] == pytest.approx(each["paper"], abs=0.016), key
    assert analysis["scales"]["curiosity"]["alpha"] == pytest.approx(0.876, abs=0.01)
    assert analysis["comparison"]["satisfaction"]["outperforms"]["ser_cf"] == ["hot", "rel_cf", "nov_cf"]
    assert analysis["revisit"]["arms"]["nov_cf"]["rate"] == pytest.approx(0.061, abs=0.01)


def test_bootstrap_intervals_cover_95_percent():
    samples, _ = studies(NO_EFFECTS, 150, 400, planned(bootstrap=500))
    direct, indirect = [], []
    for cases in samples:
        model = main_model(cases, fit_model(cases, MODEL))
        beta = TRUTH.coefficients
        direct += [
            covers(p["standardized_ci"], beta[p["effect"]][p["cause"]]) for p in model["paths"].values()
        ]
        for route in model["specific_indirect"].values():
            chain = [route["cause"], *route["through"], route["effect"]]
            truth = np.prod([beta[effect][cause] for cause, effect in pairwise(chain)])
            indirect.append(covers(route["ci"], truth))
    print(f"coverage: paths {np.mean(direct):.3f}, indirect {np.mean(indirect):.3f}")
    assert np.mean(direct) == pytest.approx(0.95, abs=0.017)
    assert np.mean(indirect) == pytest.approx(0.95, abs=0.017)


def test_intervals_of_differences_between_arms_cover_95_percent():
    samples, pool = studies(TRUTH, 150, 400, planned(bootstrap=300))
    truth, mediated = compare_arms(pool), arm_effects(pool)["arms"]
    covered = {"cliffs_delta": [], "mean_difference": [], "through_mediator": []}
    for cases in samples:
        for name, test in compare_arms(cases).items():
            for key, pair in test["pairs"].items():
                for size in ("cliffs_delta", "mean_difference"):
                    covered[size].append(covers(pair[f"{size}_ci"], truth[name]["pairs"][key][size]))
        for arm, effects in arm_effects(cases)["arms"].items():
            through = effects["through_mediator"]["ci"], mediated[arm]["through_mediator"]["estimate"]
            covered["through_mediator"].append(covers(*through))
    shares = {size: np.mean(hits).round(3) for size, hits in covered.items()}
    print("coverage:", shares)
    assert shares == pytest.approx(dict.fromkeys(covered, 0.95), abs=0.025)


def test_null_comparisons_reject_5_percent():
    samples, _ = studies(NO_EFFECTS, 400, 500, planned())
    p = {name: [] for name in ("arms", "pairs", "dunn", "slopes", "revisit", "groups", "moderation", "fit")}
    for cases in samples:
        for test in compare_arms(cases).values():
            p["arms"].append(test["p"])
            p["pairs"] += [pair["p"] for pair in test["pairs"].values()]
            p["dunn"] += [pair["dunn_p"] for pair in test["pairs"].values()]
        p["slopes"] += [test["p"] for test in arm_by_moderator(cases).values()]
        p["revisit"].append(compare_rates(cases, cases.groups("algorithm"), "revisited", "revisits")["p"])
        main = fit_model(cases, MODEL)
        p["groups"].append(multi_group(cases, main, "age")["p"])
        moderated = moderation(cases, main, planned_only=True)
        p["moderation"] += [product["p"] for product in moderated["interactions"].values()]
        p["fit"].append(moderated["fit"]["p"])
    rates = {name: np.mean(np.array(values) < 0.05).round(3) for name, values in p.items()}
    print("rejections:", rates)
    for name, rate in rates.items():
        assert rate == pytest.approx(0.05, abs=0.015 if len(p[name]) > 3000 else 0.035), name


def test_the_same_seed_simulates_the_same_responses():
    assert simulate(PAPER, 50, seed=3).equals(simulate(PAPER, 50, seed=3))
    assert not simulate(PAPER, 50, seed=3).equals(simulate(PAPER, 50, seed=4))


def test_given_arms_are_kept_and_answers_stay_on_the_scale():
    table = simulate(PAPER, 2000, arms=["ser_cf", "hot"] * 1000)
    assert table["algorithm"].tolist()[:3] == ["ser_cf", "hot", "ser_cf"]
    assert set(table["serendipity"]) == set(table["cei_1"]) == {1, 2, 3, 4, 5}


@pytest.mark.parametrize(
    ("population", "message"),
    [
        (Population({"satisfaction": {"novelty": 0.8, "relevance": 0.8}}), "impossible together"),
        (Population({"satisfaction": {"age": 0.1}}), "'age' is not a Likert item"),
        (Population({"novelty": {"relevance": 0.1}, "relevance": {"novelty": 0.1}}), "form a loop"),
    ],
)
def test_an_impossible_population_is_refused(population, message):
    with pytest.raises(SerendipError, match=message):
        simulate(PAPER, 10, population=population)
