"""The nine statements and the card, fitted to what is recommended.

The wording for products is the published one. The others are our adaptations of it.
"""

from typing import Literal

from serendip.design.fieldwork import CardField
from serendip.design.instruments import RESQUE
from serendip.design.questionnaire import Page, Question
from serendip.design.study import StudyDesign
from serendip.design.values import english
from serendip.translations import ENGLISH

Domain = Literal["products", "films", "music", "news", "books", "other"]

_WORDS: dict[Domain, tuple[str, str, str]] = {  # the item, what one had before, what one would do with it
    "products": ("item", "products I bought", "buy"),
    "films": ("film", "films I watched", "watch"),
    "music": ("music", "music I listened to", "listen to"),
    "news": ("article", "articles I read", "read"),
    "books": ("book", "books I read", "read"),
    "other": ("option", "things I chose", "choose"),
}


DOMAINS = tuple(_WORDS)


def _statement_in(domain: Domain, published: str) -> str:
    noun, past, verb = _WORDS[domain]
    reworded = published.replace("products I bought", past).replace("would buy", f"would {verb}")
    return reworded.replace("he item ", f"he {noun} ")


def in_domain(design: StudyDesign, domain: Domain) -> StudyDesign:
    """A statement that the researcher has edited stays as it is."""
    card: tuple[CardField, ...] = design.presentation.card
    if domain != design.presentation.domain:
        card = ("image", "description", "price" if domain in ("products", "books") else "category")
    presentation = design.presentation.model_copy(update={"domain": domain, "card": card})
    pages = tuple(_reworded_page(page, domain) for page in design.pages)
    return design.model_copy(update={"presentation": presentation, "pages": pages})


def _reworded_page(page: Page, domain: Domain) -> Page:
    return page.model_copy(update={"questions": tuple(_reworded(q, domain) for q in page.questions)})


def _reworded(question: Question, domain: Domain) -> Question:
    for statement in RESQUE.page.questions:
        published = statement.text[ENGLISH]
        if any(question.text == english(_statement_in(other, published)) for other in DOMAINS):
            return question.model_copy(update={"text": english(_statement_in(domain, published))})
    return question
