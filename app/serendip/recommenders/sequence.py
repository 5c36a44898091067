"""Equations 5 and 6: the sequence similarity of pairs, exact or from a sample of co-clickers.

Each user adds a term to each pair that they clicked in order. Terms are added in one fixed order of the
users, however these were divided among workers.
"""

from typing import NamedTuple

import numpy as np

from serendip.progress import Progress, portion
from serendip.recommenders import overlap
from serendip.recommenders.compiling import kernel
from serendip.recommenders.instructions import prefetch
from serendip.recommenders.lists import Array, Arrays, frozen
from serendip.recommenders.log import Log
from serendip.recommenders.pairs import Pairs, list_co_clickers, pairs_to_try
from serendip.recommenders.workers import Shared, Workers, run, split

LISTED_AT_ONCE = 250_000_000
"""Co-clickers held in memory, at up to four bytes each. More are dealt with in several rounds."""


class Sample(NamedTuple):
    """How many of a pair's co-clickers each user is compared with.

    Every user draws their own, so the errors of a pair's many terms cancel.
    """

    size: int
    seed: int


EXACT = Sample(2**40, 0)


class Sequences(NamedTuple):
    """The log and what equation 3 found in it."""

    log: Log
    step_similarity: Array
    pairs: Pairs
    co_clickers: Array
    """How many each pair has."""

    def similarity(self, places: Array, sample: Sample, workers: Workers, progress: Progress) -> Array:
        """For the pairs at these ascending places, rows of equation 5 and its sampling variance."""
        sums = np.zeros((len(places), 2))
        rounds = split(self.co_clickers[places], self.co_clickers[places].sum() / LISTED_AT_ONCE)
        for done, (first, end) in enumerate(rounds):
            share = portion(progress, done / len(rounds), (done + 1) / len(rounds))
            self._add_terms(places[first:end], sample, sums[first:end], workers, share)
        return sums

    def _add_terms(
        self, places: Array, sample: Sample, sums: Array, workers: Workers, progress: Progress
    ) -> None:
        log, pairs, sizes = self.log, self.pairs.only(places), self.co_clickers[places]
        start, members = list_co_clickers(log, pairs, sizes, workers, portion(progress, 0, 0.1))
        if sample != EXACT:
            _shuffle(start, members, *sample)
        shared = {
            name: getattr(log, name) for name in ("user_start", "user_items", "item_start", "item_users")
        }
        shared |= overlap.popular_bits(log, pairs) | pairs._asdict()
        shared |= {"steps": self.step_similarity, "start": start, "members": frozen(members)}
        shared |= {"sample": frozen(np.array(sample)), "room": frozen(pairs_to_try(log, pairs))}
        shared["order"] = overlap.alike_together(shared["bits"])
        shared["room"] = shared["room"][shared["order"]]
        costs = shared["room"] * (5 + comparisons(sizes, sample) / max(1, shared["room"].sum()) / 4)
        for held, terms in run(
            workers, _terms, shared, costs, portion(progress, 0.1, 1), "Following sequences"
        ):
            _add(frozen(held), frozen(terms), sums)


def comparisons(co_clickers: Array, sample: Sample = EXACT) -> float:
    """About how many overlaps these pairs need: half of a pair's users clicked it in order."""
    return float((co_clickers * np.minimum(co_clickers - 1.0, sample.size)).sum() / 2)


def _terms(shared: Shared, first: int, end: int) -> tuple[Array, Array]:
    users, room = len(shared["bits"]), shared["room"][first:end].sum() + 1
    narrow = np.diff(shared["user_start"]).max() < 2**16
    others = np.empty(users, np.uint16 if narrow else np.uint32)
    held, terms = np.empty(room, np.uint32), np.empty((room, 2))
    count = _fill_terms(
        shared["order"][first:end],
        tuple(shared[name] for name in ("user_start", "user_items", "steps", "pair_start", "pair_neighbour")),
        tuple(shared[name] for name in ("is_popular", "item_start", "item_users")),
        tuple(shared[name] for name in ("start", "members", "pair_pattern", "bits", "sample")),
        (others, np.empty(users, np.uint32), np.empty(overlap.PATTERNS, np.int64)),
        np.full(len(shared["is_popular"]), np.inf),
        held,
        terms,
    )
    return held[:count], terms[:count]


@kernel
def _fill_terms(
    users: Array,
    sequences: Arrays,
    clickers: Arrays,
    lists: Arrays,
    scratch: Arrays,
    reached: Array,
    held: Array,
    terms: Array,
) -> int:
    user_start, user_items, steps, pair_start, neighbour = sequences
    (is_popular, item_start, item_users), count = clickers, 0
    for user in users:
        items, own_steps = user_items[user_start[user] : user_start[user + 1]], steps[user_start[user] :]
        found = _paths(items, own_steps, pair_start, neighbour, reached, held[count:], terms[count:])
        if found:
            overlap.count_others(items, is_popular, item_start, item_users, scratch[0])
            _weigh(user, held[count : count + found], lists, scratch, terms[count:])
        count += found
    return count


@kernel
def _weigh(user: int, held: Array, lists: Arrays, scratch: Arrays, terms: Array) -> None:
    """Turns one user's paths into terms and variances. The exact ways differ only in speed."""
    (start, members, pattern, bits, sample), (others, reciprocals, sums) = lists, scratch
    size, seed, wanted, wanted_at_top = sample[0], sample[1], 0, 0
    for pair in held:
        length = start[pair + 1] - start[pair]
        wanted += length * (length - 1 <= size)
        wanted_at_top += length * (pattern[pair] > 0 and overlap.PATTERNS // 4 < length <= size)
    filled, by_pattern = wanted * 4 > len(bits), wanted_at_top > 2 * len(bits)
    if filled:
        overlap.fill_reciprocals(user, bits, others, reciprocals)
    if by_pattern:
        overlap.sum_by_pattern(bits, reciprocals, sums)
    for k, pair in enumerate(held):
        prefetch(members, start[held[min(k + 4, len(held) - 1)]])
        co_clickers, variance = members[start[pair] : start[pair + 1]], 0.0
        if len(co_clickers) - 1 > size:
            begin = _draw(seed, user, pair, len(co_clickers))
            mean, variance = overlap.mean_of_window(user, co_clickers, begin, size, bits, others)
        elif by_pattern and pattern[pair] and len(co_clickers) > overlap.PATTERNS // 4:
            mean = overlap.mean_of_patterns(pattern[pair], len(co_clickers), sums)
        elif filled:
            mean = overlap.mean_of_filled(co_clickers, reciprocals)
        else:
            mean = overlap.mean_of_all(user, co_clickers, bits, others)
        terms[k, 0], terms[k, 1] = terms[k, 0] * mean, terms[k, 0] ** 2 * variance


@kernel
def _paths(
    items: Array, steps: Array, pair_start: Array, neighbour: Array, reached: Array, held: Array, paths: Array
) -> int:
    """Equation 6 for the pairs that one user clicked in order, as differences of a running sum."""
    found, path = np.uint64(0), 0.0
    for k in range(len(items)):
        path += steps[k]
        for pair in range(np.uint64(pair_start[items[k]]), np.uint64(pair_start[items[k] + 1])):
            between = path - reached[neighbour[pair]]
            held[found], paths[found, 0] = pair, between
            found += np.uint64(between > 0)
        reached[items[k]] = path
    for item in items:
        reached[item] = np.inf
    return int(np.int64(found))


@kernel
def _add(held: Array, terms: Array, sums: Array) -> None:
    for k in range(len(held)):
        sums[held[k], 0] += terms[k, 0]
        sums[held[k], 1] += terms[k, 1]


@kernel
def _shuffle(start: Array, members: Array, size: int, seed: int) -> None:
    """After this, any window of a list is a random sample of it."""
    for pair in range(len(start) - 1):
        users = members[start[pair] : start[pair + 1]]
        if len(users) - 1 > size:
            for k in range(1, len(users)):
                other = _draw(seed, -k, pair, k + 1)
                users[k], users[other] = users[other], users[k]


@kernel
def _draw(seed: int, a: int, b: int, below: int) -> int:
    """A random number that depends only on its arguments, by multiplying and folding."""
    state = np.uint64(seed)
    for word in (np.uint64(a), np.uint64(b), np.uint64(seed)):
        state = (state + word + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(32)
    return int(np.int64((state >> np.uint64(32)) * np.uint64(below) >> np.uint64(32)))
