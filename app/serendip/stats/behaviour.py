"""Which perceptions predict what people then do: logistic regressions, checked against R's glm."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from serendip.stats.arrays import Floats, diagonal, ranks, standardise
from serendip.stats.cases import Cases
from serendip.stats.inference import Z95, add_holm, around, chi_square, normal_p
from serendip.stats.notes import NotComputableError
from serendip.stats.results.sample import Behaviour, OddsRatio, Predictor

BEHAVIOURS = {"revisited": "revisits", "purchased": "purchases", "opened_item": "taps on the item"}
FEWEST_EVENTS = 10
_EVENTS_PER_PREDICTOR = 10
_LARGEST_WEIGHT = 12


@dataclass(frozen=True)
class _Logistic:
    odds_ratios: list[OddsRatio]
    log_odds: Floats


def behaviour(cases: Cases) -> dict[str, Behaviour]:
    present = [column for column in BEHAVIOURS if column in cases.numbers]
    if not present:
        raise NotComputableError("The data do not say who revisited or bought the item.")
    return cases.notes.each(present, lambda column: _predict(cases, column))


def _predict(cases: Cases, column: str) -> Behaviour:
    names, subject = cases.perceptions, BEHAVIOURS[column]
    values = cases.complete([*names, column])
    outcome = (values[:, -1] != 0).astype(float)
    n, events = len(outcome), int(outcome.sum())
    if min(events, n - events) < FEWEST_EVENTS or not names:
        raise NotComputableError(
            f"Too few responses: predicting {subject} needs {FEWEST_EVENTS} people with one and "
            f"{FEWEST_EVENTS} without, and there are {events:,} and {n - events:,}."
        )
    cases.covariance(values[:, :-1], names, f"predicting {subject}")
    z = standardise(values[:, :-1])
    together = _logistic(z, outcome, np.ones(n), subject)
    predictors: dict[str, Predictor] = {}
    for name, scores, adjusted in zip(names, z.T, together.odds_ratios, strict=True):
        levels, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
        alone = _logistic(
            levels[:, None], np.bincount(level, outcome).astype(float), sizes.astype(float), subject
        )
        predictors[name] = {"auc": _auc(scores, outcome), "alone": alone.odds_ratios[0], "adjusted": adjusted}
    add_holm(each["alone"] for each in predictors.values())
    add_holm(together.odds_ratios)
    if min(events, n - events) < _EVENTS_PER_PREDICTOR * len(names):
        cases.notes.warn(
            f"There are {events:,} {subject} among {n:,} responses, which is few for {len(names)} "
            "predictors: the adjusted odds ratios are unstable."
        )
    likelihood = float(outcome @ together.log_odds - np.logaddexp(0, together.log_odds).sum())
    baseline = float(events * np.log(events / n) + (n - events) * np.log1p(-events / n))
    return {
        "n": n,
        "events": events,
        **chi_square(2 * (likelihood - baseline), len(names)),
        "mcfadden_r2": 1 - likelihood / baseline,
        "auc": _auc(together.log_odds.round(10), outcome),
        "predictors": predictors,
    }


def _logistic(predictors: Floats, events: Floats, sizes: Floats, subject: str) -> _Logistic:
    """By Newton's method, on rows that may each stand for several people."""
    design = np.column_stack([np.ones(len(events)), predictors])
    weights = np.zeros(design.shape[1])
    weights[0] = np.log(events.sum() / (sizes - events).sum())
    for _ in range(100):
        chances = expit(design @ weights)
        spread = np.linalg.inv((design.T * (sizes * chances * (1 - chances))) @ design)
        step = spread @ (design.T @ (events - sizes * chances))
        longest = abs(step).max()
        if longest < 1e-9:
            errors = np.sqrt(diagonal(spread))
            return _Logistic([*map(_odds_ratio, weights[1:], errors[1:])], design @ weights)
        weights += step / max(1, longest)
        if abs(weights[1:]).max() > _LARGEST_WEIGHT:
            break
    raise NotComputableError(
        f"The perceptions separate people with and without {subject} perfectly, so odds ratios are infinite."
    )


def _odds_ratio(weight: float, se: float) -> OddsRatio:
    limits = np.exp(around(weight, Z95 * se)).tolist()
    return {"odds_ratio": float(np.exp(weight)), "ci": limits, "p": normal_p(weight / se), "p_holm": 1.0}


def _auc(scores: Floats, outcome: Floats) -> float:
    """The chance that someone who did it has a higher score than someone who did not; ties count half."""
    events = outcome.sum()
    return float((ranks(scores) @ outcome - events * (events + 1) / 2) / (events * (len(outcome) - events)))
