"""Links into a study: the open one, a panel's, invitations and previews."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, model_validator

from serendip.participation.invitations import (
    MAX_CLICKS,
    MAX_DAYS,
    MAX_INVITATIONS,
    Invitee,
    invite,
    users_of_log,
)
from serendip.participation.panels import panel_link
from serendip.participation.previews import preview_path
from serendip.participation.qr import qr_png, qr_svg
from serendip.web.api.deps import ActorDep, StudyForFieldwork, StudyToView
from serendip.web.api.schemas import Body, Line, Moment, Reply
from serendip.web.common import SiteDep, full_url

router = APIRouter(prefix="/studies/{study}", tags=["Fieldwork"])

_QR_FORMATS = {"svg": (qr_svg, "image/svg+xml"), "png": (qr_png, "image/png")}


class Click(Body):
    item_id: Line = Field(examples=["i017"])
    timestamp: Moment


RecentClicks = Annotated[
    list[Click], Field(max_length=MAX_CLICKS, description="Added to what the log holds on this user.")
]


def invitee_of(user_id: str, clicks: list[Click]) -> Invitee:
    return Invitee(user_id, [(click.item_id, click.timestamp) for click in clicks])


class InvitedUser(Body):
    user_id: Line = Field(examples=["u042"])
    clicks: RecentClicks = Field([])


class NewInvitations(Body):
    users: list[InvitedUser] = Field([], max_length=MAX_INVITATIONS)
    sample: int | None = Field(
        None,
        ge=1,
        le=MAX_INVITATIONS,
        description="Instead: up to this many random users of the log who have not started.",
    )
    days: float = Field(30, gt=0, le=MAX_DAYS, description="How long the links last.")

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if bool(self.users) == bool(self.sample):
            raise ValueError("give either `users` or the size of a `sample`")
        return self


class InvitationReply(Reply):
    user_id: str = Field(examples=["u042"])
    url: str = Field(examples=["https://study.example/s/spring/i/3q2-7wB0nVd1yKxP8sTfJm4aZcE9hL6uRg"])
    expires_at: datetime
    spent: bool = Field(description="The user has finished or withdrawn, so do not ask them again.")


class InvitationList(Reply):
    invitations: list[InvitationReply]


class StudyLinks(Reply):
    open: str | None = Field(examples=["https://study.example/s/spring"])
    panel: str | None = Field(description="With a placeholder for each value that the panel fills in.")


class PreviewLink(Reply):
    url: str = Field(description="It lasts for a day, and stores nothing.")


@router.post("/invitations")
def create_invitations(
    site: SiteDep, actor: ActorDep, study: StudyForFieldwork, request: Request, body: NewInvitations
) -> InvitationList:
    """A personal link for each user. All links of one user lead to the same response."""
    invitees = [invitee_of(user.user_id, user.clicks) for user in body.users]
    if body.sample:
        invitees = [Invitee(user_id) for user_id in users_of_log(site, study, body.sample)]
    origin = full_url(site, request, "")
    return InvitationList(
        invitations=[
            InvitationReply(
                user_id=made.user_id, url=origin + made.path, expires_at=made.expires_at, spent=made.spent
            )
            for made in invite(site, actor, study, invitees, days=body.days)
        ]
    )


@router.get("/links")
def get_study_links(site: SiteDep, study: StudyToView, request: Request) -> StudyLinks:
    """The links that are the same for everyone, where the design has them."""
    panel = panel_link(study)
    return StudyLinks(
        open=full_url(site, request, study.path) if study.design.recruiting.open_link else None,
        panel=panel and full_url(site, request, panel),
    )


@router.get(
    "/qr.{format}",
    response_class=Response,
    responses={200: {"content": {media_type: {} for _, media_type in _QR_FORMATS.values()}}},
)
def get_qr_code(
    site: SiteDep, study: StudyToView, request: Request, format: Literal["svg", "png"]
) -> Response:
    """The open link as a QR code."""
    draw, media_type = _QR_FORMATS[format]
    return Response(draw(full_url(site, request, study.path)), media_type=media_type)


@router.get("/preview")
def get_preview_link(
    site: SiteDep,
    study: StudyToView,
    request: Request,
    arm: Annotated[str, Query(max_length=48, description="The first, if empty.")] = "",
    user_id: Annotated[str, Query(max_length=200, description="A visitor who makes picks, if empty.")] = "",
    language: Annotated[str, Query(max_length=30)] = "",
) -> PreviewLink:
    """A link to the survey as this user would see it in this arm. It works on a draft."""
    path = preview_path(site, study, arm=arm, user_id=user_id, language=language)
    return PreviewLink(url=full_url(site, request, path))
