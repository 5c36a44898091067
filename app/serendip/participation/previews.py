"""The survey as any user in any arm. A preview's whole state is in its signed link; nothing is stored."""

import secrets
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache

from serendip.design.study import CURIOSITY
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.participation.moves import Move, arrive, changed
from serendip.participation.person import Participant
from serendip.participation.recommending import recommendation
from serendip.participation.steps import PICKS
from serendip.participation.survey import Survey, offered_language
from serendip.studies.readiness import study_model
from serendip.studies.study import Study, load_study

CONSENT = "consent"
_CARRIED = ("code", "language", "step", "external_id", "draft", "picks", "arm", "item_ids", "fallback")
_LONGEST_DRAFT = 200


class StalePreviewError(NotFoundError):
    pass


@dataclass(frozen=True)
class Preview:
    survey: Survey
    person: Participant
    arm: str
    """The one that was asked for. The person gets it only if they are eligible."""
    expires: int


def preview_path(
    site: Site,
    study: Study,
    *,
    arm: str | None = None,
    user_id: str | None = None,
    language: str | None = None,
) -> str:
    """Without a user it is the survey of a visitor who makes picks."""
    survey = _survey(site, study)
    names = [known.name for known in study.design.arms]
    if arm and arm not in names:
        raise SerendipError(f"The study has no arm '{arm}'. Its arms are {', '.join(names)}.")
    user_id = (user_id or "").strip() or None
    if user_id and user_id not in survey.model.users:
        raise SerendipError(f"The click log has no user '{user_id}'.")
    person = Participant(
        0,
        study.id,
        secrets.token_hex(10),
        "invitation",
        offered_language(study.design, language),
        CONSENT,
        now(),
        user_id,
    )
    return path_of(Preview(survey, person, arm or names[0], int((now() + timedelta(days=1)).timestamp())))


def path_of(preview: Preview) -> str:
    survey, person = preview.survey, preview.person
    state = {name: getattr(person, name) for name in _CARRIED}
    # To keep the link short: drafts are cut, and of the answers only those that steer an arm are carried.
    if person.draft:
        state["draft"] = {name: text[:_LONGEST_DRAFT] for name, text in person.draft.items()}
    scale = survey.design.scale(CURIOSITY)
    state["answers"] = {
        name: value for name, value in person.answers.items() if scale and name in scale.items
    }
    token = survey.site.signer.sign("preview", [survey.study_id, preview.expires, preview.arm, state])
    return f"{survey.path}/preview/{token}"


def read_preview(site: Site, token: str) -> Preview:
    study_id, expires, arm, state = site.signer.verify("preview", token)
    study = load_study(site, study_id)
    stale = StalePreviewError("This preview has expired, or the study has changed. Open a new one.")
    try:
        survey = _survey(site, study)
    except ConflictError:
        raise stale from None
    fits = state["step"] in (CONSENT, *survey.steps) and any(
        arm == known.name for known in survey.design.arms
    )
    if now().timestamp() > expires or not fits:
        raise stale
    person = Participant(id=0, study_id=study_id, entry="invitation", step_since=now(), **state)
    return Preview(survey, person, arm, expires)


def skip(preview: Preview, language: str) -> Move:
    """Goes on without an answer. Skipped picks are replaced by the first that are offered."""
    survey, person = preview.survey, preview.person
    values = {"language": language, "draft": None}
    if person.step == PICKS:
        picks = survey.lineup.offer(survey.design.presentation.minimum_picks)
        return arrive(survey, person, PICKS, {**values, "picks": picks}, last_chance=True)
    step = survey.steps[0] if person.step == CONSENT else survey.step_after(person.step)
    return arrive(survey, person, step, values)


def after(preview: Preview, move: Move) -> Preview:
    person = changed(preview.person, move.values | ({"arm": preview.arm} if move.randomise else {}))
    if move.history is not None:
        person = changed(person, recommendation(preview.survey, person, move.history))
    return replace(preview, person=person)


def _survey(site: Site, study: Study) -> Survey:
    model = study_model(site, study)
    if model is None:
        raise ConflictError("The study's model has not been built yet. Run the pre-launch check first.")
    return _revision_survey(site, study.id, study.revision, model.id)


@lru_cache(maxsize=16)
def _revision_survey(site: Site, study_id: int, revision: int, model_id: int) -> Survey:
    return Survey(site, load_study(site, study_id), model_id)
