"""Offline evaluation: train on the clicks before a time, and test on what users first clicked after it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import log2
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from serendip.design.arms import Arm, ModelSettings
from serendip.errors import SerendipError
from serendip.progress import Progress, portion, silent
from serendip.recommenders.arms.base import ArmError, Recommender, Request
from serendip.recommenders.build import assemble, save
from serendip.recommenders.encoding import Part, encode_catalog, encode_part
from serendip.recommenders.lineup import Sources, open_arm
from serendip.recommenders.lists import Array, group_by
from serendip.recommenders.log import Clicks
from serendip.recommenders.measures import MEASURES, Measures
from serendip.recommenders.model import History, Model, microseconds, moment
from serendip.recommenders.workers import Threads

Case = tuple[History, set[int]]
"""What a user had clicked before the split, and the new items that they clicked after it."""


@dataclass(frozen=True)
class Protocol:
    top: int = 10
    hold_out: float = 0.2
    """The latest share of the clicks, unless `split_at` is given."""
    split_at: datetime | None = None
    users: int = 2000
    curiosity: float = 0.5


def evaluate(
    catalog: pa.Table,
    clicks: pa.Table,
    arms: Sequence[Arm],
    settings: ModelSettings,
    protocol: Protocol,
    sources: Sources,
    folder: Path,
    progress: Progress = silent,
) -> dict[str, Any]:
    """`folder` is for the model, if a plug-in needs it stored."""
    items = encode_catalog(catalog)
    whole = encode_part(clicks, items.ids)
    split = _split_time(whole.clicks.times, protocol)
    training, later = _divide(whole, split)
    algorithms = [arm.algorithm for arm in arms]
    model = assemble(items, training, settings, Threads(), portion(progress, 0, 0.5), algorithms)
    if "plugin" in algorithms:
        model = save(model, folder, silent)
    cases, measures = _cases(model, later, protocol.users), Measures(model)
    recommenders, rows = {arm.label or arm.name: open_arm(model, arm, sources) for arm in arms}, {}
    for done, (name, recommender) in enumerate(recommenders.items()):
        progress(0.5 + done / len(arms) / 2, f"Evaluating {name}")
        rows[name] = _score(recommender, cases, protocol, measures)
    return {
        "split_at": moment(split).isoformat(),
        "training_clicks": model.record["clicks"],
        "held_out_clicks": len(clicks) - model.record["clicks"],
        "users": len(cases),
        "top": protocol.top,
        "model": model.record,
        "arms": rows,
    }


def _split_time(times: Array, protocol: Protocol) -> float:
    """Clicks at this very time are held out, so a basket is never divided."""
    if protocol.split_at:
        split = microseconds(protocol.split_at)
    else:
        split = float(np.quantile(times, 1 - protocol.hold_out, method="higher"))
    if not times.min() < split <= times.max():
        side = "before" if split <= times.min() else "after"
        raise SerendipError(f"The log has no clicks {side} {moment(split):%Y-%m-%d %H:%M:%S} UTC, the split.")
    return split


def _divide(whole: Part, split: float) -> tuple[Part, Clicks]:
    """Both sides, without the users who came only after the split."""
    users, items, times = whole.clicks
    early = times < split
    known = np.bincount(users[early], minlength=len(whole.user_ids)) > 0
    users, late = (np.cumsum(known) - 1).astype(np.uint32)[users], ~early & known[users]
    training = Part(whole.user_ids.filter(known), Clicks(users[early], items[early], times[early]))
    return training, Clicks(users[late], items[late], times[late])


def _cases(model: Model, later: Clicks, most: int) -> list[Case]:
    start, items, _ = group_by(later.users, len(model.users), later.items, later.times)
    cases: list[Case] = []
    for user in np.random.default_rng(model.settings.seed).permutation(np.flatnonzero(np.diff(start))):
        history = model.history(model.users[user])
        if new := set(items[start[user] : start[user + 1]].tolist()) - set(history.items.tolist()):
            cases.append((history, new))
        if len(cases) == most:
            break
    if not cases:
        raise SerendipError("No user has both clicks before the split and new items after it.")
    return cases


def _score(
    recommender: Recommender, cases: list[Case], protocol: Protocol, measures: Measures
) -> dict[str, Any]:
    """A user whom the arm cannot serve is a miss. The other measures are means over those it serves."""
    gains, measured, shown, failures = [], [], set(), Counter[str]()
    for history, new in cases:
        try:
            items = [item for item, _ in recommender.rank(Request(history, protocol.top, protocol.curiosity))]
        except ArmError as error:
            items = []
            failures[error.reason] += 1
        ideal = sum(1 / log2(place + 2) for place in range(min(len(new), protocol.top)))
        gains.append(sum(1 / log2(place + 2) for place, item in enumerate(items) if item in new) / ideal)
        if items:
            measured.append(measures.of(history, items))
            shown.update(items)
    return {
        "hit_rate": fmean(gain > 0 for gain in gains),
        "ndcg": fmean(gains),
        "user_coverage": len(measured) / len(cases),
        "item_coverage": len(shown) / len(recommender.model.items),
        **{name: fmean(values[name] for values in measured) if measured else None for name in MEASURES},
        "failures": dict(failures),
    }
