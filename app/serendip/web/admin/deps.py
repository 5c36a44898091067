"""What a page declares to learn who is signed in, to reach a study, and to read a form."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData

from serendip.accounts.actor import Actor
from serendip.studies.access import Permission, find_study, permissions
from serendip.studies.study import Study
from serendip.web.common import SiteDep


async def _actor(request: Request) -> Actor:
    actor: Actor = request.state.actor  # set by the gate
    return actor


async def _form(request: Request) -> FormData:
    return await request.form()


ActorDep = Annotated[Actor, Depends(_actor)]
Posted = Annotated[FormData, Depends(_form)]


def may(request: Request, permission: Permission) -> bool:
    """For the study that this request has reached."""
    return permission in request.state.study_context["can"]


def _study_to(permission: Permission) -> Callable[..., Study]:
    def reach(request: Request, site: SiteDep, actor: ActorDep, study: str) -> Study:
        found = find_study(site, actor, study, permission)
        request.state.study_context = {"study": found, "can": permissions(site, actor, found)}
        return found

    return reach


StudyToView = Annotated[Study, Depends(_study_to("view"))]
StudyToEdit = Annotated[Study, Depends(_study_to("edit"))]
StudyForFieldwork = Annotated[Study, Depends(_study_to("fieldwork"))]
StudyToIdentify = Annotated[Study, Depends(_study_to("identify"))]
StudyToManage = Annotated[Study, Depends(_study_to("manage"))]
