"""Whether the conclusions survive leaving out the outliers, or the people who saw a fallback."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from serendip.stats.cases import ARM, Cases
from serendip.stats.comparison import compare_arms
from serendip.stats.contingency import rates_by_group, yes_or_no
from serendip.stats.inference import ALPHA
from serendip.stats.moderation import moderation
from serendip.stats.notes import NotComputableError
from serendip.stats.results import Analysis
from serendip.stats.results.arms import Comparison, Fallback, Robustness, Sensitivity
from serendip.stats.results.models import Model, Moderation, WithoutOutliers
from serendip.stats.results.sample import Outliers
from serendip.stats.sem.estimation import Solution, fit_model
from serendip.stats.sem.summary import summarise

Kind = Literal["path", "interaction", "comparison", "pair"]
Tests = dict[tuple[Kind, str], float]


def without_outliers(inliers: Cases, outliers: Outliers, main: Solution | None) -> WithoutOutliers:
    result: WithoutOutliers = {"removed": outliers["flagged"], "normality": outliers["after"]}
    if not outliers["flagged"] or outliers["dropped"]:
        inliers = inliers.quietly()  # These are the main results again.
    if main and (refitted := inliers.notes.attempt("path_model", _refit, inliers, main, "without outliers")):
        result["path_model"] = refitted[1]
    return result


def outlier_sensitivity(other: Cases, analysis: Analysis, main: Solution | None) -> Sensitivity:
    """`other` has the outliers if the main results lack them, and the reverse."""
    other = other.quietly()
    attempt = other.notes.attempt
    refitted = attempt("path_model", _refit, other, main, "") if main else None
    solution, model = refitted or (None, None)
    moderated = None
    if solution and "moderation" in analysis:
        moderated = attempt("moderation", lambda: moderation(other, solution, planned_only=True))
    comparison = attempt("comparison", compare_arms, other)
    first = analysis.get("path_model")
    before = dict(_tests(first, analysis.get("moderation"), analysis.get("comparison")))
    after = dict(_tests(model, moderated, comparison))
    paths: dict[str, dict[Literal["main", "alternative"], float]] = {
        key: {"main": first["paths"][key]["standardized"], "alternative": path["standardized"]}
        for key, path in (model["paths"] if model else {}).items()
        if first
    }
    return {
        **_robustness(other, before, after, comparison),
        "alternative": "with_outliers" if analysis["outliers"]["dropped"] else "without_outliers",
        "paths": paths,
        "largest_shift": max(
            (abs(pair["main"] - pair["alternative"]) for pair in paths.values()), default=0.0
        ),
    }


def fallback(everyone: Cases, kept: Cases, comparison: Comparison | None) -> Fallback:
    """People who saw a fallback stay in their arm; this counts them, and compares again without them."""
    failed = np.nan_to_num(everyone.numbers["fallback"])
    result: Fallback = {"failures": rates_by_group(everyone.groups(ARM), yes_or_no(failed))}
    for arm, failures in result["failures"].items():
        if failures["count"]:
            kept.notes.warn(
                f"{kept.design.arm_label(arm)} failed for {failures['count']:,} of {failures['n']:,} "
                "people, who saw the popular item instead. They stay in that arm, which blurs its effects."
            )
    served = kept.take(kept.numbers["fallback"] != 1).quietly()
    if comparison and served.n < kept.n and (again := kept.notes.attempt("without", compare_arms, served)):
        before, after = (dict(_tests(None, None, each)) for each in (comparison, again))
        result["without"] = _robustness(served, before, after, again)
    return result


def _refit(cases: Cases, main: Solution, qualifier: str) -> tuple[Solution, Model]:
    solution = fit_model(cases, main.structure.spec, main)
    return solution, summarise(solution, cases.notes, f"the path model {qualifier}")


def _tests(
    model: Model | None, moderated: Moderation | None, comparison: Comparison | None
) -> Iterator[tuple[tuple[Kind, str], float]]:
    for key, path in (model["paths"] if model else {}).items():
        if path["p"] is not None:
            yield ("path", key), path["p"]
    for key, interaction in (moderated["interactions"] if moderated else {}).items():
        if interaction["p"] is not None:
            yield ("interaction", key), interaction["p"]
    for name, test in (comparison or {}).items():
        yield ("comparison", name), test["p"]
        for key, pair in test["pairs"].items():
            yield ("pair", f"{name}: {key}"), pair["p_adjusted"]


def _robustness(cases: Cases, before: Tests, after: Tests, comparison: Comparison | None) -> Robustness:
    both = [key for key in before if key in after]
    if not both:
        raise NotComputableError("There is no path model or comparison whose conclusions could be checked.")
    result: Robustness = {
        "n": cases.n,
        "checked": len(both),
        "changed": [
            {"kind": key[0], "name": key[1], "p_main": before[key], "p_alternative": after[key]}
            for key in both
            if (before[key] < ALPHA) != (after[key] < ALPHA)
        ],
    }
    if comparison:
        result["comparison"] = comparison
    return result
