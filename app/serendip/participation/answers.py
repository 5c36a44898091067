"""Turns what was sent for a page into answers, or into messages that say what to mend."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from serendip.design.questionnaire import Choice, FreeText, Likert, Number, Page, Question
from serendip.participation.person import Answer
from serendip.translations import translate

_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_LONGEST_KEPT = 10_000  # twice the longest answer that a question can allow


class _UnfitError(Exception):
    pass


@dataclass(frozen=True)
class Checked:
    answers: dict[str, Answer]
    problems: dict[str, str]
    """By question, in the participant's language."""


def plain_text(text: str) -> str:
    return _UNSTORABLE.sub("", text[:_LONGEST_KEPT]).strip()


def draft_of(page: Page, sent: Mapping[str, str]) -> dict[str, str]:
    return {q.name: plain_text(sent[q.name]) for q in page.questions if q.name in sent}


def check_answers(page: Page, draft: Mapping[str, str], language: str) -> Checked:
    checked = Checked({}, {})
    for question in page.questions:
        try:
            if text := draft.get(question.name):
                checked.answers[question.name] = _read(question, text, language)
            elif question.required:
                raise _UnfitError(translate("Please answer this question.", language))
        except _UnfitError as problem:
            checked.problems[question.name] = str(problem)
    return checked


def _read(question: Question, text: str, language: str) -> Answer:
    match question:
        case Likert() if text in map(str, range(1, question.points + 1)):
            return int(text)
        case Choice() if any(option.value == text for option in question.options):
            return text
        case Number():
            return _read_number(question, text, language)
        case FreeText() if len(text) <= question.max_length:
            return text
        case FreeText():
            message = translate("Please use at most {count} characters.", language)
            raise _UnfitError(message.format(count=question.max_length))
    raise _UnfitError(translate("Please choose one of the answers shown.", language))


def _read_number(question: Number, text: str, language: str) -> Answer:
    text = unicodedata.normalize("NFKC", text)  # Chinese keyboards type full-width digits
    number = float(text) if _NUMBER.fullmatch(text) else math.nan
    if question.minimum <= number <= question.maximum and (number.is_integer() or not question.whole):
        return int(number) if question.whole else number
    if question.whole:
        message = translate("Please enter a whole number from {low} to {high}.", language)
    else:
        message = translate("Please enter a number from {low} to {high}.", language)
    raise _UnfitError(message.format(low=f"{question.minimum:.15g}", high=f"{question.maximum:.15g}"))
