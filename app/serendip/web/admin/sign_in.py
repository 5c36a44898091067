"""The ways in and out: first set-up, a colleague's link, sign-in, sign-out and a new password."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from serendip.accounts import sign_in as signing_in
from serendip.accounts.passwords import WeakPasswordError
from serendip.accounts.people import normal_email
from serendip.accounts.sessions import end_session
from serendip.accounts.setup import create_first_account, require_setup_link, setup_path
from serendip.errors import NotFoundError, SerendipError
from serendip.web.admin.cookies import read_cookie, write_cookie
from serendip.web.admin.deps import ActorDep
from serendip.web.admin.forms import FormError, blame
from serendip.web.admin.gate import csrf_token
from serendip.web.admin.pages import redirect, render
from serendip.web.common import SiteDep

router = APIRouter()

Typed = Annotated[str, Form()]
# Each hash takes 64 MB. Requests past this wait without a thread, so a flood starves no participant.
_HASHING = CapacityLimiter(2)
_DASHBOARD_PATH = re.compile(r"/admin(/[\w-][\w.-]*)*(\?[ -~]*)?")


@router.get("/sign-in")
def sign_in_page(request: Request, site: SiteDep) -> Response:
    if request.state.actor:
        return redirect(request, _destination(request))
    return render(request, "admin/access/sign_in.html", is_new=setup_path(site) is not None)


@router.post("/sign-in")
async def sign_in(request: Request, site: SiteDep, email: Typed = "", password: Typed = "") -> Response:
    try:
        secret = await _hashing(signing_in.sign_in, site, email, password, _address(request))
    except SerendipError as error:
        return render(request, "admin/access/sign_in.html", error=error, is_new=False)
    return await _enter(request, secret, _destination(request))


@router.post("/sign-out")
def sign_out(request: Request, site: SiteDep) -> Response:
    end_session(site, read_cookie(request, "session"))
    response = redirect(request, "/admin/sign-in", "You are signed out.")
    write_cookie(request, response, "session", None)
    return response


@router.get("/setup/{secret}")
def setup_page(request: Request, site: SiteDep, secret: str) -> Response:
    require_setup_link(site, secret)
    return render(request, "admin/access/setup.html")


@router.post("/setup/{secret}")
async def set_up(
    request: Request, site: SiteDep, secret: str, email: Typed = "", password: Typed = ""
) -> Response:
    try:
        with blame("email"):
            normal_email(email)
        with blame("password", WeakPasswordError):
            await _hashing(create_first_account, site, secret, email, password)
    except FormError as error:
        return render(request, "admin/access/setup.html", error=error)
    return await sign_in(request, site, email, password)


@router.get("/welcome/{secret}")
def welcome_page(request: Request, site: SiteDep, secret: str) -> Response:
    return render(request, "admin/access/welcome.html", account=signing_in.account_for_link(site, secret))


@router.post("/welcome/{secret}")
async def choose_password(request: Request, site: SiteDep, secret: str, password: Typed = "") -> Response:
    account = await to_thread.run_sync(signing_in.account_for_link, site, secret)
    try:
        with blame("password", WeakPasswordError):
            session = await _hashing(signing_in.use_password_link, site, secret, password)
    except (FormError, NotFoundError) as error:
        return render(request, "admin/access/welcome.html", error=error, account=account)
    return await _enter(request, session, "/admin", "Your password is set.")


@router.get("/account")
def account_page(request: Request) -> Response:
    return render(request, "admin/access/account.html")


@router.post("/account")
async def change_password(
    request: Request,
    site: SiteDep,
    actor: ActorDep,
    current: Typed = "",
    password: Typed = "",
    keep_tokens: Typed = "",
) -> Response:
    try:
        with blame("password", WeakPasswordError):
            secret = await _hashing(
                signing_in.change_password,
                site,
                actor.name,
                current,
                password,
                _address(request),
                bool(keep_tokens),
            )
    except signing_in.WrongPasswordError:
        wrong = FormError({"current": "This is not your current password."})
        return render(request, "admin/access/account.html", error=wrong)
    except SerendipError as error:
        return render(request, "admin/access/account.html", error=error)
    message = "Your password is changed, and your other browsers are signed out."
    return await _enter(request, secret, "/admin/account", message)


@router.get("/active")
async def note_activity(request: Request, site: SiteDep) -> dict[str, str]:
    """Keeps the session of someone who types, and lets an open form be sent after signing in again."""
    return {"csrf": csrf_token(site, read_cookie(request, "session"))}


async def _hashing(work: Callable[..., Any], *arguments: Any) -> Any:
    return await to_thread.run_sync(work, *arguments, limiter=_HASHING)


async def _enter(request: Request, secret: str, path: str, message: str = "") -> Response:
    if request.state.actor:
        await to_thread.run_sync(end_session, request.app.state.site, read_cookie(request, "session"))
    response = redirect(request, path, message)
    write_cookie(request, response, "session", secret)
    return response


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _destination(request: Request) -> str:
    wanted = request.query_params.get("next", "")
    return wanted if _DASHBOARD_PATH.fullmatch(wanted) else "/admin"
