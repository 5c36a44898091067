"""Bringing people to a launched study, and pausing or closing it."""

import csv
import io
from typing import Annotated, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Request
from pydantic import Field
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.design.values import Value
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.invitations import MAX_DAYS, MAX_INVITATIONS, Invitee, invite, users_of_log
from serendip.participation.panels import panel_link
from serendip.participation.qr import qr_png, qr_svg
from serendip.participation.tally import read_tally
from serendip.studies import lifecycle
from serendip.studies.study import Study
from serendip.tabular.formulas import guarded
from serendip.web.admin.deps import ActorDep, Posted, StudyForFieldwork, StudyToEdit, StudyToView
from serendip.web.admin.forms import FormError, blame, checked, filled, lines, text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import SiteDep, attachment, full_url

router = APIRouter(prefix="/studies/{study}/recruit")

_MOVES = {"open": lifecycle.resume, "paused": lifecycle.pause, "closed": lifecycle.close}
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


class _Batch(Value):
    count: int = Field(1, ge=1, le=MAX_INVITATIONS)
    days: int = Field(30, ge=1, le=MAX_DAYS)


@router.get("")
def recruit_page(request: Request, site: SiteDep, study: StudyToView) -> Response:
    if study.state == "draft":
        return redirect(request, f"/admin/studies/{study.slug}/launch")
    link, for_panel = full_url(site, request, study.path), panel_link(study)
    with site.db.read() as connection:
        tally = read_tally(connection, study.id)
    return render(
        request,
        "admin/studies/recruit.html",
        link=link,
        is_local=urlsplit(link).hostname in _THIS_COMPUTER,
        panel_link=for_panel and full_url(site, request, for_panel),
        finished=tally.finished,
        now=now(),
    )


@router.get("/qr.{format}")
def qr_code(request: Request, site: SiteDep, study: StudyToView, format: Literal["svg", "png"]) -> Response:
    link = full_url(site, request, study.path)
    image, media_type = (qr_svg(link), "image/svg+xml") if format == "svg" else (qr_png(link), "image/png")
    return Response(image, headers=attachment(f"{study.slug}-qr.{format}"), media_type=media_type)


@router.post("/state")
def change_state(
    request: Request,
    site: SiteDep,
    actor: ActorDep,
    study: StudyToEdit,
    state: Annotated[Literal["open", "paused", "closed"], Form()],
) -> Response:
    _MOVES[state](site, actor, study)
    return redirect(request, f"/admin/studies/{study.slug}/recruit", f"The study is {state}.")


@router.post("/invitations")
def make_invitations(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyForFieldwork, form: Posted
) -> Response:
    def make() -> Response:
        batch = checked(form, _Batch, filled(form, "count", "days"))
        invitees = [Invitee(user) for user in _users(site, study, form, batch.count)]
        with blame("users"):
            invitations = invite(site, actor, study, invitees, days=batch.days)
        links = [(each, full_url(site, request, each.path)) for each in invitations]
        if "download" not in form:
            return render(request, "admin/studies/invitations.html", links=links)
        rows = [
            (guarded(each.user_id), link, each.expires_at.isoformat(), int(each.spent))
            for each, link in links
        ]
        table = io.StringIO()
        csv.writer(table).writerows([("user_id", "link", "expires_at", "has_taken_part"), *rows])
        headers = attachment(f"{study.slug}-invitations.csv")
        return Response(table.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")

    return attempt(request, make, lambda: recruit_page(request, site, study))


def _users(site: Site, study: Study, form: FormData, count: int) -> list[str]:
    if text(form, "who") == "named":
        users, problem = list(dict.fromkeys(lines(form, "users"))), {"users": "Enter at least one user id."}
    else:
        users, problem = users_of_log(site, study, count), {"count": "Every user of the log has taken part."}
    if not users:
        raise FormError(problem)
    return users
