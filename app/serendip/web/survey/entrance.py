"""The ways in, which all end at the consent page: the open link, a panel's link and an invitation."""

import secrets
from hmac import compare_digest
from typing import Any

from starlette.responses import Response

from serendip.design.study import StudyDesign
from serendip.participation.admission import RefusedError, current_study, require_admission
from serendip.participation.consent import Arrival, consent_text, decline, start
from serendip.participation.invitations import read_invitation, with_sent_clicks
from serendip.participation.panels import UnreadableIdError, panel_arrival, return_url
from serendip.participation.person import Participant, load_person, secret_of, status_of
from serendip.studies.study import Study
from serendip.web.survey.flood import may_start
from serendip.web.survey.notices import notice, try_again
from serendip.web.survey.pages import address, own_path, redirect, render, reusing
from serendip.web.survey.visit import Visit

COOKIE = "serendip"
_COOKIE_SECONDS = 180 * 86_400


def by_link(visit: Visit) -> Response:
    study = study_of(visit)
    nonce = _nonce(visit, study)
    try:
        arrival = panel_arrival(visit.site, study, visit.query, nonce)
    except UnreadableIdError:
        return notice(visit, "no_panel_id")
    if arrival:
        return _from_panel(visit, study, arrival, nonce)
    remembered = _cookie(visit)
    if remembered and (person := load_person(visit.site, remembered)) and person.study_id == study.id:
        return _resume(visit, study, remembered)
    arrival = Arrival("open", secret_of(visit.site, study.id, "open", nonce))
    if visit.is_post and load_person(visit.site, arrival.secret):
        return _remembering(visit, study, arrival)
    if not study.design.recruiting.open_link:
        return notice(visit, "personal_link")
    return _ask(visit, study, arrival, nonce)


def by_invitation(visit: Visit) -> Response:
    site, study = visit.site, study_of(visit)
    ticket = read_invitation(site, study.id, visit.request.path_params["token"])
    arrival = ticket.arrival
    status = status_of(site, study.id, arrival.secret)
    if status == "started":  # even once it has expired, it is their way back
        return _resume(visit, study, arrival.secret)
    if status == "spent":
        return notice(visit, "withdrawn")
    if ticket.expired:
        return notice(visit, "expired")
    if ticket.has_clicks and visit.is_post:
        arrival = with_sent_clicks(site, study.id, arrival)
    return _ask(visit, study, arrival, _nonce(visit, study))


def declined(visit: Visit) -> Response:
    panel = study_of(visit).design.recruiting.panel
    return notice(
        visit, "declined", return_url(panel.no_consent_url if panel else None, visit.query.get("id"))
    )


def study_of(visit: Visit) -> Study:
    study = current_study(visit.site, visit.slug)
    visit.design = study.design
    return study


def consent_page(visit: Visit, design: StudyDesign, **values: Any) -> Response:
    # Not the page's own address: a POST to that would drop the page from the cache that Back relies on.
    kept = [(key, value) for key, value in visit.query.multi_items() if key not in ("lang", "answer")]
    action = address(own_path(visit), [*kept, ("answer", "1")])
    return render(visit, "consent", text=consent_text(design, visit.language), action=action, **values)


def _from_panel(visit: Visit, study: Study, arrival: Arrival, nonce: str) -> Response:
    if person := load_person(visit.site, arrival.secret):
        return _returning(visit, study, arrival, person)
    if status_of(visit.site, study.id, arrival.secret) == "spent":
        return notice(visit, "taken")
    return _ask(visit, study, arrival, nonce)


def _returning(visit: Visit, study: Study, arrival: Arrival, person: Participant | None) -> Response:
    """Anyone may know a panel id, so it alone opens nothing and tells nothing."""
    proofs = [(_cookie(visit), arrival.secret), (person and person.proof, arrival.proof)]
    if any(shown and known and compare_digest(shown.encode(), known.encode()) for shown, known in proofs):
        return _remembering(visit, study, arrival)
    return notice(visit, "taken")


def _ask(visit: Visit, study: Study, arrival: Arrival, nonce: str) -> Response:
    try:
        if visit.is_post:
            return _answer(visit, study, arrival, nonce)
        require_admission(visit.site, study)
    except RefusedError as refusal:
        panel = study.design.recruiting.panel if arrival.entry == "panel" else None
        return notice(
            visit, refusal.reason, return_url(panel.screen_out_url if panel else None, arrival.external_id)
        )
    signed = f"{nonce}.{_signature(visit, study, nonce)}"
    own = (signed, visit.request.path_params["token"]) if arrival.entry == "invitation" else (signed,)
    page = (study.id, arrival.entry)
    response = reusing(visit, page, own, lambda: consent_page(visit, study.design, nonce=signed))
    # Back then brings this very form again, whose nonce leads to the same participant without a cookie.
    response.headers["cache-control"] = "private, no-cache"
    return response


def _answer(visit: Visit, study: Study, arrival: Arrival, nonce: str) -> Response:
    if not nonce:
        return notice(visit, "forged")
    if arrival.entry != "invitation" and not may_start(visit):
        return try_again(visit, "busy")
    if "_decline" in visit.form:
        decline(visit.site, study, arrival, nonce)
        panel_id = [("id", str(arrival.external_id))] if arrival.entry == "panel" else []
        return redirect(address(f"{study.path}/declined", [*panel_id, ("lang", visit.language)]))
    if not start(visit.site, study, arrival, visit.language) and arrival.entry == "panel":
        return _returning(visit, study, arrival, load_person(visit.site, arrival.secret))
    return _remembering(visit, study, arrival)


def _nonce(visit: Visit, study: Study) -> str:
    """A new one for a new form, the form's own when it comes back, and none if that was tampered with."""
    if not visit.is_post:
        return secrets.token_hex(16)
    nonce, _, signature = visit.form.get("_nonce", "").partition(".")
    return nonce if compare_digest(signature.encode(), _signature(visit, study, nonce).encode()) else ""


def _signature(visit: Visit, study: Study, nonce: str) -> str:
    return visit.site.signer.digest("consent form", f"{study.id}:{nonce}")[:32]


def _cookie(visit: Visit) -> str | None:
    return None if "shared" in visit.query else visit.request.cookies.get(COOKIE)


def _resume(visit: Visit, study: Study, secret: str) -> Response:
    path = f"{study.path}/p/{secret}"
    # Someone who goes back to the consent page and now says no is offered to withdraw.
    return redirect(f"{path}/withdraw" if "_decline" in visit.form else path)


def _remembering(visit: Visit, study: Study, arrival: Arrival) -> Response:
    """The cookie is a convenience for those whose link is not their own."""
    response = _resume(visit, study, arrival.secret)
    if arrival.entry != "invitation" and "shared" not in visit.query:
        secure = visit.request.url.scheme == "https" or visit.site.link("").startswith("https:")
        response.set_cookie(
            COOKIE, arrival.secret, _COOKIE_SECONDS, path=study.path, secure=secure, httponly=True
        )
    return response
