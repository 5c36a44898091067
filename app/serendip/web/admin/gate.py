"""Sign-in and CSRF checks that no dashboard route can forget."""

import hmac
import re
from collections.abc import AsyncIterator
from urllib.parse import urlencode

from anyio import to_thread
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from serendip.accounts.sessions import actor_for_session
from serendip.errors import ForbiddenError, SerendipError
from serendip.infra.site import Site
from serendip.web.admin.cookies import read_cookie
from serendip.web.guards import allow_upload

_PUBLIC = re.compile(r"/admin/(sign-in|setup/[^/]+|welcome/[^/]+)")
_READS = ("GET", "HEAD")
_MAX_FIELDS = 5000


class Gate:
    """Comes before routing, so a stranger's upload is never read."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        secret, in_background = read_cookie(request, "session"), "x-background" in request.headers
        actor = None
        if secret:
            actor = await to_thread.run_sync(actor_for_session, self._site, secret, not in_background)
        request.state.actor = actor
        if actor is None and not _PUBLIC.fullmatch(scope["path"]):
            refusal = Response(status_code=401) if in_background else _to_sign_in(request)
            return await refusal(scope, receive, send)
        if actor and request.headers.get("content-type", "").startswith("multipart/form-data"):
            allow_upload(scope, self._site.settings)
        return await self._app(scope, receive, send)


def csrf_token(site: Site, session_secret: str) -> str:
    return site.signer.digest("csrf", session_secret)


async def check_request(request: Request) -> AsyncIterator[None]:
    """Refuses forged posts, and text that a database cannot hold. Closes uploaded files afterwards."""
    form = FormData() if request.method in _READS else await request.form(max_fields=_MAX_FIELDS)
    try:
        if request.method not in _READS:
            _require_csrf(request, form)
        values = [value for _, value in (*form.multi_items(), *request.query_params.multi_items())]
        if any(isinstance(value, str) and "\0" in value for value in (request.scope["path"], *values)):
            raise SerendipError("The request holds a character that cannot be stored (NUL).")
        request.state.form = form
        yield
    finally:
        await form.close()


def _require_csrf(request: Request, form: FormData) -> None:
    secret, sent = read_cookie(request, "session"), str(form.get("csrf", ""))
    if not secret:
        raise ForbiddenError("The dashboard needs cookies. Allow them, then open the page again.")
    if not hmac.compare_digest(sent.encode(), csrf_token(request.app.state.site, secret).encode()):
        raise ForbiddenError("This form is out of date, so nothing was changed. Go back and reload it.")


def _to_sign_in(request: Request) -> Response:
    wanted = request.scope["path"] + (f"?{request.query_params}" if request.query_params else "")
    returns = request.method in _READS and wanted != "/admin"
    return RedirectResponse("/admin/sign-in" + (f"?{urlencode({'next': wanted})}" if returns else ""), 303)
