"""The fields of a response file for a design, under the headings that survey tools give them."""

import re

from serendip.design.columns import MEASURE_PREFIX, PAGE_ORDER_PREFIX, PAGE_SECONDS_PREFIX, RECORD_COLUMNS
from serendip.design.study import StudyDesign
from serendip.design.values import Wording, in_language
from serendip.tabular.fields import Field
from serendip.tabular.table import Table
from serendip.translations import available_languages

SIMILARITY, DIVERSITY = "rec_similarity", "rec_diversity"
CHANNEL = "distribution_channel"

_ALIASES = {
    "participant": (
        "participant_id,user_id,subject,subject_id,respondent,pid,被试编号,用户id",
        "prolific_pid,worker_id",
        "response_id,respondent_id",
        "id,序号,编号",
    ),
    "algorithm": ("arm,algo,recommender,算法", "condition,treatment"),
    "revisited": ("revisit,clicked",),
    "duration": ("所用时间,interviewtime,total_time",),
    "relevance": ("relevant,相关性",),
    "novelty": ("novel,新颖性",),
    "pur_diversity": ("purchase_diversity",),
    SIMILARITY: ("recommendation_similarity",),
    "unexpectedness": ("unexpected,意外性",),
    "serendipity": ("惊喜,惊喜度",),
    "timeliness": ("timely,及时性",),
    "satisfaction": ("user_satisfaction,满意度",),
    "purchase_intention": ("purchase_intent,购买意愿",),
    "age": ("your_age,what_is_your_age,年龄,您的年龄,你的年龄",),
    "gender": ("sex,your_gender,性别,您的性别,你的性别",),
    **{f"cei_{n}": (f"cei_ii_{n},cei_{n:02},cei_sq{n:03},curiosity_{n}", f"c{n}") for n in range(1, 11)},
    **{f"tipi_{n}": (f"tipi_{n:02},tipi_sq{n:03}", f"p{n}") for n in range(1, 11)},
}


def in_every_language(wording: Wording) -> list[str]:
    return list(
        dict.fromkeys(in_language(wording, language) for language in (*wording, *available_languages()))
    )


def response_fields(design: StudyDesign) -> list[Field]:
    required = {statement.name for statement in design.statements}
    fields = [
        Field(
            name,
            design.label(name),
            name in required,
            (*_ALIASES.get(name, ()), design.label(name)),
            in_every_language(question.text),
        )
        for name, question in design.questions.items()
    ]
    if SIMILARITY in required and design.scale(DIVERSITY):
        fields.append(Field(DIVERSITY, design.label(DIVERSITY), aliases=("recommendation_diversity",)))
    records = [Field(name, design.label(name), aliases=_ALIASES.get(name, ())) for name in RECORD_COLUMNS]
    orders = [
        Field(PAGE_ORDER_PREFIX + page.name, f"Order on the page {page.name}")
        for page in design.pages
        if page.shuffle
    ]
    return [*records[:2], *fields, *records[2:], *orders, Field(CHANNEL, "Qualtrics's distribution channel")]


def match_timings_and_measures(table: Table) -> None:
    """Their names are open-ended, so they are known by their prefix."""
    for at, column in enumerate(table.columns):
        name = column.heading.strip().lower()
        if (
            re.fullmatch(f"({PAGE_SECONDS_PREFIX}|{MEASURE_PREFIX})[a-z0-9_]+", name)
            and at not in table.positions.values()
        ):
            table.positions[name] = at
