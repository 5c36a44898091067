"""A participant's own address. It shows the step that is due, and takes the answers to it."""

from contextlib import suppress
from functools import partial
from urllib.parse import quote

from starlette.responses import Response

from serendip.errors import ConflictError
from serendip.participation.lottery import UnfitContactError, enter_lottery
from serendip.participation.moves import Move, TooFewPicksError, answer_page, answer_picks
from serendip.participation.person import Participant, load_person, status_of
from serendip.participation.picks import MAX_QUERY, known_picks
from serendip.participation.recording import record, record_opened_item, with_item
from serendip.participation.steps import COMPLETE, PICKS
from serendip.participation.survey import Survey, launched_survey
from serendip.participation.withdrawal import withdraw
from serendip.results.erasure import erase_outdated
from serendip.web.survey.entrance import COOKIE, study_of
from serendip.web.survey.notices import notice
from serendip.web.survey.pages import address, own_path, redirect, render, reusing
from serendip.web.survey.screens import screen, shared_by, shelf_number
from serendip.web.survey.visit import Visit


def step(visit: Visit) -> Response:
    found = _find(visit)
    if found is None:
        return _gone(visit)
    survey, person = found
    path = own_path(visit)
    if not visit.is_post:
        draw = partial(screen, visit, survey, person, withdraw_path=f"{path}/withdraw")
        own = (visit.request.path_params["secret"], person.code)
        return reusing(visit, shared_by(survey, person), own, draw)
    if visit.form.get("_step") != person.turn:  # from another tab, or after Back: the first answers stand
        return redirect(path)
    if person.step == COMPLETE:
        return _on_last_page(visit, survey, person)
    outcome = move_of(visit, survey, person)
    if isinstance(outcome, Move):
        record(survey, person, outcome)
        return redirect(path)
    return outcome


def withdrawal(visit: Visit) -> Response:
    found, own_page = _find(visit), own_path(visit).removesuffix("/withdraw")
    if found is None:
        return _gone(visit)
    survey, person = found
    if not visit.is_post:
        return render(visit, "withdraw", own_page=own_page)
    withdraw(visit.site, survey.study_id, person.code)
    erase_outdated(visit.site, survey.study_id)
    response = redirect(address(own_page, [("lang", visit.language)]))
    response.delete_cookie(COOKIE, path=survey.path)
    return response


def move_of(visit: Visit, survey: Survey, person: Participant) -> Move | Response:
    """What the form does, or else the page to show instead."""
    form = visit.form
    if person.step != PICKS:
        return answer_page(survey, person, form, visit.language)
    query, number = form.get("q", "").strip()[:MAX_QUERY], shelf_number(form.get("_shelf"))
    if "_clear" in form:
        return _browse(visit, survey, "", 0)
    # Enter in the search box presses the first button, so new words mean a search whichever was pressed.
    if "_search" in form or query != form.get("_searched", "").strip():
        return _browse(visit, survey, query, 0)
    if "_more" in form:
        return _browse(visit, survey, query, shelf_number(form["_more"]))
    try:
        return answer_picks(survey, person, form.getlist("pick"), visit.language)
    except TooFewPicksError:
        return _browse(visit, survey, query, number, ("few", "1"))


def link_to_item(visit: Visit, survey: Survey, person: Participant) -> Response | None:
    links = {card.item_id: card.url for card in survey.cards(person.item_ids or ())}
    url = links.get(visit.form.get("_open", ""))
    return redirect(quote(url, safe=":/%#?=@[]!$&'()*+,;")) if url else None


def _browse(visit: Visit, survey: Survey, query: str, number: int, *more: tuple[str, str]) -> Response:
    picks = [("pick", item_id) for item_id in known_picks(survey, visit.form.getlist("pick"))]
    state = [("q", query), ("shelf", str(number)), *picks, ("lang", visit.language), *more]
    return redirect(address(own_path(visit), state))


def _on_last_page(visit: Visit, survey: Survey, person: Participant) -> Response:
    if link := link_to_item(visit, survey, person):
        record_opened_item(survey, person)
        return link
    state = [("lang", visit.language)]
    try:
        with suppress(ConflictError):  # the lottery has closed, which the page will show
            enter_lottery(survey, person, visit.form.get("contact", ""))
    except UnfitContactError:
        state.append(("contact", "unfit"))
    return redirect(address(own_path(visit), state) + "#lottery")


def _find(visit: Visit) -> tuple[Survey, Participant] | None:
    person = load_person(visit.site, visit.request.path_params["secret"])
    if person is None:
        return None
    survey = launched_survey(visit.site, person.study_id)
    if survey.slug != visit.slug:
        return None
    visit.design, visit.recorded_language = survey.design, person.language
    person = with_item(survey, person)
    return (survey, person) if person else None


def _gone(visit: Visit) -> Response:
    status = status_of(visit.site, study_of(visit).id, visit.request.path_params["secret"])
    return notice(visit, "withdrawn" if status == "spent" else "forged")
