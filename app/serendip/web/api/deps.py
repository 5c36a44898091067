"""What a route declares to learn who calls, and to reach a study."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Path, Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.security import HTTPBearer

from serendip.accounts.actor import Actor
from serendip.errors import SerendipError
from serendip.studies.access import Permission, find_study
from serendip.studies.study import Study
from serendip.web.common import SiteDep

BEARER = HTTPBearer(
    auto_error=False, description="A token from the dashboard or from `serendip token create`."
)


async def refuse_unknown_parameters(request: Request) -> None:
    """A mistyped filter would otherwise answer with everything."""
    if not request.query_params:
        return
    declared = get_flat_params(request.scope["route"].dependant)
    known = [field.alias for field in declared if isinstance(field.field_info, params.Query)]
    for name in request.query_params:
        if name not in known:
            raise SerendipError(
                f"There is no parameter {name!r} here. It takes {', '.join(known) or 'none'}."
            )


async def _actor(request: Request) -> Actor:
    actor: Actor = request.state.actor  # set by the gate, which no request to /api/v1 gets round
    return actor


ActorDep = Annotated[Actor, Depends(_actor)]


def _study_to(permission: Permission) -> Callable[..., Study]:
    def reach(site: SiteDep, actor: ActorDep, study: Annotated[str, Path(examples=["demo"])]) -> Study:
        return find_study(site, actor, study, permission)

    return reach


StudyToView = Annotated[Study, Depends(_study_to("view"))]
StudyToEdit = Annotated[Study, Depends(_study_to("edit"))]
StudyForFieldwork = Annotated[Study, Depends(_study_to("fieldwork"))]
StudyToIdentify = Annotated[Study, Depends(_study_to("identify"))]
StudyToManage = Annotated[Study, Depends(_study_to("manage"))]
