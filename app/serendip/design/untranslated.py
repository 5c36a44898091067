"""Which texts a participant would meet in another language than the one they chose."""

from collections.abc import Iterable

from serendip.design.questionnaire import Choice, Likert, Page, Question
from serendip.design.study import StudyDesign
from serendip.design.values import Wording
from serendip.translations import ENGLISH, catalog


def built_in(wording: Wording, language: str) -> str:
    """The translation that comes with Serendip, or nothing."""
    return catalog(language).get(wording.get(ENGLISH, ""), "")


def lacking(wordings: Iterable[Wording | None], languages: Iterable[str]) -> list[str]:
    """The languages in which one of these texts is missing. Bare numbers need no translation."""
    texts = [wording for wording in wordings if wording and any(map(str.isalpha, "".join(wording.values())))]
    return [
        language
        for language in languages
        if any(language not in wording and not built_in(wording, language) for wording in texts)
    ]


def question_wordings(question: Question) -> list[Wording | None]:
    if isinstance(question, Likert):
        return [question.text, *question.anchors]
    if isinstance(question, Choice):
        return [question.text, *(option.text for option in question.options)]
    return [question.text]


def page_wordings(page: Page) -> list[Wording | None]:
    return [page.title, page.intro]


def untranslated(design: StudyDesign) -> dict[str, list[str]]:
    """By language, the parts that lack it."""
    parts = {f"the {name} text": [wording] for name, wording in design.ethics}
    parts |= {f"the page {page.name}": page_wordings(page) for page in design.pages}
    parts |= {name: question_wordings(question) for name, question in design.questions.items()}
    found: dict[str, list[str]] = {}
    for part, wordings in parts.items():
        for language in lacking(wordings, design.languages):
            found.setdefault(language, []).append(part)
    return found
