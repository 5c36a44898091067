"""What a visitor with no history gets to pick from."""

from collections.abc import Iterator, Sequence

import numpy as np

from serendip.recommenders.arms.base import Recommender
from serendip.recommenders.arms.hot import Hot
from serendip.recommenders.lists import Array
from serendip.recommenders.model import Model

_CONSIDERED = 2000


def items_to_offer(model: Model, recommenders: Sequence[Recommender], length: int) -> Iterator[str]:
    """Popular and varied items. First those that alone let every arm serve, then the others.

    HOT's list is left out, or its visitors would always be shown what they had just passed over.
    """
    others = []
    for item in _varied(model, Hot(model).order[:length]).tolist():
        item_id = model.items[item]
        history = model.history(picks=[item_id])
        if all(recommender.can_serve(history, length) for recommender in recommenders):
            yield item_id
        else:
            others.append(item_id)
    yield from others


def _varied(model: Model, left_out: Array) -> Array:
    """By clickers, discounted for each more popular item of the same category and of the same domain."""
    items = np.argsort(-model.clickers, kind="stable")[: np.count_nonzero(model.clickers)]
    items = items[~np.isin(items, left_out)]
    worth = model.clickers[items].astype(np.float64)
    for group, power in ((model.log.category, 2), (model.arrays["domain"], 1)):
        worth /= (1 + _earlier_in_group(group[items])) ** power
        order = np.argsort(-worth, kind="stable")
        items, worth = items[order], worth[order]
    return items[:_CONSIDERED]


def _earlier_in_group(group: Array) -> Array:
    order = np.argsort(group, kind="stable")
    earlier = np.empty(len(group))
    earlier[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return earlier
