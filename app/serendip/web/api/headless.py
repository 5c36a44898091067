"""The survey without its pages. A participant's key travels in bodies, so it stays out of logs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field, StrictFloat, StrictInt

from serendip.design.values import Language, Name
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.site import Site
from serendip.participation.admission import Refusal, RefusedError, require_admission
from serendip.participation.consent import Arrival, consent_text, consent_version, decline, start
from serendip.participation.invitations import invited_arrival
from serendip.participation.lottery import MAX_CONTACT, enter_lottery
from serendip.participation.moves import Move, answer_page, answer_picks
from serendip.participation.person import Participant, load_person, secret_of
from serendip.participation.picks import MAX_PICKS, MAX_QUERY, MAX_SHELF, shelf
from serendip.participation.recording import record, record_opened_item, with_item
from serendip.participation.steps import COMPLETE, PICKS
from serendip.participation.survey import Survey, launched_survey, offered_language
from serendip.participation.withdrawal import withdraw
from serendip.results.erasure import erase_outdated
from serendip.studies.study import Study
from serendip.web.api.deps import StudyForFieldwork
from serendip.web.api.headless_steps import ItemReply, StepReply, item_replies, step_reply
from serendip.web.api.recruiting import RecentClicks, invitee_of
from serendip.web.api.schemas import Body, Line, Reply
from serendip.web.common import SiteDep, full_url

router = APIRouter(prefix="/studies/{study}/survey", tags=["Survey"])


class ConsentReply(Reply):
    text: str = Field(description="Plain text. A blank line ends a paragraph.")
    version: str = Field(examples=["5f1c0a9be274"])
    language: str = Field(examples=["en"])
    languages: list[str] = Field(examples=[["en", "zh-Hans"]])
    refusal: Refusal | None = Field(description="Why nobody can start just now.")


class Visitor(Body):
    user_id: Line | None = Field(None, description="Their id in the shop.", examples=["u042"])
    visit_id: Line | None = Field(
        None, min_length=16, description="For someone without one: a UUID that you make once for them."
    )


class Consent(Visitor):
    consent_version: Line = Field(description="Of the text that they agreed to.", examples=["5f1c0a9be274"])
    language: Language | None = Field(None, examples=["en"])
    clicks: RecentClicks = Field([])


class Keyed(Body):
    key: str = Field(pattern=r"^[0-9a-f]{32}$", examples=["0f3a9c2e7b514d68a1c5e9f2b7d04a63"])


class KeyedStep(Keyed):
    language: Language | None = Field(None, description="To switch to another.", examples=["en"])


class Answers(KeyedStep):
    step: Line = Field(examples=["perceptions"])
    answers: dict[Name, StrictInt | StrictFloat | str | None] = Field(
        {}, max_length=100, examples=[{"relevance": 4}]
    )
    picks: list[Line] = Field(
        [], max_length=MAX_PICKS, description="Item ids, at a step of the kind `picks`."
    )


class LotteryEntry(Keyed):
    contact: str = Field(min_length=3, max_length=MAX_CONTACT, examples=["me@example.org"])


class ShelfReply(Reply):
    items: list[ItemReply]
    has_more: bool


@router.get("/consent")
def get_consent(
    site: SiteDep, study: StudyForFieldwork, language: Annotated[str, Query(max_length=30)] = ""
) -> ConsentReply:
    """The text to show before anything is stored."""
    language, refusal = offered_language(study.design, language), None
    try:
        require_admission(site, study)
    except RefusedError as error:
        refusal = error.reason
    text, languages = consent_text(study.design, language), list(study.design.languages)
    return ConsentReply(
        text=text, version=consent_version(text), language=language, languages=languages, refusal=refusal
    )


@router.post("/start")
def start_survey(site: SiteDep, study: StudyForFieldwork, request: Request, body: Consent) -> StepReply:
    """Records that the person agreed. For someone who has started, it returns the step where they stand."""
    arrival, language = _arrival(site, study, body), offered_language(study.design, body.language)
    if load_person(site, arrival.secret) is None:
        if body.consent_version != consent_version(consent_text(study.design, language)):
            raise ConflictError(f"That is not the version of the consent text in the language '{language}'.")
        start(site, study, arrival, language)
    return _current(site, study, request, KeyedStep(key=arrival.secret, language=body.language))


@router.post("/decline", status_code=204)
def decline_survey(site: SiteDep, study: StudyForFieldwork, body: Visitor) -> None:
    """Counts a "no", once for each `visit_id`. Nothing else is kept, and `user_id` is not."""
    if body.visit_id is None:
        raise SerendipError("Send a visit_id, so that this is counted once.")
    known = invited_arrival(site, study.id, invitee_of(body.user_id, [])) if body.user_id else None
    decline(site, study, known, body.visit_id)


@router.post("/current")
def get_current_step(site: SiteDep, study: StudyForFieldwork, request: Request, body: KeyedStep) -> StepReply:
    """The step that is due."""
    return _current(site, study, request, body)


@router.post("/answers")
def submit_step(site: SiteDep, study: StudyForFieldwork, request: Request, body: Answers) -> StepReply:
    """Stores the answers and returns the next step, or the same one with a `problem` on some questions.

    A step that has been answered before is left as it is, so a retry is safe.
    """
    survey, person = _find(site, study, body)
    if body.step not in (*survey.steps, f"{PICKS}-again"):
        raise SerendipError(f"The study has no step '{body.step}'.")
    if body.step == person.turn and person.step != COMPLETE:
        record(survey, person, _move(survey, person, body))
    return _current(site, study, request, body)


@router.get("/items")
def list_items_to_pick(
    site: SiteDep,
    study: StudyForFieldwork,
    request: Request,
    search: Annotated[str, Query(max_length=MAX_QUERY)] = "",
    page: Annotated[int, Query(ge=0, le=MAX_SHELF, description="From 0.")] = 0,
) -> ShelfReply:
    """More items to pick from, or those that match the words."""
    found = shelf(launched_survey(site, study.id), search, page)
    items = item_replies(found.cards, study.design.presentation, full_url(site, request, ""))
    return ShelfReply(items=items, has_more=found.has_more)


@router.post("/opened", status_code=204)
def record_opening(site: SiteDep, study: StudyForFieldwork, body: Keyed) -> None:
    """The participant tapped the item's `url` at the last step."""
    record_opened_item(*_find(site, study, body))


@router.post("/lottery", status_code=204)
def enter_the_lottery(site: SiteDep, study: StudyForFieldwork, body: LotteryEntry) -> None:
    """For someone who has finished. Entering again corrects the contact."""
    enter_lottery(*_find(site, study, body), body.contact)


@router.post("/withdrawal", status_code=204)
def withdraw_by_key(site: SiteDep, study: StudyForFieldwork, body: Keyed) -> None:
    """Erases what the study holds on the participant, if anything."""
    if person := load_person(site, body.key):
        withdraw(site, study.id, person.code)
    erase_outdated(site, study.id)


def _arrival(site: Site, study: Study, body: Consent) -> Arrival:
    if body.user_id is not None:
        return invited_arrival(site, study.id, invitee_of(body.user_id, body.clicks))
    if body.visit_id is None or body.clicks:
        raise SerendipError("Send a user_id, or for an anonymous visitor a visit_id and no clicks.")
    if not study.design.recruiting.open_link:
        raise ConflictError("This study takes no anonymous visitors. Send a user_id.")
    return Arrival("open", secret_of(site, study.id, "open", f"app:{body.visit_id}"))


def _find(site: Site, study: Study, body: Keyed) -> tuple[Survey, Participant]:
    person = load_person(site, body.key)
    if person and person.study_id == study.id:
        survey = launched_survey(site, study.id)
        if person := with_item(survey, person):
            return survey, person
    raise NotFoundError("No participant of this study has that key. They may have withdrawn.")


def _current(site: Site, study: Study, request: Request, body: KeyedStep) -> StepReply:
    survey, person = _find(site, study, body)
    language = offered_language(study.design, body.language, person.language)
    return step_reply(survey, person, body.key, language, full_url(site, request, ""))


def _move(survey: Survey, person: Participant, body: Answers) -> Move:
    language = offered_language(survey.design, body.language, person.language)
    if person.step == PICKS:
        return answer_picks(survey, person, body.picks, language)
    # Overlooked, a misspelt name would lose the answer to an optional question.
    if unknown := body.answers.keys() - {question.name for question in survey.pages[person.step].questions}:
        raise SerendipError(f"The step '{person.step}' has no question '{min(unknown)}'.")
    sent = {
        name: str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        for name, value in body.answers.items()
        if value is not None
    }
    return answer_page(survey, person, sent, language)
