"""The dashboard's cookies: the session, and a message for the next page."""

from typing import Literal

from starlette.requests import Request
from starlette.responses import Response

from serendip.infra.site import Site

Kind = Literal["session", "flash"]


def read_cookie(request: Request, kind: Kind) -> str:
    return request.cookies.get(_name(request, kind), "")


def write_cookie(request: Request, response: Response, kind: Kind, value: str | None) -> None:
    """`None` removes it."""
    secure = _is_secure(request)
    response.set_cookie(
        _name(request, kind),
        value or "",
        max_age=None if value else 0,
        path="/" if secure else "/admin",  # browsers accept the __Host- prefix only at the root
        secure=secure,
        httponly=True,
        samesite="lax",
    )


def _is_secure(request: Request) -> bool:
    site: Site = request.app.state.site
    return request.scope["scheme"] == "https" or (site.settings.public_url or "").startswith("https:")


def _name(request: Request, kind: Kind) -> str:
    # Cookies ignore ports, so two installations on one host need names of their own.
    installation = request.app.state.site.signer.digest("cookie name", "")[:6]
    return f"{'__Host-' if _is_secure(request) else ''}serendip_{kind}_{installation}"
