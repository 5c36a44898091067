"""Equations 1-7 with dictionaries and loops, sharing nothing with the kernels."""

from collections import Counter
from functools import cache
from itertools import pairwise
from math import fsum, log2, sqrt

import numpy as np


def top(scores, count):
    positive = [key for key, score in scores.items() if score > 0]
    return sorted(positive, key=lambda key: (-np.float32(scores[key]), key))[:count]


def in_sequence(clicks):
    """{item: time of its first click}, oldest first."""
    sequence = {}
    for time, item in sorted((time, item) for item, time in clicks):
        sequence.setdefault(item, time)
    return sequence


class Naive:
    def __init__(self, catalog, clicks, settings):
        self.catalog, self.settings = catalog, settings
        self.counts = Counter(item for _, item, _ in clicks)
        users = {user for user, _, _ in clicks}
        self.of = {u: in_sequence((i, t) for user, i, t in clicks if user == u) for u in users}
        self.by = {item: {u for u in users if item in self.of[u]} for item in catalog}
        self.sim, self.near, self.seq = cache(self._sim), cache(self._near), cache(self._seq)

    def scores(self, algorithm, user, sequence, filtered):
        """Every item that the person could be recommended."""
        scores = {
            item: score for item, score in getattr(self, algorithm)(user, sequence).items() if score > 0
        }
        banned = set(sequence)
        if filtered:
            banned |= {item for item in scores if len(self.by[item]) < self.settings.min_clickers}
        if filtered and algorithm == "nov_cf":
            banned |= {item for item in scores if self.catalog[item] in map(self.catalog.get, sequence)}
        return {item: score for item, score in scores.items() if item not in banned}

    def hot(self, user, sequence):
        return self.counts

    def rel_cf(self, user, sequence):
        scores = Counter()
        for domain in {domain for domain, _ in self.catalog.values()}:
            alike = {v: self._alike(domain, sequence, self.of[v]) for v in self.of if v != user}
            for v in top(alike, self.settings.neighbours):
                scores.update(dict.fromkeys(self.of[v], alike[v]))
        return scores

    def nov_cf(self, user, sequence):
        return {i: fsum(self.sim(i, j) for j in self.near(i) if j in sequence) for i in self.catalog}

    def ser_cf(self, user, sequence):
        return {i: fsum(self.seq(i, j) for j in self.near(i) if j in sequence) for i in self.catalog}

    def _closeness(self, a, b):
        return 1 / (1 + self.settings.alpha_per_day * abs((a - b).total_seconds()) / 86_400)

    def _alike(self, domain, mine, theirs):
        weights = [
            {i: log2(3 + len(self.by[i])) ** -2 for i in side if self.catalog[i][0] == domain}
            for side in (mine, theirs)
        ]
        shared = [w * self._closeness(mine[i], theirs[i]) for i, w in weights[0].items() if i in theirs]
        return fsum(shared) / sqrt(fsum(weights[0].values()) * fsum(weights[1].values())) if shared else 0

    def _sim(self, i, j):
        if self.catalog[i] == self.catalog[j] or not self.by[i] & self.by[j]:
            return 0
        w = {u: log2(3 + len(self.of[u])) ** -2 for u in self.by[i] | self.by[j]}
        shared = fsum(w[u] * self._closeness(self.of[u][i], self.of[u][j]) for u in self.by[i] & self.by[j])
        return shared / sqrt(fsum(map(w.get, self.by[i])) * fsum(map(w.get, self.by[j])))

    def _near(self, i):
        return top({j: self.sim(i, j) for j in self.catalog}, self.settings.neighbours)

    def _seq(self, i, j):
        terms, both = [], self.by[i] & self.by[j]
        for u in both:
            order = list(self.of[u])
            stretch = order[order.index(j) : order.index(i) + 1]
            distances = [1 / len(self.of[u].keys() & self.of[v].keys()) for v in both if v != u]
            if distances:
                terms.append(
                    fsum(distances) / len(distances) * fsum(self.sim(*step) for step in pairwise(stretch))
                )
        return fsum(terms)
