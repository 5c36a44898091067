"""A baseline: any candidate that the person has not clicked, each as likely as the next."""

import hashlib
from functools import cached_property

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.arms.hot import first_unseen
from serendip.recommenders.lists import Array


class Random(Recommender):
    @cached_property
    def _pool(self) -> Array:
        return np.flatnonzero(self.allowed)

    def rank(self, request: Request) -> Ranked:
        history = request.history
        person = ascii((self.model.settings.seed, request.key, history.user_id)).encode()
        generator = np.random.default_rng(int.from_bytes(hashlib.sha256(person).digest()))
        drawn = generator.choice(
            self._pool, min(len(self._pool), len(history) + request.length), replace=False
        )
        return [(item, 1 / len(self._pool)) for item in first_unseen(self.model, drawn, request)]
