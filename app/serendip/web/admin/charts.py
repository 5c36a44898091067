"""The geometry of the overview's charts, in percent of their size, so that they fit any screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from serendip.design.questionnaire import Likert
from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.results.summary import Distribution, Progression, round_step

_SHADES = 7
_GRIDLINES = 4


@dataclass(frozen=True)
class TimeChart:
    started: str
    finished: str
    """The points of a polyline."""
    counts: list[tuple[float, int]]
    """Gridlines, as their distance from the top and their count."""
    times: list[str]
    """At the left end, the middle and the right end."""


@dataclass(frozen=True)
class AnswerGroup:
    """Questions that share one chart: Likert items with the same answers, or any other question alone."""

    title: str
    shades: list[int]
    """For each Likert answer, from 1 to 7 with 4 in the middle. Empty for other questions."""
    rows: list[Distribution]


def time_chart(points: Sequence[Progression], zone: str) -> TimeChart:
    first, last = points[0].at, points[-1].at
    if first == last:
        first -= timedelta(minutes=1)
    step = round(round_step(max(points[-1].started / _GRIDLINES, 1)))
    top = step * math.ceil(points[-1].started / step)

    def line(counts: Sequence[int]) -> str:
        places = (
            f"{(point.at - first) / (last - first) * 100:.1f},{100 - count / top * 100:.1f}"
            for point, count in zip(points, counts, strict=True)
        )
        return " ".join(("0,100", *places))

    def label(moment: datetime) -> str:
        local = moment.astimezone(ZoneInfo(zone))
        return f"{local.day} {local:%b}" + (f", {local:%H:%M}" if last - first < timedelta(days=4) else "")

    return TimeChart(
        started=line([point.started for point in points]),
        finished=line([point.finished for point in points]),
        counts=[(100 - count / top * 100, count) for count in range(0, top + 1, step)],
        times=[label(first), label(first + (last - first) / 2), label(last)],
    )


def answer_groups(design: StudyDesign, distributions: Sequence[Distribution]) -> list[AnswerGroup]:
    questions = design.questions
    page_of = {question.name: page for page in design.pages for question in page.questions}

    def chart(row: Distribution) -> tuple[str, ...]:
        if isinstance(questions[row.question], Likert):
            return (page_of[row.question].name, *(answer.label for answer in row.answers))
        return (row.question,)

    groups = []
    for _, same_chart in groupby(distributions, chart):
        rows = list(same_chart)
        question = questions[rows[0].question]
        if isinstance(question, Likert):
            groups.append(
                AnswerGroup(in_language(page_of[question.name].title), _shades(question.points), rows)
            )
        else:
            groups.append(AnswerGroup(in_language(question.text), [], rows))
    return groups


def _shades(points: int) -> list[int]:
    middle = _SHADES // 2
    offsets = ((point / (points - 1) * 2 - 1) * middle for point in range(points))
    return [middle + 1 + int(math.copysign(math.floor(abs(offset) + 0.49), offset)) for offset in offsets]
