"""Who works on a study."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from serendip.errors import NotFoundError
from serendip.studies.access import Role
from serendip.studies.team import list_members, remove_member, set_member
from serendip.web.admin.deps import ActorDep, Posted, StudyToManage, StudyToView
from serendip.web.admin.forms import blame, text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import RowId, SiteDep

router = APIRouter(prefix="/studies/{study}/team")


@router.get("")
def team_page(request: Request, site: SiteDep, study: StudyToView) -> Response:
    return render(request, "admin/studies/team.html", members=list_members(site, study))


@router.post("")
def save_member(
    request: Request,
    site: SiteDep,
    actor: ActorDep,
    study: StudyToManage,
    form: Posted,
    role: Annotated[Role, Form()],
) -> Response:
    def save() -> Response:
        with blame("email", NotFoundError):
            member = set_member(site, actor, study, text(form, "member") or text(form, "email"), role)
        article = "a" if role == "viewer" else "an"
        return redirect(
            request, f"/admin/studies/{study.slug}/team", f"{member.email} is now {article} {role}."
        )

    return attempt(request, save, lambda: team_page(request, site, study))


@router.post("/{account_id}/remove")
def drop_member(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToManage, account_id: RowId
) -> Response:
    def drop() -> Response:
        remove_member(site, actor, study, account_id)
        if account_id == actor.account_id:
            return redirect(request, "/admin", "You have left the team.")
        return redirect(request, f"/admin/studies/{study.slug}/team", "Removed from the team.")

    return attempt(request, drop, lambda: team_page(request, site, study))
