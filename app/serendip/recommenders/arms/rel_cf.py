"""Rel-CF, equations 1 and 2: the items of the users who are most like the person in each domain."""

from functools import cached_property

import numpy as np

from serendip.recommenders.arms.base import Ranked, Recommender, Request
from serendip.recommenders.compiling import kernel
from serendip.recommenders.lists import Array, frozen
from serendip.recommenders.log import DAY, Log, squared_weight
from serendip.recommenders.model import History
from serendip.recommenders.ranking import harvest, key_buffer, member_of, score_of, unpack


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
        model = self.model
        users, items = len(model.users), len(model.items)
        voters, votes = _neighbours(
            model.log,
            (model.arrays["domain"], self._item_weight, model.arrays["inverse_domain_norm"]),
            model.settings.alpha_per_day / DAY,
            min(model.settings.neighbours, users),
            (history.user, frozen(history.items[places]), history.times[places]),
            (model.zeros("user_totals", users), model.zeros("user_votes", users), *self._all_users),
        )
        totals, blocked = model.zeros("item_totals", items), np.zeros(model.record["categories"], np.bool_)
        length = min(length, items)
        return _vote(model.log, frozen(voters), votes, history.items, self.allowed, blocked, length, totals)

    @cached_property
    def _item_weight(self) -> Array:
        return squared_weight(self.model.clickers)

    @cached_property
    def _all_users(self) -> tuple[Array, Array]:
        """The parts of a filter that leaves nobody out."""
        users = len(self.model.users)
        return frozen(np.ones(users, np.bool_)), frozen(np.zeros(users, np.uint32))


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
    weights: tuple[Array, Array, Array],
    alpha: float,
    count: int,
    person: tuple[int, Array, Array],
    scratch: tuple[Array, Array, Array, Array],
) -> tuple[Array, Array]:
    """Equation 1: the neighbours in any domain, and their similarities summed. Items come by domain."""
    (domain, item_weight, inverse_norm), (oneself, items, times) = weights, person
    totals, votes, everyone, group = scratch
    start, users, user_times = log.item_start, log.item_users, log.item_times
    keys, blocked = key_buffer(count), np.zeros(1, np.bool_)
    voters = np.empty(min(len(totals), count * len(items)), np.uint32)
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
        own = items[first : place + 1]
        for k in range(harvest(totals, start, users, own, (everyone, group, blocked), count, keys)):
            user = member_of(keys[k])
            if votes[user] == 0:
                voters[found] = user
                found += 1
            votes[user] += score_of(keys[k]) / np.sqrt(squares)
        first, squares = place + 1, 0.0
    summed = np.empty(found)
    for k in range(found):
        summed[k], votes[voters[k]] = votes[voters[k]], 0
    return voters[:found], summed


@kernel
def _vote(
    log: Log,
    voters: Array,
    votes: Array,
    seen: Array,
    allowed: Array,
    blocked: Array,
    length: int,
    totals: Array,
) -> Array:
    """Equation 2."""
    start, items, keys = log.user_start, log.user_items, key_buffer(length)
    for place in range(len(voters)):
        vote = votes[place]
        for k in range(np.uint64(start[voters[place]]), np.uint64(start[voters[place] + 1])):
            totals[items[k]] += vote
    for item in seen:
        totals[item] = 0
    return keys[: harvest(totals, start, items, voters, (allowed, log.category, blocked), length, keys)]
