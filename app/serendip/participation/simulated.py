"""Stores made-up responses, in a study that is marked as simulated and in no other."""

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from sqlalchemy import insert, select

from serendip.design.columns import MEASURE_PREFIX, PAGE_SECONDS_PREFIX
from serendip.design.questionnaire import Likert, Question
from serendip.errors import ConflictError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.consent import consent_text, consent_version
from serendip.participation.steps import COMPLETE
from serendip.participation.tables import events, participants
from serendip.participation.tally import Tally, change_tally, lock_tally
from serendip.studies.study import Study

_BATCH = 1000
_EVENTS = {"revisited": "click", "purchased": "purchase"}

Record = Mapping[str, Any]


def store_simulated(site: Site, study: Study, records: Iterable[Record]) -> int:
    """Each record is a row of the response table. Returns how many were stored."""
    if not study.simulated:
        raise ConflictError(f"The study '{study.slug}' is a real one, so it takes no simulated responses.")
    design, stored = study.design, 0
    versions = {language: consent_version(consent_text(design, language)) for language in design.languages}
    questions, remaining = design.questions, iter(records)
    while batch := [_present(record) for record in islice(remaining, _BATCH)]:
        _store(site, study.id, batch, [_row(study, questions, versions, record) for record in batch])
        stored += len(batch)
    return stored


def _present(record: Record) -> Record:
    # Only NaN and NaT differ from themselves.
    return {name: value for name, value in record.items() if value is not None and value == value}


def _row(
    study: Study, questions: Mapping[str, Question], versions: Mapping[str, str], record: Record
) -> Record:
    step, language = record.get("last_step", COMPLETE), record.get("language", study.design.languages[0])
    finished_at = record.get("finished_at", now()) if step == COMPLETE else None
    started_at = record.get("started_at", finished_at or now())
    shown = "item_id" in record
    return {
        "study_id": study.id,
        "code": secrets.token_hex(10),
        "entry": record.get("entry", "invitation"),
        "language": language,
        "consent_version": versions[language],
        "step": step,
        "history_source": record.get("history_source"),
        "history_size": int(record["history_size"]) if "history_size" in record else None,
        "arm": record.get("algorithm"),
        "item_ids": record["item_id"].split("|") if shown else None,
        "item_names": record.get("item_name", record["item_id"]).split("|") if shown else None,
        "model": record.get("model"),
        "fallback": "error" if record.get("fallback") else None,
        "measures": _prefixed(record, MEASURE_PREFIX) or None,
        "answers": {
            name: int(record[name]) if isinstance(question, Likert) else record[name]
            for name, question in questions.items()
            if name in record
        },
        "seconds": _prefixed(record, PAGE_SECONDS_PREFIX),
        "orders": {},
        "opened_item": bool(record["opened_item"]) if "opened_item" in record else None,
        "started_at": started_at,
        "step_since": finished_at or started_at,
        "finished_at": finished_at,
    }


def _prefixed(record: Record, prefix: str) -> dict[str, float]:
    return {
        name.removeprefix(prefix): float(value) for name, value in record.items() if name.startswith(prefix)
    }


def _store(site: Site, study_id: int, records: list[Record], rows: list[Record]) -> None:
    people = participants.c
    feeds = {f"{kind}_feed": True for name, kind in _EVENTS.items() if any(name in r for r in records)}
    with site.db.write() as connection:
        tally = lock_tally(site, connection, study_id)
        connection.execute(insert(participants), rows)
        codes = [row["code"] for row in rows]
        stored = connection.execute(select(people.code, people.id).where(people.code.in_(codes)))
        ids = {person.code: person.id for person in stored}
        happened = [
            {
                "participant_id": ids[row["code"]],
                "kind": kind,
                "item_id": row["item_ids"][0],
                "at": row["finished_at"],
            }
            for record, row in zip(records, rows, strict=True)
            for name, kind in _EVENTS.items()
            if record.get(name) and row["finished_at"] and row["item_ids"]
        ]
        if happened:
            connection.execute(insert(events), happened)
        change_tally(connection, study_id, _counts(tally, rows) | feeds)


def _counts(tally: Tally, rows: list[Record]) -> dict[str, Any]:
    def by_arm(before: Mapping[str, int], added: list[Record]) -> dict[str, int]:
        return dict(Counter(before) + Counter(row["arm"] for row in added if row["arm"]))

    finished = [row for row in rows if row["finished_at"]]
    return {
        "started": tally.started + len(rows),
        "finished": tally.finished + len(finished),
        "assigned_by_arm": by_arm(tally.assigned_by_arm, rows),
        "finished_by_arm": by_arm(tally.finished_by_arm, finished),
    }
