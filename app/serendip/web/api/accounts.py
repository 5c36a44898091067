"""The dashboard's accounts. Only an administrator's token with the scope `accounts` reaches them."""

from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import Field

from serendip.accounts import people
from serendip.accounts.sign_in import issue_password_link
from serendip.web.api.deps import ActorDep
from serendip.web.api.schemas import Body, Reply
from serendip.web.common import RowId, SiteDep, full_url

router = APIRouter(prefix="/accounts", tags=["Accounts"])


class NewAccount(Body):
    email: str = Field(pattern=people.EMAIL_PATTERN, examples=["name@example.org"])
    is_admin: bool = False


class AccountChange(Body):
    is_admin: bool = Field(examples=[True])


class AccountReply(Reply):
    id: int = Field(examples=[2])
    email: str = Field(examples=["name@example.org"])
    is_admin: bool
    has_password: bool = Field(description="False until its holder has used a password link.")
    created_at: datetime


class AccountList(Reply):
    accounts: list[AccountReply]


class PasswordLink(Reply):
    url: str = Field(
        description="It works once, for three days. Hand it over yourself: no mail is sent.",
        examples=["https://survey.example.org/admin/welcome/3q2-7w"],
    )


@router.get("")
def list_accounts(site: SiteDep, actor: ActorDep) -> AccountList:
    """All accounts, by email address."""
    return AccountList.model_validate({"accounts": people.list_accounts(site, actor)})


@router.post("", status_code=201)
def create_account(site: SiteDep, actor: ActorDep, body: NewAccount) -> AccountReply:
    """Create an account with no password. Its holder needs a password link to sign in."""
    return AccountReply.model_validate(people.create_account(site, actor, body.email, is_admin=body.is_admin))


@router.put("/{account_id}/role")
def set_account_role(site: SiteDep, actor: ActorDep, account_id: RowId, body: AccountChange) -> AccountReply:
    """Appoint or dismiss an administrator. The last one cannot be dismissed."""
    return AccountReply.model_validate(people.set_admin(site, actor, account_id, body.is_admin))


@router.post("/{account_id}/password-link", status_code=201)
def create_password_link(site: SiteDep, request: Request, actor: ActorDep, account_id: RowId) -> PasswordLink:
    """Make a link at which to choose a password. The old password, sessions, links and tokens end."""
    return PasswordLink(url=full_url(site, request, issue_password_link(site, actor, account_id)))


@router.delete("/{account_id}", status_code=204)
def delete_account(site: SiteDep, actor: ActorDep, account_id: RowId) -> None:
    """Delete an account with its sessions and tokens. Its studies and datasets stay."""
    people.remove_account(site, actor, account_id)
