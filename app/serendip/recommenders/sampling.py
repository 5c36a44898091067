"""Whether Ser-CF is exact or sampled, and how often a sampled one picks what the exact one would."""

from typing import Any, NamedTuple

import numpy as np

from serendip.design.arms import ModelSettings
from serendip.progress import Progress, portion
from serendip.recommenders.lists import Array, group_by, owners
from serendip.recommenders.log import Log
from serendip.recommenders.pairs import Pairs, count_co_clickers
from serendip.recommenders.sequence import EXACT, Sample, Sequences, comparisons
from serendip.recommenders.workers import Workers

AFFORDABLE_COMPARISONS = 5e11
"""A few minutes of one core."""

SAMPLED_CO_CLICKERS = 128
USERS_CHECKED = 200
_STANDARD_ERRORS = 6


class _Contest(NamedTuple):
    """The votes for the items that could be a user's exact pick. Pairs are rows of the sums."""

    pick: int
    items: Array
    pairs: Array


def sequence_weights(
    log: Log,
    pairs: Pairs,
    step_similarity: Array,
    settings: ModelSettings,
    workers: Workers,
    progress: Progress,
) -> tuple[Pairs, Array, dict[str, Any]]:
    """The pairs with two co-clickers or more, their equation 5, and the record of how it was computed."""
    co_clickers = count_co_clickers(log, pairs, workers, portion(progress, 0, 0.1))
    shared = np.flatnonzero(co_clickers > 1)
    sequences = Sequences(log, step_similarity, pairs.only(shared), co_clickers[shared])
    sample, everything = _choose_sample(sequences.co_clickers, settings), np.arange(len(shared))
    sums = sequences.similarity(
        everything, sample, workers, portion(progress, 0.1, 1 if sample == EXACT else 0.7)
    )
    record: dict[str, Any] = {"exact": sample == EXACT}
    if sample != EXACT:
        checking = portion(lambda share, _: progress(share, "Checking the sample"), 0.7, 1)
        record |= {"co_clickers": sample.size, "seed": sample.seed}
        record |= _agreement(sequences, sums, sample, settings, workers, checking)
    return sequences.pairs, sums[:, 0].astype(np.float32), record


def _choose_sample(co_clickers: Array, settings: ModelSettings) -> Sample:
    size = settings.co_clickers
    if size == "auto":
        size = "exact" if comparisons(co_clickers) <= AFFORDABLE_COMPARISONS else SAMPLED_CO_CLICKERS
    if isinstance(size, str):
        return EXACT
    return Sample(size, settings.seed) if size < int(co_clickers.max(initial=0)) - 1 else EXACT


def _agreement(
    sequences: Sequences,
    sums: Array,
    sample: Sample,
    settings: ModelSettings,
    workers: Workers,
    progress: Progress,
) -> dict[str, Any]:
    """Scores exactly every item within six standard errors of a user's best.

    A user for whom that is not affordable counts as a disagreement.
    """
    contests = _contests(sequences, sums, settings)
    sizes, redo, decided = sequences.co_clickers, np.zeros(len(sums), np.bool_), []
    budget = AFFORDABLE_COMPARISONS
    for contest in contests:
        rivals = (contest.items != contest.pick).any()
        new = contest.pairs[rivals & ~redo[contest.pairs] & (sizes[contest.pairs] - 1 > sample.size)]
        if (cost := comparisons(sizes[new])) <= budget:
            budget -= cost
            redo[new] = True
            decided.append(contest)
    exact = sums[:, 0].copy()
    if redo.any():
        exact[redo] = sequences.similarity(np.flatnonzero(redo), EXACT, workers, progress)[:, 0]
    agreeing = sum(
        _scores(contest.items, exact[contest.pairs]).argmax() == contest.pick for contest in decided
    )
    return {"agreement": int(agreeing) / len(contests) if contests else 1.0, "users_checked": len(contests)}


def _contests(sequences: Sequences, sums: Array, settings: ModelSettings) -> list[_Contest]:
    """For a seeded sample of the users who have a pick."""
    log, (pair_start, neighbour) = sequences.log, sequences.pairs
    numbers = np.arange(len(neighbour))
    start, items, pairs = group_by(neighbour, len(log.category), owners(pair_start), numbers)
    allowed = np.diff(log.item_start) >= settings.min_clickers
    users, contests = len(log.user_start) - 1, []
    for user in np.random.default_rng(settings.seed).permutation(users)[: 10 * USERS_CHECKED]:
        history = log.user_items[log.user_start[user] : log.user_start[user + 1]]
        votes = np.concatenate([np.arange(start[item], start[item + 1]) for item in history])
        votes = votes[allowed[items[votes]] & ~np.isin(items[votes], history) & (sums[pairs[votes], 0] > 0)]
        if len(votes):
            scores = _scores(items[votes], sums[pairs[votes], 0])
            variance, pick = np.bincount(items[votes], sums[pairs[votes], 1]), int(scores.argmax())
            close = scores + _STANDARD_ERRORS * np.sqrt(variance + variance[pick]) >= scores[pick]
            votes = votes[close[items[votes]]]
            contests.append(_Contest(pick, items[votes], pairs[votes]))
        if len(contests) == USERS_CHECKED:
            break
    return contests


def _scores(items: Array, weights: Array) -> Array:
    """Equation 7, rounded as it is when served."""
    return np.bincount(items, weights.astype(np.float32)).astype(np.float32)
