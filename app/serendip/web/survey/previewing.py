"""A researcher's walk through the survey."""

from starlette.responses import Response

from serendip.participation.moves import Move
from serendip.participation.previews import CONSENT, Preview, after, path_of, read_preview, skip
from serendip.participation.steps import COMPLETE
from serendip.web.survey.answering import link_to_item, move_of
from serendip.web.survey.entrance import consent_page
from serendip.web.survey.notices import notice
from serendip.web.survey.pages import address, own_path, redirect
from serendip.web.survey.screens import screen
from serendip.web.survey.visit import Visit


def previewed_step(visit: Visit) -> Response:
    visit.previewing = True
    preview = read_preview(visit.site, visit.request.path_params["token"])
    survey, person = preview.survey, preview.person
    visit.design, visit.recorded_language = survey.design, person.language
    if visit.is_post or "skip" in visit.query:
        return _go_on(visit, preview)
    banner = {
        "arm": survey.design.arm_label(preview.arm),
        "ineligible": person.item_ids is not None and person.arm is None,
        "fallback": person.fallback,
        "skip": person.step != COMPLETE
        and address(own_path(visit), [("skip", "1"), ("lang", visit.language)]),
    }
    if person.step == CONSENT:
        return consent_page(visit, survey.design, nonce="", preview=banner)
    return screen(visit, survey, person, preview=banner)


def _go_on(visit: Visit, preview: Preview) -> Response:
    survey, person = preview.survey, preview.person
    if person.step == COMPLETE:
        return link_to_item(visit, survey, person) or redirect(own_path(visit))
    if "_decline" in visit.form:
        return notice(visit, "declined")
    if person.step == CONSENT or not visit.is_post:
        outcome: Move | Response = skip(preview, visit.language)
    else:
        outcome = move_of(visit, survey, person)
    return redirect(path_of(after(preview, outcome))) if isinstance(outcome, Move) else outcome
