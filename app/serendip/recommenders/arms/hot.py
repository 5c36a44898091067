"""HOT: the most clicked items. Every click counts, repeats too."""

from functools import cached_property

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.lists import Array
from serendip.recommenders.model import Model


class Hot(Recommender):
    @cached_property
    def order(self) -> Array:
        order = self.model.arrays["most_clicked"]
        return np.asarray(order[(self.allowed & (self.model.clickers > 0))[order]])

    def rank(self, request: Request) -> Ranked:
        return most_clicked(self.model, self.order, request)


def most_clicked(model: Model, order: Array, request: Request) -> Ranked:
    clicks = model.arrays["item_clicks"]
    return [(item, float(clicks[item])) for item in first_unseen(model, order, request)]


def first_unseen(model: Model, order: Array, request: Request) -> list[int]:
    seen = model.zeros("seen", len(model.items), np.bool_)
    head = order[: len(request.history) + request.length]
    seen[request.history.items] = True
    unseen: list[int] = head[~seen[head]][: request.length].tolist()
    seen[request.history.items] = False
    return unseen
