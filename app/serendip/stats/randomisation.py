"""Whether randomisation held: assignment against the plan, balance, and who was lost from each arm."""

import numpy as np

from serendip.design.questionnaire import Choice, Number
from serendip.design.study import CURIOSITY
from serendip.stats.arrays import Flags
from serendip.stats.cases import ARM, Cases, Groups
from serendip.stats.comparison import compared_arms, planned_arms
from serendip.stats.contingency import association, rates_by_group, yes_or_no
from serendip.stats.inference import ALPHA, add_holm, chi_square
from serendip.stats.notes import NotComputableError, require_responses
from serendip.stats.rank_tests import rank_test
from serendip.stats.results.arms import Assignment, Association, Attrition, Balance, Randomisation
from serendip.stats.screening import Screened

_MISMATCH_ALPHA = 0.001
"""Customary for a check of the sample ratio, which runs in every experiment."""


def randomisation(everyone: Cases, kept: Cases, screened: Screened) -> Randomisation:
    arms = everyone.groups(ARM)
    finished = everyone.numbers.get("finished")
    stopped = screened.excluded["incomplete"] if finished is None else finished == 0
    result: Randomisation = {
        "assignment": _assignment(everyone),
        "balance": kept.notes.attempt("balance", _balance, kept) or {},
        "dropout": _attrition(everyone, stopped, "drop-out"),
        "exclusion": _attrition(everyone, ~screened.kept, "exclusion"),
        "stopped_at": {},
    }
    if steps := everyone.categories.get("last_step"):
        for arm, rows in arms.rows():
            result["stopped_at"][arm] = steps.take(rows & stopped).at_least(1).counts()
    if not _warn_if_uneven(everyone, result["dropout"], "Drop-out"):
        _warn_if_uneven(everyone, result["exclusion"], "The share of responses excluded")
    return result


def _assignment(everyone: Cases) -> Assignment:
    """Pearson's test of the numbers randomised against the arms' weights."""
    design, names = everyone.design, planned_arms(everyone)
    found = everyone.groups(ARM).counts()
    counts = np.array([found.get(name, 0) for name in names])
    require_responses(int(counts.sum()), 1, "a check of the randomisation")
    if len(names) < 2:
        raise NotComputableError("The data have only one arm, so there is no randomisation to check.")
    planned = {arm.name: arm.weight for arm in design.arms}
    weights = np.array([planned[name] if set(names) <= set(planned) else 1 for name in names])
    expected = counts.sum() * weights / weights.sum()
    test = chi_square((np.square(counts - expected) / expected).sum(), len(names) - 1)
    if test["p"] < _MISMATCH_ALPHA and expected.min() >= 5 and not design.allocation.refill_after_minutes:
        everyone.notes.warn(
            "The numbers assigned to the arms are further from the planned shares than chance explains. "
            "Check how people were allocated, and whether rows are missing."
        )
    return {
        **test,
        "counts": dict(zip(names, counts.tolist(), strict=True)),
        "expected": dict(zip(names, expected.tolist(), strict=True)),
    }


def _attrition(everyone: Cases, lost: Flags, subject: str) -> Attrition:
    arms, answers = everyone.groups(ARM), yes_or_no(lost.astype(float))
    result: Attrition = {"arms": rates_by_group(arms, answers)}
    if len(result["arms"]) > 1 and len(set(lost[arms.codes >= 0])) > 1:
        result["test"] = association(everyone.quietly(), arms, answers, subject)
    return result


def _warn_if_uneven(cases: Cases, attrition: Attrition, subject: str) -> bool:
    uneven = "test" in attrition and _best_p(attrition["test"]) < ALPHA
    if uneven:
        rates = {cases.design.arm_label(arm): each["rate"] for arm, each in attrition["arms"].items()}
        low, *_, high = sorted(rates, key=rates.__getitem__)
        cases.notes.warn(
            f"{subject} differs between the arms, from {rates[low]:.0%} in {low} to {rates[high]:.0%} in "
            f"{high}. Those who remain may not be comparable, which can bias the comparison."
        )
    return uneven


def _balance(cases: Cases) -> dict[str, Balance]:
    """Of what the recommendation cannot have changed: traits, and number and choice questions."""
    design, arms = cases.design, compared_arms(cases)
    asked = [q for page in design.pages if not page.shows_item for q in page.questions]
    about_the_person = {question.name for question in asked}
    names = [q.name for q in asked if isinstance(q, Number | Choice)]
    names += [
        scale.name
        for scale in design.scales
        if scale.name in (CURIOSITY, design.analysis.moderator) and about_the_person.issuperset(scale.items)
    ]
    present = [name for name in names if name in cases.numbers or name in cases.categories]
    balance = cases.notes.each(present, lambda name: _balance_of(cases, name, arms))
    add_holm(balance.values())
    for name, test in balance.items():
        if test["p_holm"] < ALPHA:
            cases.notes.warn(f"The arms differ in {cases.label(name)} by more than chance usually brings.")
    return balance


def _balance_of(cases: Cases, name: str, arms: Groups) -> Balance:
    if name in cases.categories:
        table = association(cases.quietly(), arms, cases.categories[name], cases.label(name))
        return {
            "test": "chi_square",
            "statistic": table["chi2"],
            "df": table["df"],
            "p": _best_p(table),
            "p_holm": 1.0,
            "effect_size": table["cramers_v"],
            "effect_size_ci": table["cramers_v_ci"],
            "counts": table["counts"],
        }
    test = rank_test(cases, name, arms)
    return {
        "test": "kruskal_wallis",
        "statistic": test["h"],
        "df": test["df"],
        "p": test["p"],
        "p_holm": 1.0,
        "effect_size": test["epsilon_squared"],
        "effect_size_ci": test["epsilon_squared_ci"],
        "means": {arm: group["mean"] for arm, group in test["groups"].items()},
    }


def _best_p(test: Association) -> float:
    return test["p_permutation"] or test["p"]
