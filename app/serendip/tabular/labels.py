"""The words in which survey tools give answers, in English and Chinese."""

from collections.abc import Iterable

from serendip.design.arms import ALGORITHM_LABELS
from serendip.design.instruments import AGREEMENT_5, AGREEMENT_7, EXTENT_5
from serendip.design.questionnaire import Choice, Likert
from serendip.design.study import StudyDesign
from serendip.tabular.fields import key_of
from serendip.tabular.response_fields import in_every_language

_STRONGLY_DISAGREE = (
    "strongly disagree,disagree strongly,completely disagree,totally disagree,"
    "非常不同意,完全不同意,很不同意,强烈不同意,强烈反对,非常不赞同"
)
_NEUTRAL = (
    "neutral,neither,undecided,neither agree nor disagree,neither disagree nor agree,"
    "neither agree or disagree,中立,一般,既不同意也不反对"
)
_STRONGLY_AGREE = (
    "strongly agree,agree strongly,completely agree,totally agree,非常同意,完全同意,很同意,强烈同意,非常赞同"
)
_OTHER_WORDINGS = (
    (
        AGREEMENT_5,
        (
            _STRONGLY_DISAGREE,
            "somewhat disagree,tend to disagree,比较不同意,不太同意,有点不同意,不赞同,反对",
            _NEUTRAL,
            "somewhat agree,tend to agree,比较同意,基本同意,有点同意,赞同",
            _STRONGLY_AGREE,
        ),
    ),
    (
        AGREEMENT_7,
        (
            _STRONGLY_DISAGREE,
            "disagree,moderately disagree,不同意",
            "somewhat disagree,slightly disagree,有些不同意",
            _NEUTRAL,
            "somewhat agree,slightly agree,有些同意",
            "agree,moderately agree,同意",
            _STRONGLY_AGREE,
        ),
    ),
    (
        EXTENT_5,
        (
            "not at all,very slightly,完全不符合,非常不符合,很不符合",
            "slightly,不符合,不太符合,比较不符合",
            "一般,中等",
            "very much,符合,比较符合",
            "非常符合,完全符合,很符合",
        ),
    ),
)
_GENDERS = {
    "female": "f,woman,women,女性,女生",
    "male": "m,man,men,男性,男生",
    "other": "non-binary,non-binary / third gender,diverse,其他",
}

FLAGS = dict.fromkeys(("yes", "y", "true", "t", "是"), "1") | dict.fromkeys(
    ("no", "n", "false", "f", "否"), "0"
)
NO_ANSWER_LABELS = {
    key_of(label)
    for label in (
        "no answer",
        "prefer not to say",
        "prefer not to answer",
        "skipped",
        "missing",
        "跳过",
        "空",
        "不愿透露",
    )
}


def _telling(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """What each label means, under its exact text and its key, unless those could mean two things."""
    meanings: dict[str, set[str]] = {}
    for label, meant in pairs:
        for spelling in (label.strip(), key_of(label)):
            meanings.setdefault(spelling, set()).add(meant)
    return {spelling: min(meant) for spelling, meant in meanings.items() if spelling and len(meant) == 1}


def own_labels(question: Likert) -> dict[str, str]:
    """Anchors that are numbers, such as 0 to 10, are left out: a bare number is a point."""
    return _telling(
        (label, str(point))
        for point, anchor in enumerate(question.anchors, start=1)
        for label in in_every_language(anchor)
        if not key_of(label).isdigit()
    )


def other_labels(question: Likert) -> dict[str, str]:
    wordings = next((wordings for anchors, wordings in _OTHER_WORDINGS if anchors == question.anchors), ())
    return {
        key_of(label): str(point)
        for point, labels in enumerate(wordings, start=1)
        for label in labels.split(",")
    }


def option_labels(question: Choice) -> dict[str, str]:
    usual = _GENDERS if question.name == "gender" else {}
    return _telling(
        (label, option.value)
        for option in question.options
        for label in (option.value, *in_every_language(option.text), *usual.get(option.value, "").split(","))
    )


def arm_labels(design: StudyDesign) -> dict[str, str]:
    built_in = _telling(
        (label, name) for name in ALGORITHM_LABELS for label in (name, ALGORITHM_LABELS[name])
    )
    own = _telling(
        (label, arm.name) for arm in design.arms for label in (arm.name, design.arm_label(arm.name))
    )
    return built_in | own | {arm.name: arm.name for arm in design.arms}
