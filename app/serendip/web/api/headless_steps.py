"""A step of the survey as data, for an app to draw. Like the pages, it never names the arm."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from pydantic import Field

from serendip.datasets.items import Card
from serendip.design.fieldwork import Presentation
from serendip.design.questionnaire import Choice, FreeText, Likert, Number, Question
from serendip.design.values import in_language
from serendip.participation.answers import check_answers
from serendip.participation.lottery import standing
from serendip.participation.person import Participant
from serendip.participation.picks import minimum_picks, shelf
from serendip.participation.steps import COMPLETE, PICKS, questions_for
from serendip.participation.survey import Survey
from serendip.web.api.schemas import Reply


class ItemReply(Reply):
    """What the study's card leaves out is null."""

    item_id: str = Field(examples=["i017"])
    name: str = Field(examples=["Nordic teapot"])
    category: str | None
    description: str | None
    price: float | None
    currency: str | None
    image_url: str | None
    url: str | None = Field(description="The item in the shop. Given at the last step only.")


class OptionReply(Reply):
    value: int | str = Field(examples=[5])
    text: str = Field(examples=["Strongly agree"])


class QuestionReply(Reply):
    name: str = Field(examples=["serendipity"])
    kind: Literal["likert", "choice", "number", "text"]
    text: str = Field(examples=["The item recommended to me is a pleasant surprise."])
    required: bool
    options: list[OptionReply] = Field([])
    minimum: float | None = None
    maximum: float | None = None
    whole: bool | None = None
    max_length: int | None = None
    sent: str | None = Field(None, description="What was last sent for it, while the page has a problem.")
    problem: str | None = Field(None, description="What to mend, in the participant's language.")


class StepReply(Reply):
    key: str = Field(description="The participant's secret. Keep it on their device.")
    step: str = Field(description="Send it back with the answers.", examples=["perceptions"])
    kind: Literal["picks", "questions", "complete"]
    language: str = Field(examples=["en"])
    number: int | None = Field(None, description="Of this step, from 1.", examples=[1])
    count: int | None = Field(None, description="Of this person's steps.", examples=[3])
    title: str | None = None
    text: str | None = Field(None, description="A page's introduction, or at the end the debriefing.")
    items: list[ItemReply] = Field([], description="The recommendation, or the items to pick from.")
    questions: list[QuestionReply] = Field([], description="In the order in which to ask them.")
    minimum_picks: int | None = None
    picked: list[ItemReply] = Field(
        [], description="Earlier picks that were not enough. Send them again with more."
    )
    lottery: str | None = Field(None, description="Describes the prize, while the lottery takes entries.")
    participant: str | None = Field(None, description="At the end: their id in the exports.")


def item_replies(
    cards: Sequence[Card], look: Presentation, origin: str, *, linked: bool = False
) -> list[ItemReply]:
    def reply(card: Card) -> ItemReply:
        image = card.image(look.picture_origins) if "image" in look.card else None
        return ItemReply(
            item_id=card.item_id,
            name=card.name,
            category=card.category if "category" in look.card else None,
            description=card.description if "description" in look.card else None,
            price=card.price if "price" in look.card else None,
            currency=card.currency if "price" in look.card else None,
            image_url=origin + image if image and image.startswith("/") else image,
            url=card.url if linked else None,
        )

    return [reply(card) for card in cards]


def step_reply(survey: Survey, person: Participant, key: str, language: str, origin: str) -> StepReply:
    worded = partial(in_language, language=language)
    items = partial(item_replies, look=survey.design.presentation, origin=origin)
    reply = StepReply(key=key, step=person.turn, kind="questions", language=language)
    if person.step == COMPLETE:
        lottery = standing(survey, person)
        reply.kind, reply.participant = "complete", person.code
        reply.text = worded(survey.design.ethics.debriefing)
        reply.items = items(survey.cards(person.item_ids or ()), linked=True)
        reply.lottery = worded(lottery.text) if lottery else None
        return reply
    reply.number, reply.count = survey.progress(person.step, picked=person.picks is not None)
    if person.step == PICKS:
        reply.kind, reply.minimum_picks = "picks", minimum_picks(survey)
        reply.items, reply.picked = items(shelf(survey).cards), items(survey.cards(person.picks or ()))
        return reply
    page, draft = survey.pages[person.step], person.draft
    problems = {} if draft is None else check_answers(page, draft, language).problems
    reply.title, reply.text = worded(page.title), worded(page.intro) if page.intro else None
    reply.items = items(survey.cards(person.item_ids or ())) if page.shows_item else []
    reply.questions = [_question_reply(question, worded) for question in questions_for(page, person.code)]
    for question in reply.questions:
        question.sent, question.problem = (draft or {}).get(question.name), problems.get(question.name)
    return reply


def _question_reply(question: Question, worded: Callable[[dict[str, str]], str]) -> QuestionReply:
    reply = QuestionReply(
        name=question.name, kind=question.kind, text=worded(question.text), required=question.required
    )
    match question:
        case Likert():
            anchors = enumerate(question.anchors, start=1)
            reply.options = [OptionReply(value=point, text=worded(anchor)) for point, anchor in anchors]
        case Choice():
            reply.options = [
                OptionReply(value=option.value, text=worded(option.text)) for option in question.options
            ]
        case Number():
            reply.minimum, reply.maximum, reply.whole = question.minimum, question.maximum, question.whole
        case FreeText():
            reply.max_length = question.max_length
    return reply
