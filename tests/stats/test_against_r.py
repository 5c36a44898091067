"""Against lavaan and R: on the public data, and on fixtures/responses.csv, which regenerate.R simulates."""

import json
import subprocess

import pytest

from serendip.design.paper import PUBLISHED_MODEL, paper_design
from serendip.stats.descriptives import lilliefors_p
from serendip.tabular.options import Source
from serendip.tabular.responses import read_responses
from tests.stats.studies import FIXTURES, analysed, from_r, mismatches, only_model, planned, responses, warns
from tests.support.outside import rscript, shared_file

ALL_ROWS = {"straight_lines": False}


@pytest.mark.parametrize(
    ("data", "reference"), [("four-arm-study", "four-arm-study"), ("umap2020_TSD_Wang", "taobao")]
)
def test_every_key_of_the_reference_results_matches(data, reference):
    table = read_responses(Source(shared_file(f"data/taobao-serendipity/{data}.csv"))).table
    expected = json.loads(shared_file(f"reference/{reference}.expected.json").read_text())
    analysis = analysed(table, paper_design(tipi=True))
    assert mismatches(expected, analysis, 2e-5, 1e-6) == []
    assert all(
        path["ci"][0] < path["estimate"] < path["ci"][1] for path in analysis["path_model"]["paths"].values()
    )


def test_what_the_reference_results_do_not_cover_matches():
    design = planned(screening=ALL_ROWS, pairwise_test="dunn", correction="holm", bootstrap=40)
    assert mismatches(from_r()["report"], analysed(responses(), design)) == []


@pytest.mark.parametrize("name", from_r()["models"])
def test_a_model_is_estimated_as_lavaan_does(name):
    expected = from_r()["models"][name]
    model = analysed(responses(), only_model(expected["syntax"], screening=ALL_ROWS))["path_model"]
    assert mismatches(expected["model"], model, 2e-4, 5e-5) == []
    covariances = {" ~~ ".join(sorted(key.split(" ~~ "))): each for key, each in model["covariances"].items()}
    assert set(covariances) == set(expected["covariances"])
    assert mismatches(expected["covariances"] or {}, covariances, 2e-4, 5e-5) == []
    assert set(model["r2"]) == set(expected["model"]["r2"])


@pytest.mark.parametrize("name", ["published", "two_outcomes", "second_order"])
def test_modification_indices_are_lavaans(name):
    expected = from_r()["models"][name]
    model = analysed(responses(), only_model(expected["syntax"], screening=ALL_ROWS))["path_model"]
    assert model["modification_indices"]
    for found in model["modification_indices"]:
        left, operator, right = found["syntax"].split()
        known = expected["modifications"]
        same = known.get(found["syntax"]) or known.get(f"{right} {operator} {left}")
        # lavaan does not list the covariance along a path. Here the reverse path has the same index.
        assert mismatches(same or {"index": known[f"{left} ~ {right}"]["index"]}, found, 1e-3) == []


def test_the_largest_modification_index_can_be_a_path_into_a_factor():
    syntax = "quality =~ relevance + novelty + serendipity; satisfaction ~ quality + timeliness"
    script = """fit <- lavaan::sem(commandArgs(TRUE)[1], read.csv(commandArgs(TRUE)[2]),
            likelihood = "wishart", fixed.x = FALSE)
        cat(subset(lavaan::modindices(fit), lhs == "quality" & op == "~" & rhs == "timeliness")$mi)"""
    command = [rscript("lavaan"), "-e", script, syntax, FIXTURES / "responses.csv"]
    expected = float(subprocess.check_output(command))
    model = analysed(responses(), only_model(syntax, screening=ALL_ROWS))["path_model"]
    largest = model["modification_indices"][0]["index"]
    found = {each["syntax"]: each["index"] for each in model["modification_indices"]}
    assert [largest, found["quality ~ timeliness"]] == pytest.approx([expected] * 2, 1e-3)


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("published", "closed_form"),
        ("constrained", "scoring"),
        ("latent", "semopy"),
        ("residual_covariance", "semopy"),
    ],
)
def test_semopy_estimates_the_models_with_factors_or_residual_covariances(name, estimator):
    design = only_model(from_r()["models"][name]["syntax"])
    assert analysed(responses(), design)["path_model"]["estimator"] == estimator


def test_a_negative_variance_is_reported_as_it_is_and_named():
    analysis = analysed(responses(), only_model(from_r()["models"]["negative_variance"]["syntax"]))
    assert warns(analysis, "novelty has a negative variance")


def test_the_factor_analysis_of_a_scale_is_lavaans():
    analysis = analysed(responses(), only_model("", cfa=["curiosity"], screening=ALL_ROWS))
    assert mismatches(from_r()["cfa"], analysis["cfa"]["curiosity"], 2e-4, 5e-5) == []


def test_groups_of_a_latent_model_share_their_loadings():
    expected = from_r()["latent_groups"]
    analysis = analysed(responses(), only_model(expected["syntax"], groups=["curiosity"], screening=ALL_ROWS))
    assert mismatches(expected["curiosity"], analysis["multi_group"]["curiosity"]) == []


def within_monte_carlo_error(expected, found):
    """A limit of 1,500 or more samples has a Monte Carlo error of under a tenth of a standard error."""
    return found["ci"] == pytest.approx(expected["ci"], abs=0.35 * expected["se"])


def test_bootstrap_intervals_of_paths_and_mediation_are_lavaans():
    design = only_model(PUBLISHED_MODEL, mediator="serendipity", screening=ALL_ROWS, bootstrap=10_000)
    analysis = analysed(responses(), design)
    model = analysis["path_model"]
    found = model["paths"] | {
        "specific": model["specific_indirect"]["novelty -> unexpectedness -> serendipity -> satisfaction"],
        "indirect": model["indirect"]["novelty -> satisfaction"],
        "total": model["total"]["novelty -> satisfaction"],
    }
    for key, expected in from_r()["bootstrap"]["published"].items():
        assert found[key]["estimate"] == pytest.approx(expected["estimate"], abs=1e-5), key
        assert within_monte_carlo_error(expected, found[key]), key
    through = analysis["arm_effects"]["arms"]["ser_cf"]["through_mediator"]
    assert within_monte_carlo_error(from_r()["bootstrap"]["through_mediator"], through)


def test_bootstrap_intervals_of_a_latent_model_are_lavaans():
    design = only_model(from_r()["models"]["latent"]["syntax"], screening=ALL_ROWS, bootstrap=3000)
    model = analysed(responses(), design)["path_model"]
    for key, expected in from_r()["bootstrap"]["latent"].items():
        assert within_monte_carlo_error(expected, (model["paths"] | model["defined"])[key]), key


def test_the_lilliefors_p_is_that_of_nortest():
    for case in from_r()["lilliefors"]:
        assert lilliefors_p(case["distance"], case["n"]) == pytest.approx(case["p"], abs=1e-5)
