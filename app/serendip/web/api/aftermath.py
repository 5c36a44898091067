"""What follows a response: the shop's events, and a withdrawal."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from serendip.participation.events import MAX_EVENTS, Event, record_events
from serendip.participation.person import code_of, secret_of
from serendip.participation.withdrawal import withdraw
from serendip.results.erasure import erase_outdated
from serendip.web.api.deps import ActorDep, StudyForFieldwork
from serendip.web.api.schemas import Body, Line, Moment, Reply
from serendip.web.common import SiteDep

router = APIRouter(prefix="/studies/{study}", tags=["Fieldwork"])


class ShopEvent(Body):
    user_id: Line = Field(examples=["u042"])
    item_id: Line = Field(examples=["i017"])
    kind: Literal["click", "purchase"]
    timestamp: Moment


class NewEvents(Body):
    events: list[ShopEvent] = Field(max_length=MAX_EVENTS)


class EventReceipt(Reply):
    received: int = Field(examples=[250])
    matched: int = Field(description="By a participant, on their item, after consent.", examples=[3])
    new: int = Field(description="Matched, and not sent before.", examples=[3])


class Withdrawal(Body):
    kind: Literal["participant", "user_id", "panel_id"] = Field(
        description="What `id` is.", examples=["user_id"]
    )
    id: Line = Field(examples=["u042"])


class WithdrawalReply(Reply):
    erased: bool = Field(description="False if the study holds no response of this person, or no longer.")


@router.post("/events")
def post_events(site: SiteDep, study: StudyForFieldwork, body: NewEvents) -> EventReceipt:
    """Clicks and purchases in the shop, in any order and as often as you like.

    Only those of an invited participant on the item that they were shown are kept.
    """
    sent = [Event(event.user_id, event.item_id, event.kind, event.timestamp) for event in body.events]
    return EventReceipt.model_validate(record_events(site, study, sent))


@router.post("/withdrawals")
def withdraw_participant(
    site: SiteDep, actor: ActorDep, study: StudyForFieldwork, body: Withdrawal
) -> WithdrawalReply:
    """Erases what the study holds on someone who asked you, as their own withdrawal link would."""
    code = body.id.strip()
    if body.kind != "participant":
        code = code_of(secret_of(site, study.id, "invitation" if body.kind == "user_id" else "panel", code))
    erased = withdraw(site, study.id, code, actor)
    erase_outdated(site, study.id)
    return WithdrawalReply(erased=erased)
