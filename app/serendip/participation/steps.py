"""The order of a survey's steps, and of the questions on a page."""

from hashlib import sha256

from serendip.design.questionnaire import Page, Question
from serendip.design.study import StudyDesign

PICKS = "picks"
COMPLETE = "complete"


def step_names(design: StudyDesign) -> tuple[str, ...]:
    """Everything after consent. Picks, where needed, come just before the recommendation."""
    pages = design.page_order
    names = [page.name for page in pages]
    names.insert(next(place for place, page in enumerate(pages) if page.shows_item), PICKS)
    return (*names, COMPLETE)


def questions_for(page: Page, code: str) -> tuple[Question, ...]:
    """A shuffled order follows from the person's code, so a reload keeps it."""
    if not page.shuffle:
        return page.questions
    return tuple(sorted(page.questions, key=lambda q: sha256(f"{code}:{q.name}".encode()).digest()))
