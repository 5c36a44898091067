"""The nonparametric bootstrap for statistics of a covariance matrix, and bias-corrected intervals."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from serendip.stats.arrays import Floats, diagonal, is_regular
from serendip.stats.inference import Z95
from serendip.stats.notes import Notes
from serendip.stats.results.models import Bootstrap

FEWEST_SAMPLES = 40
"""With fewer, even the range of the samples is no more than a 95% interval, and no p is below .05."""
_SAMPLES_AT_ONCE = 500
_CELLS_AT_ONCE = 1_000_000
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Intervals:
    limits: Floats
    """For each quantity, [low, high]."""
    p: Floats


def resampled_covariances(values: Floats, samples: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Stacks of covariance matrices of samples drawn with replacement. Singular ones are dropped.

    A sample is a vector of counts, so the moments of all samples are one matrix product. It is taken over
    blocks of rows that fit the processor's cache: first the draws are shared out among the blocks, then
    within each, which together is the ordinary multinomial draw.
    """
    n, size = values.shape
    rows = np.column_stack([np.ones(n), values - values.mean(axis=0)])
    first, second = np.triu_indices(size + 1)
    blocks = np.array_split(rows, -(-n // _ROWS_AT_ONCE))
    at_once = max(1, min(_SAMPLES_AT_ONCE, _CELLS_AT_ONCE // size**2))
    for done in range(0, samples, at_once):
        count = min(at_once, samples - done)
        shares = rng.multinomial(n, [len(block) / n for block in blocks], count)
        sums = np.zeros((count, len(first)))
        for block, draws in zip(blocks, shares.T, strict=True):
            picks = np.repeat(np.arange(count) * len(block), draws)
            picks += rng.integers(len(block), size=len(picks), dtype=np.uint32)
            weights = np.bincount(picks, minlength=count * len(block)).reshape(count, -1)
            sums += weights.astype(float) @ (block[:, first] * block[:, second])
        moments = np.empty((count, size + 1, size + 1))
        moments[:, first, second] = moments[:, second, first] = sums
        covariances = (moments[:, 1:, 1:] - moments[:, 1:, :1] * moments[:, :1, 1:] / n) / (n - 1)
        # Rounding leaves a variable that is constant in a sample with a trace of variance.
        varied = (diagonal(covariances) > 1e-10 * diagonal(moments)[:, 1:] / n).all(axis=1)
        yield covariances[varied & is_regular(covariances)]


def count_failures(samples: int, succeeded: int, notes: Notes, subject: str) -> Bootstrap:
    failed = samples - succeeded
    if succeeded < FEWEST_SAMPLES:
        notes.warn(
            f"Bootstrap intervals for {subject} need at least {FEWEST_SAMPLES} usable samples and there "
            f"are {succeeded}, so its intervals come from normal theory."
        )
    elif failed > samples / 20:
        notes.warn(
            f"For {subject}, {failed:,} of {samples:,} bootstrap samples could not be estimated and were "
            "dropped, so its intervals may be too narrow."
        )
    return {"samples": samples, "failed": failed}


def bias_corrected(estimates: Floats, draws: Floats) -> Intervals:
    """Efron's (1981) bias-corrected percentiles, one column of `draws` for each estimate.

    p is the smallest level at which the interval excludes zero. Order statistic k stands at k / (B + 1).
    """
    count, width = draws.shape
    ordered, columns = np.sort(draws, axis=0), np.arange(width)
    below = (draws < estimates).mean(axis=0) + (draws == estimates).mean(axis=0) / 2
    bias = ndtri(below.clip(1 / (count + 1), count / (count + 1)))
    places = (ndtr(2 * bias + np.array([[-Z95], [Z95]])) * (count + 1) - 1).clip(0, count - 1)
    lower = places.astype(int).clip(max=count - 2)
    limits = ordered[lower, columns] + (places - lower) * (
        ordered[lower + 1, columns] - ordered[lower, columns]
    )

    negative = (ordered < 0).sum(axis=0).clip(1, count - 1)
    before, after = ordered[negative - 1, columns], ordered[negative, columns]
    zero_at = negative + (-before / np.where(after > before, after - before, np.inf)).clip(0, 1)
    p = 2 * ndtr(-abs(ndtri(zero_at / (count + 1)) - 2 * bias))
    # Zero beyond every sample may be far beyond: the bias must not move it back inside the interval.
    beyond = (ordered[0] > 0) | (ordered[-1] < 0)
    return Intervals(limits.T, np.where(beyond, p.clip(max=2 / (count + 1)), p))
