"""Draws the step at which a participant stands, for a real one and for a preview."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from markupsafe import Markup
from starlette.responses import Response

from serendip.design.questionnaire import Likert, Question
from serendip.design.values import in_language
from serendip.participation.answers import check_answers
from serendip.participation.lottery import MAX_CONTACT, standing
from serendip.participation.panels import return_url
from serendip.participation.person import Participant
from serendip.participation.picks import MAX_QUERY, MAX_SHELF, known_picks, minimum_picks, shelf
from serendip.participation.steps import COMPLETE, PICKS, questions_for
from serendip.participation.survey import Survey
from serendip.web.survey.pages import environment, render
from serendip.web.survey.visit import Visit

_WIDEST_IN_A_ROW = 10  # letters of one word that fit a fifth of a phone's width


def screen(visit: Visit, survey: Survey, person: Participant, **values: Any) -> Response:
    values |= {"step": person.step, "turn": person.turn, "look": survey.design.presentation}
    if person.step == COMPLETE:
        return _complete(visit, survey, person, values)
    values["progress"] = survey.progress(person.step, picked=person.picks is not None)
    if person.step == PICKS:
        return _picks(visit, survey, person, values)
    return _questions(visit, survey, person, values)


def shared_by(survey: Survey, person: Participant) -> Hashable:
    """Equal for people who get the same page but for their secret and code. None if nobody else does."""
    page, items = survey.pages.get(person.step), tuple(person.item_ids or ())
    if page and not page.shuffle and person.draft is None:
        return survey.study_id, person.step, person.picks is None, items if page.shows_item else ()
    if person.step == COMPLETE and person.entry != "panel" and not survey.design.ethics.lottery:
        return survey.study_id, COMPLETE, () if person.opened_item is None else items
    return None


def shelf_number(text: str | None) -> int:
    return min(int(text), MAX_SHELF) if text and text.isascii() and text.isdigit() and len(text) < 9 else 0


def _picks(visit: Visit, survey: Survey, person: Participant, values: dict[str, Any]) -> Response:
    # Until the step is submitted, the picks travel in the address.
    browsing = "shelf" in visit.query
    chosen = known_picks(survey, visit.query.getlist("pick")) if browsing else person.picks or []
    query, number = visit.query.get("q", "")[:MAX_QUERY], shelf_number(visit.query.get("shelf"))
    offered = shelf(survey, query, number)
    on_shelf = {card.item_id for card in offered.cards}
    return render(
        visit,
        "picks",
        shelf=offered,
        number=number,
        query=query,
        max_query=MAX_QUERY,
        chosen=chosen,
        earlier=survey.cards([item_id for item_id in chosen if item_id not in on_shelf]),
        minimum=minimum_picks(survey),
        too_few="few" in visit.query,
        asked_again=person.asked_again,
        **values,
    )


def _questions(visit: Visit, survey: Survey, person: Participant, values: dict[str, Any]) -> Response:
    page, language, draft = survey.pages[person.step], visit.language, person.draft
    questions = questions_for(page, person.code)
    if draft is None:
        problems: dict[str, str] = {}
        blank = _blank_questions(survey, page.name, language)
        fields = [blank[question.name] for question in questions]
    else:
        problems = check_answers(page, draft, language).problems
        fields = [_field(q, language, draft.get(q.name), problems.get(q.name)) for q in questions]
    return render(
        visit,
        "questions",
        title=in_language(page.title, language),
        intro=page.intro and in_language(page.intro, language),
        cards=survey.cards(person.item_ids or ()) if page.shows_item else [],
        fields=fields,
        faulty=[(q.name, in_language(q.text, language)) for q in questions if q.name in problems],
        is_last=survey.step_after(page.name) == COMPLETE,
        **values,
    )


@lru_cache(maxsize=512)
def _blank_questions(survey: Survey, page: str, language: str) -> dict[str, Markup]:
    return {question.name: _field(question, language) for question in survey.pages[page].questions}


def _field(question: Question, language: str, value: str | None = None, problem: str | None = None) -> Markup:
    def worded(wording: dict[str, str]) -> str:
        return in_language(wording, language)

    layout = ""
    if isinstance(question, Likert):
        widest = max(len(word) for anchor in question.anchors for word in ["", *_words(worded(anchor))])
        if widest <= _WIDEST_IN_A_ROW:
            layout = "row" if question.points <= 5 else "wide-row" if question.points <= 7 else ""
    template = environment(language).get_template("survey/question.html")
    return Markup(
        template.render(question=question, value=value, problem=problem, layout=layout, worded=worded)
    )


def _words(text: str) -> list[str]:
    """Chinese and Japanese may break anywhere, so they have none."""
    return [word for word in text.split() if word[0] < "\u2e80"]


def _complete(visit: Visit, survey: Survey, person: Participant, values: dict[str, Any]) -> Response:
    design, language = survey.design, visit.language
    panel = design.recruiting.panel if person.entry == "panel" else None
    lottery = standing(survey, person)
    cards = survey.cards(person.item_ids or ())
    has_link = any(card.url for card in cards)
    return render(
        visit,
        "complete",
        links_out=has_link,
        debriefing=in_language(design.ethics.debriefing, language),
        back_to_panel=return_url(panel.complete_url if panel else None, person.external_id),
        cards=cards if has_link else [],
        lottery=lottery and in_language(lottery.text, language),
        entered=lottery and lottery.entered,
        unfit_contact="contact" in visit.query,
        max_contact=MAX_CONTACT,
        code=person.code,
        **values,
    )
