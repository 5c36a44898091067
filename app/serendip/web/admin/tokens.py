"""Making and revoking API tokens."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from serendip.accounts.actor import ALL_SCOPES
from serendip.accounts.tokens import create_token, list_tokens, revoke_token
from serendip.studies.access import find_study, list_studies
from serendip.web.admin.deps import ActorDep, Posted
from serendip.web.admin.forms import FormError, blame, text, texts
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import RowId, SiteDep, full_url

router = APIRouter(prefix="/tokens")


@router.get("")
def tokens_page(request: Request, site: SiteDep, actor: ActorDep) -> Response:
    slugs = {study.id: study.slug for study in list_studies(site, actor)}
    return render(request, "admin/access/tokens.html", tokens=list_tokens(site, actor), slugs=slugs)


@router.post("")
def add_token(request: Request, site: SiteDep, actor: ActorDep, form: Posted) -> Response:
    def add() -> Response:
        scopes = frozenset(scope for scope in ALL_SCOPES if scope in texts(form, "scopes"))
        if not scopes:
            raise FormError({"scopes": "Choose at least one."})
        study_id = find_study(site, actor, text(form, "study"), "view").id if text(form, "study") else None
        with blame("name"):
            secret = create_token(site, actor, text(form, "name"), scopes, study_id)
        return render(
            request, "admin/access/token.html", secret=secret, api=full_url(site, request, "/api/v1")
        )

    return attempt(request, add, lambda: tokens_page(request, site, actor))


@router.post("/{token_id}/revoke")
def revoke(request: Request, site: SiteDep, actor: ActorDep, token_id: RowId) -> Response:
    revoke_token(site, actor, token_id)
    return redirect(request, "/admin/tokens", "The token is revoked.")
