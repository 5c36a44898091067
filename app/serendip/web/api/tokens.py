"""API tokens. These routes need the scope `accounts`."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field

from serendip.accounts import tokens
from serendip.accounts.actor import Scope
from serendip.studies.access import find_study
from serendip.web.api.deps import ActorDep
from serendip.web.api.schemas import Body, Line, Reply
from serendip.web.common import RowId, SiteDep

router = APIRouter(prefix="/tokens", tags=["Accounts"])


class NewToken(Body):
    name: Line = Field(examples=["shop backend"])
    scopes: list[Scope] = Field(min_length=1, max_length=20, examples=[["fieldwork"]])
    study: Line | None = Field(None, description="Limits the token to this study.", examples=["demo"])


class TokenReply(Reply):
    id: int = Field(examples=[3])
    name: str = Field(examples=["shop backend"])
    owner: str | None = Field(description="The account that it acts as; none if made on the command line.")
    scopes: list[Scope]
    study_id: int | None = Field(description="Set if it is limited to one study.")
    created_at: datetime
    used_at: datetime | None = Field(description="Its latest use, to within ten minutes.")
    revoked_at: datetime | None


class CreatedToken(TokenReply):
    token: str = Field(description="The secret. It is not shown again.", examples=["srd_3q2-7w"])


class TokenList(Reply):
    tokens: list[TokenReply]


@router.get("")
def list_tokens(site: SiteDep, actor: ActorDep) -> TokenList:
    """Your own tokens, or for an administrator all of them. Newest first."""
    return TokenList.model_validate({"tokens": tokens.list_tokens(site, actor)})


@router.post("", status_code=201)
def create_token(site: SiteDep, actor: ActorDep, body: NewToken) -> CreatedToken:
    """Create a token for the same account, with no scope that the calling token lacks."""
    actor.require_beyond_study("accounts")
    study_id = find_study(site, actor, body.study, "view").id if body.study else None
    token, secret = tokens.issue_token(site, actor, body.name, frozenset(body.scopes), study_id)
    return CreatedToken.model_validate(vars(token) | {"token": secret})


@router.delete("/{token_id}", status_code=204)
def revoke_token(site: SiteDep, actor: ActorDep, token_id: RowId) -> None:
    """Stop a token from working, at once and for good."""
    tokens.revoke_token(site, actor, token_id)
