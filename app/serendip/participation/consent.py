"""What a person is told, and their yes or no."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Insert, bindparam, delete, insert

from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.infra.express import AnyConnection, Express, express_write
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.admission import RefusedError, require_open, require_room
from serendip.participation.moves import arrive, changed
from serendip.participation.person import Entry, Participant, StoredClicks, code_of, read_status
from serendip.participation.recording import OvertakenError, assign, show
from serendip.participation.survey import Survey, launched_survey
from serendip.participation.tables import consent_texts, invitation_clicks, participants, spent_codes
from serendip.participation.tally import change_tally, lock_tally
from serendip.studies.study import Study
from serendip.translations import translate

_FORGET_CLICKS = delete(invitation_clicks).where(
    invitation_clicks.c.study_id == bindparam("study"), invitation_clicks.c.code == bindparam("code")
)


@dataclass(frozen=True)
class Arrival:
    """Someone at the consent page. Nothing about them is stored until they agree."""

    entry: Entry
    secret: str
    external_id: str | None = None
    panel_study: str | None = None
    proof: str | None = None
    clicks: StoredClicks | None = None


def consent_text(design: StudyDesign, language: str) -> str:
    parts = [in_language(design.ethics.consent, language)]
    if design.ethics.lottery:
        parts.append(in_language(design.ethics.lottery, language))
    if design.presentation.picture_origins:
        hosts = ", ".join(urlsplit(origin).netloc for origin in design.presentation.picture_origins)
        notice = translate("Pictures are loaded from {hosts}, which can see your IP address.", language)
        parts.append(notice.format(hosts=hosts))
    return "\n\n".join(parts)


def consent_version(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]


def start(site: Site, study: Study, arrival: Arrival, language: str) -> bool:
    """Makes the participant, or returns False if they exist already."""
    require_open(study)
    survey = launched_survey(site, study.id)
    text = consent_text(survey.design, language)
    values = _first_values(study, arrival, language, consent_version(text))
    person = changed(Participant(0, study.id, values["code"], arrival.entry, language, "", now()), values)
    move = arrive(survey, person, survey.steps[0], values)
    try:
        with express_write(site.db) as connection:
            tally = lock_tally(site, connection, study.id)
            if tally.withdrawn and read_status(connection, study.id, person.code) == "spent":
                raise RefusedError("withdrawn")
            assigned, counts = assign(survey, connection, tally) if move.randomise else ({}, {})
            values = move.values | assigned
            inserted = connection.execute(_insert(site), values).first()
            if inserted is None:
                raise OvertakenError
            values["id"] = inserted[0]
            require_room(study, tally)
            change_tally(connection, study.id, counts | {"started": tally.started + 1})
            _keep_consent_text(survey, connection, language, text)
            if arrival.clicks:
                forget_clicks(connection, study.id, person.code)
    except OvertakenError:
        return False
    survey.stored_consents.add(language)
    if move.history is not None:
        show(survey, changed(person, values), move.history)
    return True


def decline(site: Site, study: Study, arrival: Arrival | None, nonce: str) -> None:
    """Counts each form once, by a random number that says nothing about who sent it."""
    require_open(study)
    marker = {"study_id": study.id, "code": code_of(f"declined:{nonce}")}
    with site.db.write() as connection:
        tally = lock_tally(site, connection, study.id)
        if read_status(connection, study.id, str(marker["code"])) == "new":
            connection.execute(insert(spent_codes), marker)
            change_tally(connection, study.id, {"declined": tally.declined + 1})
        if arrival:
            forget_clicks(connection, study.id, code_of(arrival.secret))


def forget_clicks(connection: AnyConnection, study_id: int, code: str) -> None:
    connection.execute(_FORGET_CLICKS, {"study": study_id, "code": code})


@lru_cache(maxsize=8)
def _insert(site: Site) -> Insert:
    return site.db.upsert(participants).on_conflict_do_nothing().returning(participants.c.id)


def _first_values(study: Study, arrival: Arrival, language: str, version: str) -> dict[str, Any]:
    moment = now()
    return {
        "study_id": study.id,
        "code": code_of(arrival.secret),
        "entry": arrival.entry,
        "external_id": arrival.external_id,
        "panel_study": arrival.panel_study,
        "proof": arrival.proof,
        "clicks": arrival.clicks,
        "language": language,
        "consent_version": version,
        "answers": {},
        "seconds": {},
        "orders": {},
        "started_at": moment,
        "step_since": moment,
    }


def _keep_consent_text(survey: Survey, connection: Express, language: str, text: str) -> None:
    if language not in survey.stored_consents:
        row = {
            "study_id": survey.study_id,
            "version": consent_version(text),
            "language": language,
            "text": text,
        }
        connection.execute(survey.site.db.upsert(consent_texts).on_conflict_do_nothing(), row)
