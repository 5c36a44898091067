"""Rel-CF, equations 1 and 2: the items of the users who are most like the person in each domain."""

from functools import cached_property

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array, Arrays, frozen
from serendip.recommenders.log import DAY, Log, squared_weight
from serendip.recommenders.model import History
from serendip.recommenders.ranking import Filter, harvest, key_buffer, member_of, score_of, unpack


class RelCF(Recommender):
    def rank(self, request: Request) -> Ranked:
        return unpack(self._best(request.history, self._by_domain(request.history), request.length))

    def can_serve(self, history: History, length: int) -> bool:
        """Votes only add up, so one domain's neighbours can settle it: try the one with the fewest clicks."""
        if not len(history):
            return False
        domains = self.model.arrays["domain"][history.items]
        work = np.bincount(domains, self.model.clickers[history.items])[domains]
        smallest = np.flatnonzero(domains == domains[work.argmin()])
        return len(self._best(history, smallest, length)) == length or super().can_serve(history, length)

    def _by_domain(self, history: History) -> Array:
        return np.argsort(self.model.arrays["domain"][history.items], kind="stable")

    def _best(self, history: History, places: Array, length: int) -> Array:
        """The keys of the best items by the neighbours in the domains of these places of the history."""
        model, log = self.model, self.model.log
        users, items, count = len(model.users), len(model.items), model.settings.neighbours
        votes, voters = model.zeros("user_votes", users), np.empty(min(users, count * len(places)), np.uint32)
        found = _neighbours(
            log,
            (model.arrays["domain"], self._item_weight, model.arrays["inverse_domain_norm"]),
            model.settings.alpha_per_day / DAY,
            count,
            (history.user, frozen(history.items[places]), history.times[places]),
            self._everyone,
            (model.zeros("user_totals", users), key_buffer(count), votes, voters),
        )
        only = self.allowed, log.category, np.zeros(model.record["categories"], np.bool_)
        totals, keys = model.zeros("item_totals", items), key_buffer(min(length, items))
        return keys[: _vote(log, frozen(voters[:found]), votes, history.items, only, length, totals, keys)]

    @cached_property
    def _item_weight(self) -> Array:
        return squared_weight(self.model.clickers)

    @cached_property
    def _everyone(self) -> Filter:
        users = len(self.model.users)
        return frozen(np.ones(users, np.bool_)), frozen(np.zeros(users, np.uint32)), np.zeros(1, np.bool_)


def domain_norms(log: Log, domain: Array) -> Array:
    """For each of the log's `item_users`, one over that user's norm in the item's domain."""
    inverse, weight = np.empty(len(log.item_users)), squared_weight(np.diff(log.item_start))
    _fill_norms(log, domain, weight, np.zeros(domain.max() + 1), log.item_start[:-1].copy(), inverse)
    return inverse


@kernel
def _fill_norms(log: Log, domain: Array, weight: Array, squares: Array, free: Array, inverse: Array) -> None:
    for user in range(len(log.user_start) - 1):
        items = log.user_items[log.user_start[user] : log.user_start[user + 1]]
        for item in items:
            squares[domain[item]] += weight[item]
        for item in items:
            inverse[free[item]] = 1 / np.sqrt(squares[domain[item]])
            free[item] += 1
        for item in items:
            squares[domain[item]] = 0


@kernel
def _neighbours(
    log: Log,
    weights: Arrays,
    alpha: float,
    count: int,
    person: tuple[int, Array, Array],
    everyone: Filter,
    scratch: Arrays,
) -> int:
    """Equation 1: lists the neighbours in any domain and sums their similarities. Items come by domain."""
    (domain, item_weight, inverse_norm), (oneself, items, times) = weights, person
    totals, keys, votes, voters = scratch
    start, users, user_times = log.item_start, log.item_users, log.item_times
    found, first, squares = 0, 0, 0.0
    for place in range(len(items)):
        item, weight, time = items[place], item_weight[items[place]], times[place]
        squares += weight
        for k in range(np.uint64(start[item]), np.uint64(start[item + 1])):
            totals[users[k]] += weight * inverse_norm[k] / (1 + alpha * abs(user_times[k] - time))
        if place + 1 < len(items) and domain[items[place + 1]] == domain[item]:
            continue
        if oneself >= 0:
            totals[oneself] = 0
        for key in keys[: harvest(totals, start, users, items[first : place + 1], everyone, count, keys)]:
            user = member_of(key)
            if votes[user] == 0:
                voters[found] = user
                found += 1
            votes[user] += score_of(key) / np.sqrt(squares)
        first, squares = place + 1, 0.0
    return found


@kernel
def _vote(
    log: Log, voters: Array, votes: Array, seen: Array, only: Filter, length: int, totals: Array, keys: Array
) -> int:
    """Equation 2. It leaves the votes zero."""
    start, items = log.user_start, log.user_items
    for voter in voters:
        vote, votes[voter] = votes[voter], 0
        for k in range(np.uint64(start[voter]), np.uint64(start[voter + 1])):
            totals[items[k]] += vote
    for item in seen:
        totals[item] = 0
    return harvest(totals, start, items, voters, only, length, keys)
