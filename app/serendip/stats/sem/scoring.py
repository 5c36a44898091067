"""Fisher scoring: from a good start to the maximum of the likelihood, for many samples at once."""

from dataclasses import dataclass

import numpy as np

from serendip.stats.arrays import Flags, Floats, Integers, diagonal
from serendip.stats.sem.structure import Structure

_SCORING_ROUNDS = 8
_RESTART = 60
_HALVINGS = 20
_RIDGE = 1e-10


@dataclass(frozen=True)
class Likelihood:
    """Of one or more groups. Parameters are (samples, parameters); covariances (samples, groups, p, p)."""

    structure: Structure
    places: Integers
    """For each group, where its parameters stand among all. Groups that share one have the same place."""
    weights: Floats

    @classmethod
    def of_one_group(cls, structure: Structure) -> "Likelihood":
        return cls(structure, np.arange(structure.table.free)[None], np.ones(1))

    def discrepancy(self, parameters: Floats, samples: Floats) -> Floats:
        implied = self.structure.implied(parameters[:, self.places])
        return self.structure.discrepancy(implied, samples) @ self.weights

    def derivatives(self, parameters: Floats, samples: Floats) -> tuple[Floats, Floats]:
        implied = self.structure.implied(parameters[:, self.places])
        scores, informations = self.structure.derivatives(implied, samples)
        if len(self.places) == 1:
            return scores[:, 0], informations[:, 0]
        score, information = np.zeros_like(parameters), np.zeros((*parameters.shape, parameters.shape[1]))
        for group, (places, weight) in enumerate(zip(self.places, self.weights, strict=True)):
            score[:, places] += weight * scores[:, group]
            information[:, places[:, None], places] += weight * informations[:, group]
        return score, information

    def maximise(
        self, start: Floats, samples: Floats, *, tolerance: float = 1e-15, rounds: int = 600
    ) -> tuple[Floats, Flags]:
        """The estimates for each sample, and whether they converged. Variances may become negative.

        Scoring crawls when the model fits badly, so after a few rounds the curvature is learnt by BFGS.
        """
        parameters = np.tile(start, (len(samples), 1))
        misfit = self.discrepancy(parameters, samples)
        converged = np.zeros(len(samples), dtype=bool)
        active = np.flatnonzero(np.isfinite(misfit))
        curvatures = np.empty((len(samples), len(start), len(start)))
        last_parameters, last_scores = np.empty((2, *parameters.shape))
        for done in range(rounds):
            if not len(active):
                break
            score, information = self.derivatives(parameters[active], samples[active])
            if done % _RESTART >= _SCORING_ROUNDS:
                moved, turned = parameters[active] - last_parameters[active], last_scores[active] - score
                information = _bfgs(curvatures[active], moved, turned)
            curvatures[active], last_parameters[active], last_scores[active] = (
                information,
                parameters[active],
                score,
            )
            # The ridge only keeps the step finite in a direction that the data do not determine.
            ridge = (_RIDGE * diagonal(information) + 1e-30)[..., None] * np.eye(len(start))
            steps = np.linalg.solve(information + ridge, score[..., None])[..., 0]
            arrived = (steps * score).sum(axis=1) < tolerance
            converged[active[arrived]] = True
            active = active[~arrived]
            stuck = self._advance(parameters, misfit, samples, active, steps[~arrived])
            active = np.setdiff1d(active, stuck, assume_unique=True)
        return parameters, converged

    def _advance(
        self, parameters: Floats, misfit: Floats, samples: Floats, rows: Integers, steps: Floats
    ) -> Integers:
        """Take each step, halved until it does no harm. Returns the rows for which none would do."""
        for _ in range(_HALVINGS):
            if not len(rows):
                break
            trial = parameters[rows] + steps
            trial_misfit = self.discrepancy(trial, samples[rows])
            better = trial_misfit <= misfit[rows] + 1e-13
            parameters[rows[better]], misfit[rows[better]] = trial[better], trial_misfit[better]
            rows, steps = rows[~better], steps[~better] / 2
        return rows


def _bfgs(curvatures: Floats, moved: Floats, turned: Floats) -> Floats:
    """The update from a step and the change of gradient along it; none where that would lose definiteness."""
    expected = (curvatures @ moved[..., None])[..., 0]
    found, assumed = (turned * moved).sum(axis=1), (expected * moved).sum(axis=1)
    usable = (assumed > 0) & (found > 1e-6 * assumed)

    def outer(vectors: Floats, divisors: Floats) -> Floats:
        return vectors[:, :, None] * (vectors / np.where(usable, divisors, np.inf)[:, None])[:, None, :]

    return curvatures + outer(turned, found) - outer(expected, assumed)
