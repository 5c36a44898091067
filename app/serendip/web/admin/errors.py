"""The dashboard's error pages. They need no database, and show nothing of the server's insides."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from serendip.errors import SerendipError
from serendip.infra.database import OUTAGES
from serendip.web.admin.pages import render
from serendip.web.common import status_of

_WORDS = {
    403: ("Not allowed", "Your role does not allow this."),
    404: ("Not found", "There is no page at this address."),
    405: ("Not a page", "This address only takes a form. Go back and use the page's buttons."),
    409: ("Not possible now", "The present state does not allow this."),
    413: ("Too large", "The request is past a limit."),
    422: ("That did not work", "The request is not valid, so nothing was changed."),
    500: ("Something went wrong", "The fault is on the server, and its log has the details."),
    503: ("Back in a moment", "The database or the disk is out of reach. Wait a little, then reload."),
}


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, SerendipError):
        return status_of(error), str(error)
    if isinstance(error, HTTPException):
        return error.status_code, "" if error.status_code in (404, 405) else error.detail
    if isinstance(error, RequestValidationError):
        finding = error.errors()[0]
        if finding["loc"][0] == "path":
            return 404, ""
        return 422, f"{finding['loc'][-1]}: {finding['msg']}."
    return 503 if isinstance(error, (*OUTAGES, OSError)) else 500, ""


async def _error_page(request: Request, error: Exception) -> Response:
    status, message = _describe(error)
    heading, general = _WORDS.get(status, _WORDS[422])
    response = render(request, "admin/error.html", heading=heading, message=message or general)
    response.status_code = status
    if status == 503:
        response.headers["retry-after"] = "5"
    return response


def handle_errors(app: FastAPI) -> None:
    for kind in (SerendipError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _error_page)
