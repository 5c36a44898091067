"""Offline measures of a recommendation. Each is named after the perception that it stands for."""

from collections.abc import Sequence
from functools import cached_property
from math import log1p

import numpy as np

from serendip.design.paper import COEFFICIENTS
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array
from serendip.recommenders.log import DAY, Log
from serendip.recommenders.model import History, Model

MEASURES = ("relevance", "novelty", "unexpectedness", "timeliness", "serendipity")
_WEIGHTS = np.array([COEFFICIENTS["serendipity"][name] for name in MEASURES[:-1]])
_CLICKERS_LOOKED_AT = 32
_WEEK = 7 * DAY
_REFERENCE_PAIRS = 400


class Measures:
    def __init__(self, model: Model) -> None:
        self._model = model

    def of(self, history: History, items: Sequence[int]) -> dict[str, float]:
        """The means over the items. Nothing is measured without items."""
        if not items:
            return {}
        parts = np.mean([self._parts(history, item) for item in items], axis=0)
        mean, spread = self._reference
        serendipity = float(_WEIGHTS @ ((parts - mean) / spread))
        return dict(zip(MEASURES, (*parts.tolist(), serendipity), strict=True))

    def _parts(self, history: History, item: int) -> Array:
        model = self._model
        recency = model.zeros("item_totals", len(model.items))
        relevance, timeliness = _co_clicking(
            model.log, history.user, history.items, history.times, item, recency
        )
        novelty = 1 - log1p(model.clickers[item]) / log1p(len(model.users))
        familiar = _familiarity(model.log.category, history.items, item)
        familiar += _familiarity(model.arrays["domain"], history.items, item)
        return np.array([relevance, novelty, 1 - familiar / 2, timeliness])

    @cached_property
    def _reference(self) -> tuple[Array, Array]:
        """The paper's coefficients are standardised, so the parts are too: against giving random users
        the item of a random click."""
        model, generator = self._model, np.random.default_rng(self._model.settings.seed)
        users = generator.integers(len(model.users), size=_REFERENCE_PAIRS).tolist()
        items = generator.choice(model.log.user_items, _REFERENCE_PAIRS).tolist()
        histories = [model.history(model.users[user]) for user in users]
        parts = np.array([self._parts(*pair) for pair in zip(histories, items, strict=True)])
        return parts.mean(axis=0), np.maximum(parts.std(axis=0), 0.001)


def _familiarity(group: Array, history: Array, item: int) -> float:
    """The history's items in this item's group, as a share of those in its favourite group."""
    counts = np.bincount(group.take(history), minlength=group[item] + 1)
    return float(counts[group[item]] / max(counts.max(), 1))


@kernel
def _co_clicking(
    log: Log, oneself: int, history: Array, times: Array, item: int, recency: Array
) -> tuple[float, float]:
    """Relevance and timeliness, from evenly spaced clickers of the item."""
    for k in range(len(history)):
        recency[history[k]] = 1 / (1 + (times[-1] - times[k]) / _WEEK)
    recency[item] = 0
    start = log.item_start
    clickers = start[item + 1] - start[item]
    sampled = min(clickers, _CLICKERS_LOOKED_AT)
    cosines, timeliness, related = 0.0, 0.0, 0
    for step in range(sampled):
        click = start[item] + step * clickers // sampled
        user, time, closest = log.item_users[click], log.item_times[click], 0.0
        if user == oneself:
            continue
        for k in range(np.uint64(log.user_start[user]), np.uint64(log.user_start[user + 1])):
            shared = log.user_items[k]
            if recency[shared]:
                cosines += clickers / sampled / np.sqrt(clickers * (start[shared + 1] - start[shared]))
                closest = max(closest, recency[shared] / (1 + abs(log.user_times[k] - time) / _WEEK))
        timeliness += closest
        related += closest > 0
    for clicked in history:
        recency[clicked] = 0
    return min(cosines / max(len(history), 1), 1.0), timeliness / max(related, 1)
