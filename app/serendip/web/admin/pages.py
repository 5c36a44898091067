"""The two answers that a dashboard route gives: a page, or a redirect with a message."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from jinja2 import Environment
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from serendip.accounts.bearer import new_secret
from serendip.accounts.throttle import ThrottledError
from serendip.errors import ForbiddenError, SerendipError
from serendip.infra.signing import ForgedError
from serendip.web.admin.cookies import read_cookie, write_cookie
from serendip.web.admin.filters import FILTERS
from serendip.web.admin.forms import FormError, FormState
from serendip.web.admin.gate import csrf_token
from serendip.web.common import status_of
from serendip.web.templating import create_environment

_FLASH_LENGTH = 600  # a cookie holds 4 KB


@cache
def environment() -> Environment:
    pages = create_environment()
    pages.filters.update(FILTERS)
    return pages


def render(
    request: Request, template: str, /, *, error: SerendipError | None = None, **context: Any
) -> HTMLResponse:
    error = error or getattr(request.state, "failure", None)
    # Before sign-in the cookie stands for no session, and only anchors the CSRF token.
    secret = read_cookie(request, "session") or new_secret()
    flash = "" if "x-background" in request.headers else _flash(request)
    shell = {
        "actor": getattr(request.state, "actor", None),
        "path": request.scope["path"],
        "query": request.query_params,
        "csrf": csrf_token(request.app.state.site, secret),
        "flash": flash,
        "form_state": _form_state(request, error),
        **getattr(request.state, "study_context", {}),
    }
    status = 200 if error is None else 429 if isinstance(error, ThrottledError) else status_of(error)
    response = HTMLResponse(environment().get_template(template).render(shell | context), status)
    if request.method == "GET" and not read_cookie(request, "session"):
        write_cookie(request, response, "session", secret)
    if flash:
        write_cookie(request, response, "flash", None)
    return response


def redirect(request: Request, path: str, message: str = "") -> RedirectResponse:
    response = RedirectResponse(path, 303)
    if message:
        signed = request.app.state.site.signer.sign("flash", message[:_FLASH_LENGTH])
        write_cookie(request, response, "flash", signed)
    return response


def attempt(request: Request, action: Callable[[], Response], page: Callable[[], Response]) -> Response:
    """The action's answer or, if it fails, the page again with the error and with what was typed."""
    try:
        return action()
    except ForbiddenError:
        raise
    except SerendipError as error:
        request.state.failure = error
        return page()


def _flash(request: Request) -> str:
    if signed := read_cookie(request, "flash"):
        with suppress(ForgedError):
            return str(request.app.state.site.signer.verify("flash", signed))
    return ""


def _form_state(request: Request, error: SerendipError | None) -> FormState:
    if error is None:
        return FormState()
    messages = error.messages if isinstance(error, FormError) else {"": str(error)}
    return FormState(getattr(request.state, "form", FormData()), messages)
