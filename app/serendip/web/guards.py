"""What every request passes: a size limit, security headers, and a log line that holds no secret."""

import logging
import time

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from serendip.infra.settings import Settings

BODY_LIMIT = 4 * 2**20
_LIMIT_KEY = "serendip.body_limit"

_DEFAULT_HEADERS = {
    b"content-security-policy": (
        b"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; "
        b"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"no-referrer",
    b"cache-control": b"no-store",
}

log = logging.getLogger("serendip.requests")


def allow_upload(scope: Scope, settings: Settings) -> None:
    """Raises this request's size limit. Call it once the sender is known, before the body is read."""
    scope[_LIMIT_KEY][0] = settings.max_upload_mb * 2**20


class Guards:
    """A response keeps any of these headers that it sets itself."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._headers = dict(_DEFAULT_HEADERS)
        if (settings.public_url or "").startswith("https:"):
            self._headers[b"strict-transport-security"] = b"max-age=31536000"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], list(message.get("headers", ()))
                present = {name for name, _ in headers}
                headers += [header for header in self._headers.items() if header[0] not in present]
                message = {**message, "headers": headers}
            await send(message)

        try:
            await self._app(scope, _limited(scope, receive), send_with_headers)
        except Exception:
            # Each application has already sent its own error page.
            log.exception("request failed", extra={"fields": _describe(scope, status, started)})
        else:
            is_change = scope["method"] != "GET" and not scope["path"].startswith("/s/")
            level = logging.INFO if status >= 400 or is_change else logging.DEBUG
            if log.isEnabledFor(level):
                log.log(level, "request", extra={"fields": _describe(scope, status, started)})


def _limited(scope: Scope, receive: Receive) -> Receive:
    limit = scope[_LIMIT_KEY] = [BODY_LIMIT]  # a list, because routers copy the scope
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        declared = next((value for name, value in scope["headers"] if name == b"content-length"), b"0")
        if int(declared) <= limit[0]:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit[0]:
                return message
        raise HTTPException(413, f"The request is larger than the limit of {limit[0] // 2**20:,} MB.")

    return receive_within_limit


def _describe(scope: Scope, status: int, started: float) -> dict[str, object]:
    # The route's pattern and not the path, which may hold a token; and never the client's address.
    return {
        "method": scope["method"],
        "route": getattr(scope.get("route"), "path", None),
        "status": status,
        "ms": round((time.perf_counter() - started) * 1000, 1),
    }
