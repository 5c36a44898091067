"""Power by simulation: draw many studies of Likert answers, and run the report's own test on each."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from serendip.design.study import StudyDesign
from serendip.errors import TooLargeError
from serendip.progress import Progress, portion, silent
from serendip.stats.arrays import Floats, is_regular
from serendip.stats.inference import ALPHA, rate
from serendip.stats.planning import USUAL_POWER, Target, needed
from serendip.stats.rank_tests import mann_whitney
from serendip.stats.results.sample import Interval
from serendip.stats.simulation import Draw, Simulator

FEWEST_PARTICIPANTS = 30
MAX_PARTICIPANTS = 100_000
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Trial:
    """How the studies are simulated and judged."""

    replications: int = 1000
    alpha: float = ALPHA
    seed: int = 1


@dataclass(frozen=True)
class Power:
    participants: int
    """Usable responses over all arms."""
    power: float
    ci: Interval


def power_at(
    design: StudyDesign, target: Target, participants: int, trial: Trial, progress: Progress = silent
) -> Power:
    if participants > MAX_PARTICIPANTS:
        raise TooLargeError(
            f"Detecting {target.description} is a matter of about {participants:,} participants, and at most "
            f"{MAX_PARTICIPANTS:,} are simulated."
        )
    simulator = Simulator(design, target.population)
    rng = np.random.default_rng([trial.seed, participants])
    at_once, significant = max(1, _ROWS_AT_ONCE // participants), 0
    for done in range(0, trial.replications, at_once):
        progress(done / trial.replications, f"Simulating {target.description}")
        studies = min(at_once, trial.replications - done)
        draw = simulator.draw(
            simulator.allocate(studies * participants, rng), rng, [target.variable, *target.causes]
        )
        z = _rank_z(target, draw, studies) if target.kind == "arms" else _regression_z(target, draw, studies)
        significant += int((abs(z) > target.critical_z(trial.alpha)).sum())
    found = rate(significant, trial.replications)
    return Power(participants, found["rate"], found["ci"])


def participants_for(
    design: StudyDesign, target: Target, trial: Trial, power: float = USUAL_POWER, progress: Progress = silent
) -> Power:
    """Correct the formula's number by one simulation, then measure the power there by another."""
    fewest = max(FEWEST_PARTICIPANTS, 5 * len(design.arms))
    guess = max(fewest, needed(design, target, power, trial.alpha))
    first = power_at(design, target, guess, trial, portion(progress, 0, 0.5))
    critical = target.critical_z(trial.alpha)
    # The expected z grows with the root of the sample size.
    reached = critical + ndtri(np.clip(first.power, 2 * trial.alpha, 1 - 0.5 / trial.replications))
    corrected = max(fewest, math.ceil(guess * ((critical + ndtri(power)) / reached) ** 2))
    return power_at(design, target, corrected, trial, portion(progress, 0.5, 1))


def _rank_z(target: Target, draw: Draw, studies: int) -> Floats:
    sums = draw.items[target.variable].sum(axis=1).astype(np.intp)
    width = int(sums.max()) + 1
    cells = np.repeat(np.arange(studies) * width, len(sums) // studies) + sums
    first, second = (
        np.bincount(cells[draw.arms == arm], minlength=studies * width).reshape(studies, width).astype(float)
        for arm in target.arms
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return mann_whitney(first, second)[1]


def _regression_z(target: Target, draw: Draw, studies: int) -> Floats:
    """The Wald z of the first predictor, from its partial correlation with the outcome."""
    columns = [draw.scores[name] for name in (target.variable, *target.causes)]
    if target.kind == "interaction":
        columns.insert(1, columns[1] * draw.scores[target.population.moderator])
    values = np.stack([column.reshape(studies, -1) for column in columns], axis=1)
    values -= values.mean(axis=2, keepdims=True)
    moments = values @ values.mT
    precision = np.linalg.inv(moments[is_regular(moments)])
    partial = -precision[:, 0, 1] / np.sqrt(precision[:, 0, 0] * precision[:, 1, 1])
    return np.asarray(partial * np.sqrt((values.shape[2] - 1) / (1 - partial**2)))
