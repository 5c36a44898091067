"""How fieldwork is going: counts that are always current, and a summary that a job keeps close behind."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import Field
from sqlalchemy import select

from serendip.accounts.actor import Actor
from serendip.design.values import Value
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.tally import read_tally
from serendip.results.sharing import shared_job
from serendip.results.tables import summaries
from serendip.studies.study import Study

REST_FACTOR = 10
"""A summary rests this many times as long as it took, so that watching a large study costs little."""


class Count(Value):
    name: str
    label: str
    count: int


class Progression(Value):
    at: datetime
    started: int = Field(description="Up to this time.")
    finished: int


class Step(Value):
    name: str
    label: str
    passed: int
    waiting: int = Field(description="People who are on this step now, or left at it.")
    median_seconds: float | None


class Distribution(Value):
    question: str
    answered: int
    mean: float | None
    answers: list[Count]


class Summary(Value):
    data_version: int
    made_at: datetime
    started: int
    usable: int = Field(description="Responses that pass the planned screening.")
    usable_by_arm: dict[str, int]
    median_seconds: float | None = Field(description="From consent to the last answer.")
    recruitment: list[Progression]
    funnel: list[Step]
    flags: list[Count] = Field(description="Finished responses, by the first rule that leaves them out.")
    outliers: int
    fallbacks: int = Field(description="People whose arm failed, and who saw the popular item.")
    distributions: list[Distribution]


class ArmCount(Value):
    name: str
    label: str
    assigned: int
    finished: int


class Monitor(Value):
    simulated: bool
    data_version: int = Field(description="Rises with every change to the responses.")
    started: int
    finished: int
    declined: int
    withdrawn: int
    arms: list[ArmCount]
    summary: Summary | None = Field(description="Null until it has first been made.")
    current: bool = Field(description="Whether the summary has seen every change. The counts always have.")


@dataclass(frozen=True)
class Watch:
    monitor: Monitor
    job_id: int | None
    """The job that is making a newer summary."""


def watch(site: Site, actor: Actor, study: Study, *, at_once: bool = False) -> Watch:
    """Takes the same time however many have answered. It asks for a new summary if one is due.

    With `at_once`, one is due as soon as anything has changed.
    """
    with site.db.read() as connection:
        stored = connection.execute(select(summaries).where(summaries.c.study_id == study.id)).first()
        tally = read_tally(connection, study.id)
    summary, due = None, tally.started > 0
    if stored and stored.withdrawn == tally.withdrawn:
        summary = Summary.model_validate(stored.contents)
        rested = now() >= summary.made_at + timedelta(seconds=stored.work_seconds * REST_FACTOR)
        due = (rested or at_once) and summary.data_version != tally.version
    arms = [
        ArmCount(
            name=arm.name,
            label=study.design.arm_label(arm.name),
            assigned=tally.assigned_by_arm.get(arm.name, 0),
            finished=tally.finished_by_arm.get(arm.name, 0),
        )
        for arm in study.design.arms
    ]
    monitor = Monitor(
        simulated=study.simulated,
        data_version=tally.version,
        started=tally.started,
        finished=tally.finished,
        declined=tally.declined,
        withdrawn=tally.withdrawn,
        arms=arms,
        summary=summary,
        current=summary.data_version == tally.version if summary else not tally.started,
    )
    if not due:
        return Watch(monitor, None)
    payload, version = {"study_id": study.id}, tally.version if at_once else 0
    return Watch(monitor, shared_job(site, actor, study, "summarise_responses", payload, version))


def response_count(site: Site, study: Study) -> int:
    with site.db.read() as connection:
        return read_tally(connection, study.id).started


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
