"""A participant's history, and what their arm recommends from it. None of this may run in a transaction."""

import logging
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from serendip.design.questionnaire import Likert
from serendip.design.study import CURIOSITY, StudyDesign
from serendip.participation.person import Participant
from serendip.participation.survey import Survey

if TYPE_CHECKING:
    from serendip.recommenders.model import History

log = logging.getLogger(__name__)


def history_of(survey: Survey, person: Participant) -> "History":
    # A panel's id is not the shop's, even if the two happen to be equal.
    user_id = person.external_id if person.entry == "invitation" else None
    clicks = [(item_id, datetime.fromtimestamp(at, UTC)) for item_id, at in person.clicks or ()]
    return survey.model.history(user_id, clicks=clicks, picks=person.picks or ())


def history_source(survey: Survey, person: Participant, history: "History") -> str | None:
    if person.picks:
        return "picks"
    if any(item_id in survey.model.items for item_id, _ in person.clicks or ()):
        return "invitation"
    return "log" if len(history) else None


def recommendation(survey: Survey, person: Participant, history: "History") -> dict[str, Any]:
    """The columns that record what is shown. Without an arm, or if it fails, that is what is popular."""
    from serendip.recommenders.arms.base import ArmError

    lineup, picks, failure = survey.lineup, None, None
    if person.arm:
        try:
            curiosity = _curiosity(survey.design, person)
            picks = lineup.recommend(person.arm, history, curiosity=curiosity, key=person.code)
        except ArmError as error:
            failure = error.reason
            log.warning("an arm failed", extra={"fields": {"study": survey.slug, "reason": failure}})
    item_ids = [pick.item_id for pick in picks or lineup.fallback(history)]
    return {
        "item_ids": item_ids,
        "item_names": [card.name for card in survey.cards(item_ids)],
        "model": survey.model.id,
        "fallback": failure,
        "measures": lineup.measures(history, item_ids),
        "clicks": None,
    }


def _curiosity(design: StudyDesign, person: Participant) -> float | None:
    """From 0 to 1, if the scale has been answered by now."""
    scale = design.scale(CURIOSITY)
    if scale is None or not all(name in person.answers for name in scale.items):
        return None
    first = design.questions[scale.items[0]]
    steps = first.points - 1 if isinstance(first, Likert) else 1
    shares = {name: (float(person.answers[name]) - 1) / steps for name in scale.items}
    return sum(1 - share if name in scale.reversed else share for name, share in shares.items()) / len(shares)
