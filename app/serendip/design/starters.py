"""The designs that a new study can start from."""

from collections.abc import Callable
from typing import NamedTuple

from serendip.design.document import revise
from serendip.design.instruments import CEI_II, DEMOGRAPHICS
from serendip.design.paper import CONSENT, paper_design
from serendip.design.references import without
from serendip.design.study import StudyDesign
from serendip.translations import ENGLISH

_DEBRIEFING = {
    "en": "This study compares ways of choosing recommendations. One of them was assigned to you at random. "
    "We want to learn which of them people like best.",
    "zh-Hans": "本研究比较几种不同的推荐方式，您被随机分配到其中一种。我们想了解大家最喜欢哪一种。",
}


class Starter(NamedTuple):
    title: str
    description: str
    design: Callable[[], StudyDesign]


def has_stock_consent(design: StudyDesign) -> bool:
    return design.ethics.consent.get(ENGLISH) == CONSENT


def _short_comparison() -> StudyDesign:
    paper = paper_design()
    about_the_person = (*DEMOGRAPHICS.page.questions, *CEI_II.page.questions)
    short = without(paper, [question.name for question in about_the_person]).design
    return revise(
        short,
        arms=[arm for arm in paper.arms if arm.name in ("hot", "ser_cf")],
        ethics=paper.ethics.model_dump() | {"debriefing": _DEBRIEFING},
    )


def _own_questions() -> StudyDesign:
    short = _short_comparison()
    return revise(without(short, set(short.questions) - {"satisfaction"}).design, analysis={})


STARTERS = {
    "paper": Starter(
        "The published study",
        "Chen et al. (2019): four algorithms, nine statements, age, gender and curiosity.",
        paper_design,
    ),
    "personality": Starter(
        "With personality",
        "The published study and the ten-item Big Five inventory (TIPI).",
        lambda: paper_design(tipi=True),
    ),
    "short": Starter(
        "Short comparison", "Two algorithms and the nine statements, on one page.", _short_comparison
    ),
    "own": Starter(
        "Your own questions", "Two algorithms and one satisfaction statement to build on.", _own_questions
    ),
}
