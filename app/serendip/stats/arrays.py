"""Array types, and the moments that most statistics here start from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]

SINGULAR = 1e-10
"""A correlation matrix with an eigenvalue below this counts as singular."""


def covariance(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return np.asarray(centred.T @ centred / (len(values) - 1))


def correlation(covariances: Floats) -> Floats:
    """Of one matrix or a stack. A variable without positive variance gets zeros."""
    variances = diagonal(covariances)
    scale = np.where(variances > 0, variances, np.inf) ** -0.5
    return covariances * scale[..., :, None] * scale[..., None, :]


def diagonal(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)


def is_regular(covariances: Floats) -> Flags:
    """Whether each matrix of a stack is safely positive definite."""
    return np.asarray(np.linalg.eigvalsh(np.nan_to_num(correlation(covariances)))[..., 0] > SINGULAR)


def has_blank(values: Floats) -> Flags:
    """For each row."""
    return np.asarray(np.isnan(values).any(axis=1))


def standardise(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / values.std(axis=0, ddof=1))


def mid_ranks(counts: Floats | Integers) -> Floats:
    """The rank of each distinct value, from how often the values occur in ascending order."""
    return np.asarray(np.cumsum(counts, axis=-1) - (counts - 1) / 2)


def ranks(values: Floats) -> Floats:
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return mid_ranks(counts)[level]
