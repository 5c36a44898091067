"""The pages that say why someone cannot go on. Their wording is in templates/survey/notice.html."""

from starlette.responses import Response

from serendip.web.survey.pages import address, own_path, render
from serendip.web.survey.visit import Visit

_STATUS = {
    "declined": 200,
    "withdrawn": 200,
    "no_panel_id": 400,
    "not_found": 404,
    "taken": 409,
    "expired": 410,
    "stale_preview": 410,
    "too_large": 413,
}
_RETRY_STATUS = {"busy": 429, "fault": 500, "outage": 503}


def notice(visit: Visit, reason: str, back_to_panel: str | None = None) -> Response:
    return render(visit, "notice", _STATUS.get(reason, 403), step=reason, back_to_panel=back_to_panel)


def try_again(visit: Visit, reason: str) -> Response:
    """Holds what was sent, so that one tap sends it again."""
    action = address(own_path(visit), visit.query.multi_items())
    sent = visit.form.multi_items() if visit.is_post else None
    response = render(visit, "try_again", _RETRY_STATUS[reason], step=reason, action=action, sent=sent)
    response.headers["retry-after"] = "60" if reason == "busy" else "5"
    return response
