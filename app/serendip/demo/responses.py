"""Simulated fieldwork: answers from the paper's coefficients, on what the real arms recommend."""

import random
from datetime import datetime, timedelta
from typing import Any

from serendip.demo import FIELDWORK, PARTICIPANTS
from serendip.design.columns import MEASURE_PREFIX, PAGE_SECONDS_PREFIX
from serendip.design.study import StudyDesign
from serendip.participation.steps import PICKS
from serendip.recommenders.lineup import Lineup
from serendip.recommenders.model import History
from serendip.stats.simulation import simulate

_ADULT = 18
_BY_OPEN_LINK = 0.2
_STRAIGHT_LINERS = 0.015
_DROP_OUT_ON_A_PAGE = 0.013
_SECONDS_A_QUESTION = 6
_REMINDER_DAYS = (0, 0, 0, 7, 7, 16)
_HOURS = (2, 1, 1, 1, 1, 1, 2, 4, 6, 7, 7, 8, 10, 9, 7, 7, 7, 8, 9, 11, 13, 12, 8, 4)

Record = dict[str, Any]


def simulated_responses(
    design: StudyDesign, lineup: Lineup, names: dict[str, str], launched_at: datetime
) -> list[Record]:
    """The same every time, in the order of consent. `names` are the items' names by id."""
    rng = random.Random(1)
    table = simulate(design, PARTICIPANTS)
    answers = table.assign(age=table["age"].clip(lower=_ADULT)).to_dict("records")
    records: list[Record] = [{str(name): value for name, value in row.items()} for row in answers]
    shoppers = rng.sample(list(lineup.model.users), PARTICIPANTS)
    starts = sorted(_start(rng, launched_at) for _ in records)
    for record, shopper, start in zip(records, shoppers, starts, strict=True):
        history = _come_in(record, rng, design, lineup, shopper)
        item_ids = [pick.item_id for pick in lineup.recommend(record["algorithm"], history)]
        record |= {MEASURE_PREFIX + name: value for name, value in lineup.measures(history, item_ids).items()}
        record.update(item_id="|".join(item_ids), item_name="|".join(names[item] for item in item_ids))
        record.update(model=lineup.model.id, history_size=len(history), started_at=start)
        _go_through(record, rng, design)
    return records


def _start(rng: random.Random, launched_at: datetime) -> datetime:
    """Most people come soon after the launch or a reminder, and in the evening."""
    day = 1 + (rng.choice(_REMINDER_DAYS) + int(rng.expovariate(0.25))) % (FIELDWORK.days - 2)
    midnight = launched_at.replace(hour=0, minute=0, second=0, microsecond=0)
    return midnight + timedelta(
        days=day, hours=rng.choices(range(24), _HOURS)[0], seconds=rng.randrange(3600)
    )


def _come_in(
    record: Record, rng: random.Random, design: StudyDesign, lineup: Lineup, shopper: str
) -> History:
    """As in the survey, someone whom an arm cannot serve makes picks until all can."""
    invited = rng.random() >= _BY_OPEN_LINK
    offered = rng.sample(lineup.offer(48), 48)
    picks = 0 if invited else design.presentation.minimum_picks + rng.randrange(3)
    for count in range(picks, len(offered)):
        history = lineup.model.history(shopper if invited else None, picks=offered[:count])
        if lineup.can_serve(history):
            break
    record.update(entry="invitation" if invited else "open", history_source="log" if invited else "picks")
    record["language"] = rng.choices(design.languages, [4] + [1] * (len(design.languages) - 1))[0]
    if count:
        record[PAGE_SECONDS_PREFIX + PICKS] = round(rng.lognormvariate(3.3, 0.4), 1)
    if not invited:
        del record["revisited"], record["purchased"]  # the shop cannot know who this is
    return history


def _go_through(record: Record, rng: random.Random, design: StudyDesign) -> None:
    """Gives each page its time. A few people rush down one column, and a few stop."""
    pace = rng.lognormvariate(0, 0.3)
    if rng.random() < _STRAIGHT_LINERS:
        record |= dict.fromkeys((statement.name for statement in design.statements), rng.choice((3, 4, 5)))
        pace *= 0.35
    for page in design.page_order:
        if "last_step" not in record and rng.random() < _DROP_OUT_ON_A_PAGE:
            record["last_step"] = page.name
        if "last_step" in record:
            record |= dict.fromkeys(question.name for question in page.questions)
        else:
            seconds = pace * rng.lognormvariate(0, 0.25) * _SECONDS_A_QUESTION * (len(page.questions) + 1)
            record[PAGE_SECONDS_PREFIX + page.name] = round(seconds, 1)
    spent = sum(value for name, value in record.items() if name.startswith(PAGE_SECONDS_PREFIX))
    record["finished_at"] = record["started_at"] + timedelta(seconds=spent)
