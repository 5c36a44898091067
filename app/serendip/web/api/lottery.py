"""The researcher's side of the prize draw."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field

from serendip.participation import lottery
from serendip.web.api.deps import ActorDep, StudyToIdentify, StudyToView
from serendip.web.api.schemas import Body, Reply
from serendip.web.common import SiteDep

router = APIRouter(prefix="/studies/{study}", tags=["Lottery"])


class DrawReply(Reply):
    id: int = Field(examples=[1])
    at: datetime
    actor: str = Field(description="Who drew.")
    entrants: int = Field(examples=[412])
    winners: int = Field(examples=[3])


class LotteryReply(Reply):
    entries: int = Field(examples=[415])
    closed: bool = Field(description="The contacts have been deleted.")
    draws: list[DrawReply]


class NewDraw(Body):
    winners: int = Field(ge=1, le=lottery.MAX_WINNERS, examples=[3])


class WinnerReply(Reply):
    draw_id: int = Field(examples=[1])
    contact: str = Field(examples=["winner@example.org"])


class WinnerList(Reply):
    winners: list[WinnerReply]


@router.get("/lottery")
def get_lottery(site: SiteDep, study: StudyToView) -> LotteryReply:
    """How many have entered, and the record of the draws."""
    return LotteryReply.model_validate(lottery.lottery_status(site, study))


@router.post("/lottery/draws", status_code=201)
def draw_lottery(site: SiteDep, actor: ActorDep, study: StudyToIdentify, body: NewDraw) -> DrawReply:
    """Draws among the contacts that have not won yet. Send an `Idempotency-Key`, or a retry draws again."""
    return DrawReply.model_validate(lottery.draw_lottery(site, actor, study, body.winners))


@router.get("/lottery/winners")
def list_lottery_winners(site: SiteDep, actor: ActorDep, study: StudyToIdentify) -> WinnerList:
    """The winners' contacts. Reading them is audited."""
    return WinnerList.model_validate({"winners": lottery.lottery_winners(site, actor, study)})


@router.delete("/lottery/contacts", status_code=204)
def delete_lottery_contacts(site: SiteDep, actor: ActorDep, study: StudyToIdentify) -> None:
    """Deletes every contact, the winners' too, and ends the lottery. The record of the draws stays."""
    lottery.delete_lottery_contacts(site, actor, study)
