"""A study's team."""

from fastapi import APIRouter
from pydantic import Field

from serendip.studies import team
from serendip.studies.access import Role
from serendip.web.api.deps import ActorDep, StudyToManage, StudyToView
from serendip.web.api.schemas import Body, Line, Reply
from serendip.web.common import RowId, SiteDep

router = APIRouter(prefix="/studies/{study}/members", tags=["Studies"])


class Membership(Body):
    email: Line = Field(examples=["colleague@example.org"])
    role: Role = Field(examples=["editor"])


class MemberReply(Reply):
    account_id: int = Field(examples=[2])
    email: str = Field(examples=["colleague@example.org"])
    role: Role


class MemberList(Reply):
    members: list[MemberReply]


@router.get("")
def list_members(site: SiteDep, study: StudyToView) -> MemberList:
    """The team. Administrators reach every study without being listed."""
    return MemberList.model_validate({"members": team.list_members(site, study)})


@router.put("")
def set_member(site: SiteDep, actor: ActorDep, study: StudyToManage, body: Membership) -> MemberReply:
    """Add an account to the team, or change its role."""
    return MemberReply.model_validate(team.set_member(site, actor, study, body.email, body.role))


@router.delete("/{account_id}", status_code=204)
def remove_member(site: SiteDep, actor: ActorDep, study: StudyToManage, account_id: RowId) -> None:
    """Take an account off the team."""
    team.remove_member(site, actor, study, account_id)
