"""The check before launch: whom each arm can serve, how often arms coincide, how popular their picks are."""

from collections import Counter
from itertools import combinations
from statistics import fmean, median
from typing import Any

import numpy as np

from serendip.design.arms import ALGORITHM_LABELS, Arm
from serendip.progress import Progress, silent
from serendip.recommenders.arms.base import ArmError
from serendip.recommenders.lineup import Lineup
from serendip.recommenders.model import History

_LOW_COVERAGE = 0.8
_HIGH_AGREEMENT = 0.5
_GIVE_UP_AFTER = 5
_VISITORS, _VISITOR_PICKS = 100, 3


class _Trial:
    """One arm's lists for the sampled users."""

    def __init__(self, lineup: Lineup, arm: Arm) -> None:
        self.lineup, self.arm = lineup, arm
        self.label = arm.label or ALGORITHM_LABELS.get(arm.name, arm.name)
        self.lists: dict[int, list[str]] = {}
        self.too_few: set[int] = set()
        self.failures: Counter[str] = Counter()
        self.last_failure = ""

    @property
    def asked(self) -> int:
        return len(self.lists) + len(self.too_few) + self.failures.total()

    def ask(self, history: History, curiosity: float) -> None:
        if self.failures["timeout"] >= _GIVE_UP_AFTER:
            return
        try:
            picks = self.lineup.recommend(self.arm.name, history, curiosity=curiosity)
        except ArmError as error:
            if error.reason == "too_few" and self.arm.algorithm != "http":
                self.too_few.add(history.user)
            else:
                self.failures[error.reason] += 1
                self.last_failure = str(error)
            return
        if self.arm.algorithm == "adaptive" and not self._both_ends_serve(history):
            self.too_few.add(history.user)
        else:
            self.lists[history.user] = [pick.item_id for pick in picks]

    def summary(self) -> dict[str, Any]:
        model = self.lineup.model
        items = [model.items.find(item_id) for picks in self.lists.values() for item_id in picks]
        clickers = [int(model.clickers[item]) for item in items]
        return {
            "name": self.arm.name,
            "coverage": len(self.lists) / self.asked,
            "distinct_items": len(set(items)),
            "median_clickers": median(clickers) if clickers else None,
            "popularity": fmean(clickers) / len(model.users) if clickers else None,
            "failures": dict(self.failures),
        }

    def _both_ends_serve(self, history: History) -> bool:
        return self.lineup.recommenders[self.arm.name].can_serve(history, self.lineup.list_length)


def check_arms(
    lineup: Lineup, *, users: int = 200, examples: int = 5, seed: int = 1, progress: Progress = silent
) -> dict[str, Any]:
    model, generator = lineup.model, np.random.default_rng(seed)
    sample = generator.choice(len(model.users), min(users, len(model.users)), replace=False).tolist()
    histories = [model.history(model.users[user]) for user in sample]
    trials = [_Trial(lineup, arm) for arm in lineup.arms]
    for done, history in enumerate(histories):
        progress(done / len(histories), "Trying the arms")
        curiosity = generator.random()
        for trial in trials:
            trial.ask(history, curiosity)
    pairs = [(a, b, _agreement(a, b)) for a, b in combinations(trials, 2)]
    visitors = _visitors_eligible(lineup, trials, generator)
    return {
        "users": len(sample),
        "eligible": fmean(not any(user in trial.too_few for trial in trials) for user in sample),
        "visitors_eligible": visitors,
        "arms": [trial.summary() for trial in trials],
        "agreement": [{"arms": [a.arm.name, b.arm.name], "share": share} for a, b, share in pairs],
        "examples": [_example(lineup, trials, history) for history in histories[:examples]],
        "warnings": _warnings(lineup, trials, pairs, visitors),
    }


def _agreement(a: _Trial, b: _Trial) -> float | None:
    both = sorted(a.lists.keys() & b.lists.keys())
    shares = [len({*a.lists[user]} & {*b.lists[user]}) / len(a.lists[user]) for user in both]
    return fmean(shares) if shares else None


def _visitors_eligible(lineup: Lineup, trials: list[_Trial], generator: np.random.Generator) -> float:
    offered = lineup.offer()
    asked = [lineup.recommenders[trial.arm.name] for trial in trials if not trial.failures["timeout"]]
    picks = [generator.permutation(len(offered))[:_VISITOR_PICKS] for _ in range(_VISITORS)]
    histories = (lineup.model.history(picks=[offered[place] for place in places]) for places in picks)
    return fmean(all(arm.can_serve(history, lineup.list_length) for arm in asked) for history in histories)


def _example(lineup: Lineup, trials: list[_Trial], history: History) -> dict[str, Any]:
    return {
        "user_id": history.user_id,
        "history_size": len(history),
        "recent": [lineup.model.items[item] for item in history.items[:-6:-1].tolist()],
        "picks": {trial.arm.name: trial.lists.get(history.user, []) for trial in trials},
    }


def _warnings(
    lineup: Lineup, trials: list[_Trial], pairs: list[tuple[_Trial, _Trial, float | None]], visitors: float
) -> list[str]:
    warnings = []
    for trial in trials:
        if (lacking := len(trial.too_few) / trial.asked) > 1 - _LOW_COVERAGE:
            warnings.append(
                f"{trial.label} has too little to recommend to {lacking:.0%} of the log's users. "
                "They are not randomised unless their own picks help."
            )
        if trial.failures:
            failed = f"{trial.failures.total()} of {trial.asked} users"
            warnings.append(f"{trial.label} failed for {failed}. {trial.last_failure}")
    warnings += [
        f"{a.label} and {b.label} agree on {share:.0%} of their picks, which leaves little to compare."
        for a, b, share in pairs
        if share is not None and share > _HIGH_AGREEMENT
    ]
    if not lineup.serves_visitors:
        warnings.append("A precomputed file knows only its own users, so other visitors are not randomised.")
    elif visitors < _LOW_COVERAGE:
        warnings.append(f"Only {visitors:.0%} of visitors who pick three items can be served by every arm.")
    return warnings
