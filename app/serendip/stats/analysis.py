"""The whole analysis of a table of responses, section by section."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from serendip.design.model_syntax import parse_model
from serendip.design.study import StudyDesign
from serendip.progress import Progress, silent
from serendip.stats import comparison, descriptives, path_models, scales, sensitivity
from serendip.stats.arm_effects import arm_effects
from serendip.stats.behaviour import BEHAVIOURS, behaviour
from serendip.stats.cases import ARM, Cases
from serendip.stats.contingency import compare_rates
from serendip.stats.moderation import moderation
from serendip.stats.multi_group import multi_group
from serendip.stats.notes import plain
from serendip.stats.randomisation import randomisation
from serendip.stats.replication import replication
from serendip.stats.results import Analysis
from serendip.stats.screening import apply_rules, warn_of_rules_not_applied
from serendip.stats.sem.estimation import Solution, fit_model

_RATE_SECTIONS = {"revisit": "revisited", "purchase": "purchased", "opened_item": "opened_item"}


def analyse(responses: pd.DataFrame, design: StudyDesign, progress: Progress = silent) -> Analysis:
    """Everything that the design's plan asks for and the responses allow.

    `responses` has raw answers, in their order of submission. The same input gives the same result.
    """
    # The matrices are small: more threads only spin, and would make the last digits depend on their number.
    with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        progress(0, "Screening the responses")
        run = _Run(responses, design)
        steps = {
            "Describing the answers": run.describe,
            "Estimating the path model": run.model_paths,
            "Testing groups and moderation": run.model_differences,
            "Comparing the algorithms": run.compare,
            "Checking the conclusions": run.check,
        }
        for done, (name, step) in enumerate(steps.items(), start=1):
            progress(done / (len(steps) + 1), name)
            step()
    progress(1, "Checking the conclusions")
    return run.analysis


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


class _Run:
    def __init__(self, responses: pd.DataFrame, design: StudyDesign) -> None:
        self.plan = design.analysis
        self.everyone = Cases.of(responses, design)
        self.notes = self.everyone.notes
        self.screened = apply_rules(responses, self.everyone)
        self.kept = self.everyone.take(self.screened.kept)
        self.main: Solution | None = None
        self.notes.attempt("sample", warn_of_rules_not_applied, responses, self.everyone, self.screened.kept)
        arms = self.everyone.categories[ARM].names if ARM in self.everyone.categories else ()
        latent = [*parse_model(self.plan.model).loadings, *parse_model(self.plan.hypothesised_model).loadings]
        latent += [factor for scale in design.scales for factor in scale.factors]
        self.analysis: Analysis = {
            "settings": self.plan.model_dump(mode="json"),
            "perceptions": self.kept.perceptions,
            "arms": list(arms),
            "labels": {name: design.label(name) for name in (*design.questions, *design.variables, *latent)},
            "arm_labels": {name: design.arm_label(name) for name in (*(a.name for a in design.arms), *arms)},
            "unavailable": self.notes.unavailable,
            "warnings": self.notes.warnings,
            "sample": descriptives.describe_sample(self.kept, self.screened),
        }

    def add(self, section: str, compute: Callable[..., object], *arguments: object) -> None:
        if result := self.notes.attempt(section, lambda: plain(compute(*arguments))):
            cast(dict[str, object], self.analysis)[section] = result

    def add_from_model(self, section: str, compute: Callable[[Cases, Solution], object]) -> None:
        if self.main:
            self.add(section, compute, self.kept, self.main)
        else:
            self.share_cause("path_model", section)

    def share_cause(self, failed: str, *sections: str) -> None:
        self.notes.unavailable.update(dict.fromkeys(sections, self.notes.unavailable[failed]))

    def describe(self) -> None:
        if outliers := self.screened.outliers:
            self.analysis["normality"] = outliers["after" if outliers["dropped"] else "before"]
            self.analysis["outliers"] = outliers
        else:
            self.share_cause("outliers", "normality", "without_outliers", "sensitivity")
        self.add("descriptives", descriptives.descriptives, self.kept)
        self.add("likert", descriptives.likert_counts, self.kept)
        if matrix := self.notes.attempt("spearman", descriptives.spearman_matrix, self.kept):
            self.analysis["spearman"] = {
                a: {b: r["rho"] for b, r in row.items()} for a, row in matrix.items()
            }
            self.analysis["spearman_p"] = {
                a: {b: r["p"] for b, r in row.items()} for a, row in matrix.items()
            }
        self.add("scales", scales.scale_quality, self.kept)
        self.add("cfa", scales.factor_analyses, self.kept)

    def model_paths(self) -> None:
        self.main = self.notes.attempt("path_model", fit_model, self.kept, parse_model(self.plan.model))
        self.add_from_model("path_model", path_models.main_model)
        if parse_model(self.plan.hypothesised_model).terms:
            self.add("hypothesised_model", path_models.hypothesised_model, self.kept)
        self.add_from_model("trimmed_model", path_models.trimmed_model)

    def model_differences(self) -> None:
        if self.plan.groups:
            self.add_from_model("multi_group", self._multi_groups)
        if self.plan.moderator:
            self.add_from_model("moderation", moderation)
        if model := self.analysis.get("path_model"):
            self.add("replication", replication, model, self.analysis.get("moderation"))
        else:
            self.share_cause("path_model", "replication")

    def compare(self) -> None:
        self.add("comparison", comparison.compare_arms, self.kept)
        if self.plan.moderator:
            self.add("comparison_by_group", comparison.compare_within_groups, self.kept)
            self.add("arm_by_moderator", comparison.arm_by_moderator, self.kept)
        if self.plan.mediator and self.plan.outcome:
            self.add("arm_effects", arm_effects, self.kept)
        for section, column in _RATE_SECTIONS.items():
            if section == "revisit" or column in self.kept.numbers:
                self.add(section, self._rates, column)
        self.add("behaviour", behaviour, self.kept)
        self.add("measures", descriptives.measure_agreement, self.kept)
        if "history_source" in self.kept.categories:
            self.add("history_sources", comparison.compare_history_sources, self.kept)

    def check(self) -> None:
        everyone, screened = self.everyone, self.screened
        self.add("randomisation", randomisation, everyone, self.kept, screened)
        if "fallback" in everyone.numbers:
            self.add("fallback", sensitivity.fallback, everyone, self.kept, self.analysis.get("comparison"))
        if outliers := screened.outliers:
            inliers = everyone.take(screened.valid & ~screened.outlying)
            other = everyone.take(screened.valid) if outliers["dropped"] else inliers
            self.add("without_outliers", sensitivity.without_outliers, inliers, outliers, self.main)
            self.add("sensitivity", sensitivity.outlier_sensitivity, other, self.analysis, self.main)

    def _multi_groups(self, cases: Cases, main: Solution) -> object:
        return self.notes.each(self.plan.groups, lambda variable: multi_group(cases, main, variable))

    def _rates(self, column: str) -> object:
        return compare_rates(self.kept, comparison.compared_arms(self.kept), column, BEHAVIOURS[column])
