"""What a submitted step does to a participant's record. It stores nothing, so previews share it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from serendip.errors import SerendipError
from serendip.infra.schema import now
from serendip.participation.answers import check_answers, draft_of
from serendip.participation.person import Participant
from serendip.participation.picks import known_picks, minimum_picks
from serendip.participation.recommending import history_of, history_source
from serendip.participation.steps import COMPLETE, PICKS, questions_for
from serendip.participation.survey import Survey

if TYPE_CHECKING:
    from serendip.recommenders.model import History


class TooFewPicksError(SerendipError):
    pass


@dataclass(frozen=True)
class Move:
    values: dict[str, Any]
    """The columns that change."""
    randomise: bool = False
    history: "History | None" = None
    """Set when the person arrives at the recommendation."""


def changed(person: Participant, values: Mapping[str, Any]) -> Participant:
    return Participant(*(values.get(name, value) for name, value in vars(person).items()))


def answer_page(survey: Survey, person: Participant, sent: Mapping[str, str], language: str) -> Move:
    """With an answer missing or wrong, the person stays on the page and what they sent is kept."""
    page = survey.pages[person.step]
    draft = draft_of(page, sent)
    checked = check_answers(page, draft, language)
    if checked.problems:
        return Move({"draft": draft, "language": language})
    values = {**_leaving(person, language), "answers": person.answers | checked.answers, "draft": None}
    if page.shuffle:
        values["orders"] = person.orders | {page.name: [q.name for q in questions_for(page, person.code)]}
    return arrive(survey, person, survey.step_after(person.step), values)


def answer_picks(survey: Survey, person: Participant, item_ids: Iterable[str], language: str) -> Move:
    picks = known_picks(survey, item_ids)
    if len(picks) < (minimum := minimum_picks(survey)):
        raise TooFewPicksError(f"Pick at least {minimum} items of the catalogue.")
    values = {**_leaving(person, language), "picks": picks}
    return arrive(survey, person, PICKS, values, last_chance=person.asked_again)


def arrive(
    survey: Survey, person: Participant, step: str, values: dict[str, Any], *, last_chance: bool = False
) -> Move:
    """Eligibility comes before randomisation: only someone whom every arm can serve gets one."""
    if step == COMPLETE:
        has_link = any(card.url for card in survey.cards(person.item_ids or ()))
        return Move(
            {**values, "step": step, "finished_at": now(), "opened_item": False if has_link else None}
        )
    if step != PICKS:
        return Move({**values, "step": step})
    person = changed(person, values)
    history = history_of(survey, person)
    picks_may_help = survey.lineup.serves_visitors or history.logged > 0
    eligible = (len(history) > 0 or not picks_may_help) and survey.lineup.can_serve(history)
    if not eligible and picks_may_help and not last_chance:
        return Move({**values, "step": PICKS})
    about_history = {"history_source": history_source(survey, person, history), "history_size": len(history)}
    return Move({**values, **about_history, "step": survey.step_after(PICKS)}, eligible, history)


def _leaving(person: Participant, language: str) -> dict[str, Any]:
    moment = now()
    spent = person.seconds.get(person.step, 0) + max((moment - person.step_since).total_seconds(), 0)
    seconds = person.seconds | {person.step: round(spent, 2)}
    return {"language": language, "step_since": moment, "seconds": seconds}
