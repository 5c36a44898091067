"""Multivariate normality (Mardia, 1970) and outliers by Mahalanobis distance, as Amos reports them."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from serendip.stats.arrays import SINGULAR, Flags, Floats, has_blank
from serendip.stats.cases import Cases
from serendip.stats.notes import NotComputableError
from serendip.stats.results.sample import Normality, Outliers

CRITICAL_RATIO = 1.96
LARGEST_SHARE = 0.05
MAX_VARIABLES = 40
_BATCH = 128
_BLOCK = 4096


def find_outliers(cases: Cases) -> tuple[Flags, Outliers]:
    """On the perceptions. A row that lacks one of them is never an outlier."""
    names, rule = cases.perceptions, cases.design.analysis.screening.outliers
    if not 0 < len(names) <= MAX_VARIABLES:
        raise NotComputableError(
            f"Outliers are sought among 1 to {MAX_VARIABLES} perceptions, and the data have {len(names)}."
        )
    values = cases.matrix(names)
    complete = ~has_blank(values)
    values = values[complete]
    cases.covariance(values, names, "the search for outliers")
    white = _whitened(values)
    distances = np.square(white).sum(axis=1).round(8)
    outlying = distances > chdtri(len(names), 0.001) if rule == "p001" else _until_normal(white, distances)
    try:
        cases.covariance(values[~outlying], names, "the search for outliers")
    except NotComputableError as error:
        raise NotComputableError(
            f"No outliers are removed, since this would hold without them: {error}"
        ) from None
    after = mardia(values[~outlying])
    flags = np.zeros(cases.n, dtype=bool)
    flags[complete] = outlying
    return flags, {
        "rule": "p001" if rule == "p001" else "paper",
        "dropped": rule != "keep",
        "flagged": int(outlying.sum()),
        "limit_reached": rule != "p001" and after["critical_ratio"] > CRITICAL_RATIO,
        "before": mardia(values),
        "after": after,
    }


def mardia(values: Floats) -> Normality:
    """The mean fourth power of the distances, less its expectation p(p + 2)(n - 1)/(n + 1)."""
    n, size = values.shape
    fourth = np.square(np.square(_whitened(values)).sum(axis=1)).mean()
    excess, ratio = _excess(np.array(fourth), np.array(n), size)
    return {"kurtosis": float(excess), "critical_ratio": float(ratio)}


def _excess(fourth: Floats, n: Floats, size: int) -> tuple[Floats, Floats]:
    normal = size * (size + 2)
    excess = fourth - normal * (n - 1) / (n + 1)
    return excess, excess / np.sqrt(8 * normal / n)


def _whitened(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return np.asarray(centred @ np.linalg.inv(np.linalg.cholesky(centred.T @ centred / len(values))).T)


def _until_normal(white: Floats, distances: Floats) -> Flags:
    """Farthest first, equal distances together, until the ratio is low enough or 5% would be gone."""
    order = np.argsort(-distances, kind="stable")
    farthest = distances[order]
    removed = 0
    for count, ratio in _ratios_after_removal(white[order], int(LARGEST_SHARE * len(order) + 1e-9)):
        if count == 0 or farthest[count - 1] > farthest[count]:
            removed = count
            if ratio <= CRITICAL_RATIO:
                break
    return np.asarray(distances > farthest[removed])


def _ratios_after_removal(white: Floats, most: int) -> Iterator[tuple[int, float]]:
    """Mardia's critical ratio without the first 0, 1, … rows, for as long as the rest is not singular.

    With z = (1, x) and M the mean of zz', a squared distance is z'M⁻¹z - 1: a linear function of the products
    of z. The sum of its squares thus follows from the fourth moments, and those can be reduced row by row.
    Each step so costs the same however many rows there are.
    """
    n, size = white.shape
    rows = np.column_stack([np.ones(n), white])
    first, second = np.triu_indices(size + 1)
    twice = np.where(first == second, 1, 2)
    seconds, fourths = rows.T @ rows, np.zeros((len(first), len(first)))
    for start in range(0, n, _BLOCK):
        products = rows[start : start + _BLOCK, first] * rows[start : start + _BLOCK, second]
        fourths += products.T @ products
    for start in range(0, most + 1, _BATCH):
        batch = rows[start : min(start + _BATCH, most + 1)]
        left = n - start - np.arange(len(batch), dtype=float)
        outer = batch[:, :, None] * batch[:, None, :]
        moments = (seconds - outer.cumsum(axis=0) + outer) / left[:, None, None]
        usable = int((np.linalg.eigvalsh(moments)[:, 0] > 100 * SINGULAR).cumprod().sum())
        weights = np.linalg.inv(moments[:usable])[:, first, second] * twice
        weights[:, 0] -= 1
        products = outer[:, first, second]
        gone = np.square(np.tril(weights @ products.T, -1)).sum(axis=1)
        fourth = (((weights @ fourths) * weights).sum(axis=1) - gone) / left[:usable]
        yield from enumerate(_excess(fourth, left[:usable], size)[1].tolist(), start)
        if usable < len(batch):
            return
        seconds -= batch.T @ batch
        fourths -= products.T @ products
