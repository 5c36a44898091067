"""Making the summary, from the same table and the same screening as the report."""

import time
from collections.abc import Iterator
from datetime import datetime

import pandas as pd
from sqlalchemy import Connection, delete, insert, literal, select

from serendip.design.columns import PAGE_SECONDS_PREFIX
from serendip.design.questionnaire import Choice, Likert, Number
from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.steps import step_names
from serendip.participation.tables import participants
from serendip.participation.tally import Tally, read_tally
from serendip.progress import Progress, portion, silent
from serendip.results.erasure import outlasting_withdrawals
from serendip.results.responses import step_label
from serendip.results.subject import lock
from serendip.results.summary import Count, Distribution, Progression, Step, Summary, round_step
from serendip.results.table import response_chunks
from serendip.results.tables import flags, summaries
from serendip.stats.screening import REASON_LABELS, screen
from serendip.studies.study import Study, load_study

_TIME_POINTS = 100
_MAX_BINS = 8
_FLAGS_AT_ONCE = 2000


def refresh_summary(site: Site, study_id: int, progress: Progress = silent) -> None:
    study = load_study(site, study_id)
    outlasting_withdrawals(site, study_id, lambda: _refresh(site, study, progress))


def _refresh(site: Site, study: Study, progress: Progress) -> None:
    began, made_at = time.perf_counter(), now()
    with site.db.snapshot() as snapshot:
        tally = read_tally(snapshot, study.id)
        responses = pd.concat(response_chunks(snapshot, study, progress=portion(progress, 0, 0.8)))
        query = select(flags).join(participants).where(participants.c.study_id == study.id)
        flagged_before = {tuple(row) for row in snapshot.execute(query)}
    responses = responses.join(screen(responses, study.design))
    summary = _summary(responses, study.design, tally, made_at)

    reasons = responses["exclusion"][responses["finished"] == 1].dropna()
    flagged = {
        (person, reason)
        for person, reason in zip(reasons.index.tolist(), reasons, strict=True)
        if reason != "manual"
    }
    row = {
        "data_version": tally.version,
        "withdrawn": tally.withdrawn,
        "work_seconds": time.perf_counter() - began,
        "contents": summary.model_dump(mode="json"),
    }
    with site.db.write() as connection:
        lock(connection, study)
        upsert = site.db.upsert(summaries).values(study_id=study.id, **row)
        newer = summaries.c.data_version < tally.version
        statement = upsert.on_conflict_do_update(index_elements=["study_id"], set_=row, where=newer)
        if connection.execute(statement.returning(summaries.c.study_id)).first():
            _replace_flags(
                connection,
                {person: None for person, _ in flagged_before - flagged} | dict(flagged - flagged_before),
            )


def _replace_flags(connection: Connection, changes: dict[int, str | None]) -> None:
    people = list(changes)
    for start in range(0, len(people), _FLAGS_AT_ONCE):
        batch = people[start : start + _FLAGS_AT_ONCE]
        connection.execute(delete(flags).where(flags.c.participant_id.in_(batch)))
        for reason in {changes[person] for person in batch} - {None}:
            # Selected and locked, so that someone who has just withdrawn is passed over.
            present = select(participants.c.id, literal(reason)).with_for_update(read=True, key_share=True)
            chosen = participants.c.id.in_([person for person in batch if changes[person] == reason])
            connection.execute(insert(flags).from_select(["participant_id", "reason"], present.where(chosen)))


def _summary(responses: pd.DataFrame, design: StudyDesign, tally: Tally, made_at: datetime) -> Summary:
    usable = responses["exclusion"].isna()
    reasons = responses["exclusion"][responses["finished"] == 1].value_counts()
    return Summary(
        data_version=tally.version,
        made_at=made_at,
        started=len(responses),
        usable=usable.sum(),
        usable_by_arm=responses["algorithm"][usable].value_counts().to_dict(),
        median_seconds=_median(responses["duration"]),
        recruitment=_recruitment(responses),
        funnel=list(_funnel(responses, design)),
        flags=[
            Count(name=reason, label=label, count=reasons[reason])
            for reason, label in REASON_LABELS.items()
            if reason in reasons
        ],
        outliers=responses["outlier"].sum(),
        fallbacks=responses["fallback"].sum(),
        distributions=[
            distribution(responses[name].dropna(), question)
            for name, question in design.questions.items()
            if isinstance(question, Likert | Choice | Number)
        ],
    )


def _median(values: "pd.Series[float]") -> float | None:
    return float(values.median()) if values.notna().any() else None


def _recruitment(responses: pd.DataFrame) -> list[Progression]:
    if responses.empty:
        return []
    starts, ends = (
        pd.DatetimeIndex(responses[name].dropna()).sort_values() for name in ("started_at", "finished_at")
    )
    times = pd.date_range(starts[0], starts.append(ends).max(), _TIME_POINTS).round("s").unique()
    counts = zip(times, starts.searchsorted(times, "right"), ends.searchsorted(times, "right"), strict=True)
    return [Progression(at=at, started=started, finished=finished) for at, started, finished in counts]


def _funnel(responses: pd.DataFrame, design: StudyDesign) -> Iterator[Step]:
    standing, remaining = responses["last_step"].value_counts(), len(responses)
    for step in step_names(design):
        if step != "complete":
            waiting = standing.get(step, 0)
            remaining -= waiting
            seconds = _median(responses[PAGE_SECONDS_PREFIX + step])
            label = step_label(design, step)
            yield Step(name=step, label=label, passed=remaining, waiting=waiting, median_seconds=seconds)


def distribution(answers: "pd.Series[float]", question: Likert | Choice | Number) -> Distribution:
    if isinstance(question, Number):
        counts = _histogram(answers, question)
    else:
        given = answers.value_counts()
        offered: dict[int | str, dict[str, str]] = (
            dict(enumerate(question.anchors, start=1))
            if isinstance(question, Likert)
            else {option.value: option.text for option in question.options}
        )
        counts = [
            Count(name=str(value), label=in_language(text), count=given.get(value, 0))
            for value, text in offered.items()
        ]
    mean = None if isinstance(question, Choice) or answers.empty else float(answers.mean())
    return Distribution(question=question.name, answered=len(answers), mean=mean, answers=counts)


def _histogram(answers: "pd.Series[float]", question: Number) -> list[Count]:
    """Bins of a round width: 1, 2 or 5 times a power of ten."""
    if answers.empty:
        return []
    width = round_step(max((answers.max() - answers.min()) / (_MAX_BINS - 1), 1 if question.whole else 0.001))
    bins = ((answers / width).round(9) // 1).astype(int).value_counts()
    counts = []
    for number in range(bins.index.min(), bins.index.max() + 1):
        low, high = number * width, (number + 1) * width
        label = f"{low:,.10g} to {high - 1:,.10g}" if question.whole else f"{low:,.10g} to under {high:,.10g}"
        label = f"{low:,.10g}" if question.whole and width == 1 else label
        counts.append(Count(name=f"{low:.10g}", label=label, count=bins.get(number, 0)))
    return counts
