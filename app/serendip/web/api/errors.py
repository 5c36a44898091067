"""Every failure of the API in one format: `{"error": {"code": ..., "message": ...}}`."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from serendip.errors import SerendipError
from serendip.infra.database import OUTAGES
from serendip.web.api.schemas import ErrorReply, Problem
from serendip.web.common import status_of

_CODES = {
    400: ("malformed", "The body cannot be parsed."),
    401: ("unauthenticated", "The token is missing, unknown or revoked."),
    403: ("forbidden", "The token's scopes or its owner's role do not allow this."),
    404: ("not_found", "It does not exist, or is not yours."),
    405: ("method_not_allowed", "The address does not take this method."),
    409: ("conflict", "The present state does not allow this."),
    413: ("too_large", "The request is past a limit."),
    422: ("invalid", "The input is not valid. Nothing was changed."),
    429: ("too_many_requests", "Wait, then send the request again."),
    500: ("internal", "Something went wrong on the server."),
    503: ("unavailable", "The server cannot do this just now. Send the same request again shortly."),
}

DOCUMENTED_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorReply, "description": _CODES[status][1]}
    for status in (400, 401, 403, 404, 409, 413, 422, 503)
}


def error_response(status: int, message: str = "", headers: Mapping[str, str] | None = None) -> Response:
    code, general = _CODES.get(status, ("error", "The request failed."))
    # A message may quote input, and JSON input can hold half a surrogate pair.
    text = (message or general).encode(errors="replace").decode()
    body = ErrorReply(error=Problem(code=code, message=text)).model_dump_json()
    return Response(body, status, headers, "application/json")


def _explain(error: RequestValidationError) -> str:
    if isinstance(error.body, bytes):  # what `curl -d` sends
        return "Send the body as JSON, with the header Content-Type: application/json."
    return "; ".join(
        f"{'.'.join(map(str, found['loc']))}: {found['msg'].removeprefix('Value error, ')}"
        for found in error.errors()[:5]
    )


async def respond_to(request: Request, error: Exception) -> Response:
    if isinstance(error, SerendipError):
        return error_response(status_of(error), str(error))
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return error_response(422, _explain(error))
    if isinstance(error, (*OUTAGES, OSError)):
        return error_response(503, headers={"retry-after": "5"})
    return error_response(500)


def handle_errors(app: FastAPI) -> None:
    for kind in (SerendipError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, respond_to)
