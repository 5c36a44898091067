"""Published questionnaires, ready to add to a study. Their wording is part of the instrument."""

from dataclasses import dataclass

from serendip.design.questionnaire import Choice, Likert, Number, Option, Page, Scale
from serendip.design.values import Wording, english


@dataclass(frozen=True)
class Instrument:
    title: str
    page: Page
    scales: tuple[Scale, ...] = ()


def _anchors(*labels: str) -> tuple[Wording, ...]:
    return tuple(english(label) for label in labels)


def _numbered(prefix: str, label: str, anchors: tuple[Wording, ...], *texts: str) -> tuple[Likert, ...]:
    return tuple(
        Likert(name=f"{prefix}_{number}", label=f"{label} {number}", text=english(text), anchors=anchors)
        for number, text in enumerate(texts, start=1)
    )


AGREEMENT_5 = _anchors(
    "Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"
)
AGREEMENT_7 = _anchors(
    "Disagree strongly",
    "Disagree moderately",
    "Disagree a little",
    "Neither agree nor disagree",
    "Agree a little",
    "Agree moderately",
    "Agree strongly",
)
EXTENT_5 = _anchors("Very slightly or not at all", "A little", "Moderately", "Quite a bit", "Extremely")

PAPER_CITATION = (
    "Chen, L., Yang, Y., Wang, N., Yang, K., & Yuan, Q. (2019). How serendipity improves user satisfaction "
    "with recommendations? A large-scale user evaluation. In The World Wide Web Conference (pp. 240–250). "
    "https://doi.org/10.1145/3308558.3313469"
)

_STATEMENTS = {
    "relevance": ("Relevance", "The item recommended to me matches my interests."),
    "novelty": ("Novelty", "The item recommended to me is novel."),
    "pur_diversity": (
        "Purchase diversity",
        "The item recommended to me is different from the types of products I bought before.",
    ),
    "rec_similarity": (
        "Recommendation similarity",
        "The item recommended to me is similar to the system's prior recommendations.",
    ),
    "unexpectedness": ("Unexpectedness", "The item recommended to me is unexpected."),
    "serendipity": ("Serendipity", "The item recommended to me is a pleasant surprise."),
    "timeliness": ("Timeliness", "The item recommended to me is very timely."),
    "satisfaction": ("Satisfaction", "I am satisfied with this recommendation."),
    "purchase_intention": ("Purchase intention", "I would buy the item recommended, given the opportunity."),
}

RESQUE = Instrument(
    title="Nine statements about the recommendation (ResQue, short form)",
    page=Page(
        name="perceptions",
        title=english("What do you think of this recommendation?"),
        shows_item=True,
        citation=PAPER_CITATION,
        questions=tuple(
            Likert(name=name, label=label, text=english(text), anchors=AGREEMENT_5)
            for name, (label, text) in _STATEMENTS.items()
        ),
    ),
    scales=(
        Scale(
            name="rec_diversity",
            label="Recommendation diversity",
            items=("rec_similarity",),
            reversed=("rec_similarity",),
        ),
    ),
)

DEMOGRAPHICS = Instrument(
    title="Age and gender",
    page=Page(
        name="background",
        title=english("About you"),
        questions=(
            Number(name="age", text=english("How old are you?"), minimum=10, maximum=120, required=False),
            Choice(
                name="gender",
                text=english("What is your gender?"),
                required=False,
                options=(
                    Option(value="female", text=english("Female")),
                    Option(value="male", text=english("Male")),
                    Option(value="other", text=english("Another gender")),
                ),
            ),
        ),
    ),
)

_CEI_ITEMS = _numbered(
    "cei",
    "CEI-II",
    EXTENT_5,
    "I actively seek as much information as I can in new situations.",
    "I am the type of person who really enjoys the uncertainty of everyday life.",
    "I am at my best when doing something that is complex or challenging.",
    "Everywhere I go, I am out looking for new things or experiences.",
    "I view challenging situations as an opportunity to grow and learn.",
    "I like to do things that are a little frightening.",
    "I am always looking for experiences that challenge how I think about myself and the world.",
    "I prefer jobs that are excitingly unpredictable.",
    "I frequently seek out opportunities to challenge myself and grow as a person.",
    "I am the kind of person who embraces unfamiliar people, events, and places.",
)
_CEI_NAMES = tuple(item.name for item in _CEI_ITEMS)

CEI_II = Instrument(
    title="Curiosity (CEI-II)",
    page=Page(
        name="cei",
        title=english("How well does each statement describe you?"),
        questions=_CEI_ITEMS,
        citation=(
            "Kashdan, T. B., Gallagher, M. W., Silvia, P. J., Winterstein, B. P., Breen, W. E., Terhar, D., "
            "& Steger, M. F. (2009). The Curiosity and Exploration Inventory-II: Development, factor "
            "structure, and psychometrics. Journal of Research in Personality, 43(6), 987–998."
        ),
    ),
    scales=(
        Scale(
            name="curiosity",
            items=_CEI_NAMES,
            factors={"stretching": _CEI_NAMES[0::2], "embracing": _CEI_NAMES[1::2]},
        ),
    ),
)

_TRAITS = {  # the item as scored, then the reversed one
    "extraversion": (1, 6),
    "agreeableness": (7, 2),
    "conscientiousness": (3, 8),
    "emotional_stability": (9, 4),
    "openness": (5, 10),
}

TIPI = Instrument(
    title="Big Five personality (TIPI)",
    page=Page(
        name="tipi",
        title=english("I see myself as:"),
        questions=_numbered(
            "tipi",
            "TIPI",
            AGREEMENT_7,
            "Extraverted, enthusiastic.",
            "Critical, quarrelsome.",
            "Dependable, self-disciplined.",
            "Anxious, easily upset.",
            "Open to new experiences, complex.",
            "Reserved, quiet.",
            "Sympathetic, warm.",
            "Disorganized, careless.",
            "Calm, emotionally stable.",
            "Conventional, uncreative.",
        ),
        citation=(
            "Gosling, S. D., Rentfrow, P. J., & Swann, W. B., Jr. (2003). A very brief measure of the "
            "Big-Five personality domains. Journal of Research in Personality, 37(6), 504–528."
        ),
    ),
    scales=tuple(
        Scale(name=trait, items=(f"tipi_{plain}", f"tipi_{reverse}"), reversed=(f"tipi_{reverse}",))
        for trait, (plain, reverse) in _TRAITS.items()
    ),
)

LIBRARY = {"resque": RESQUE, "demographics": DEMOGRAPHICS, "cei_ii": CEI_II, "tipi": TIPI}
