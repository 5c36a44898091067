"""The study of Chen et al. (2019): the default design, and the results that they published."""

from serendip.design.arms import Arm
from serendip.design.fieldwork import Ethics
from serendip.design.instruments import CEI_II, DEMOGRAPHICS, RESQUE, TIPI
from serendip.design.plan import AnalysisPlan, Path
from serendip.design.study import StudyDesign
from serendip.design.values import english

SAMPLE_SIZE = 2348

COEFFICIENTS = {  # standardised, as effect: {cause: beta}
    "unexpectedness": {
        "relevance": -0.119,
        "novelty": 0.327,
        "pur_diversity": 0.095,
        "rec_diversity": 0.108,
        "timeliness": 0.134,
    },
    "serendipity": {"relevance": 0.264, "novelty": 0.181, "timeliness": 0.369, "unexpectedness": 0.234},
    "satisfaction": {"relevance": 0.273, "novelty": 0.075, "timeliness": 0.275, "serendipity": 0.305},
    "purchase_intention": {
        "relevance": 0.228,
        "timeliness": 0.232,
        "serendipity": 0.161,
        "satisfaction": 0.314,
    },
}
R_SQUARED = {"unexpectedness": 0.14, "serendipity": 0.62, "satisfaction": 0.65, "purchase_intention": 0.68}
CURIOSITY_INTERACTIONS = {  # (cause, effect): beta
    ("timeliness", "unexpectedness"): 0.073,
    ("novelty", "serendipity"): 0.048,
    ("serendipity", "satisfaction"): 0.041,
}

PUBLISHED_MODEL = "\n".join(f"{effect} ~ {' + '.join(causes)}" for effect, causes in COEFFICIENTS.items())
HYPOTHESISED_MODEL = """\
unexpectedness ~ novelty + pur_diversity + rec_diversity
serendipity ~ relevance + novelty + unexpectedness
satisfaction ~ relevance + novelty + pur_diversity + rec_diversity + serendipity
purchase_intention ~ timeliness + satisfaction"""

CONSENT = (
    "We are studying how people feel about recommendations. You will see a recommendation and answer some "
    "questions about it and about yourself. It takes about three minutes.\n\n"
    "Taking part is voluntary, and you can stop or withdraw at any time. We store your answers and what you "
    "were shown, but not your IP address. Results are published only in a form that does not identify you."
)
DEBRIEFING = (
    "This study compares ways of choosing recommendations. One of them was assigned to you at random. We "
    "want to learn which of them give people a pleasant surprise, and whether curiosity makes a difference."
)


def paper_design(title: str = "Serendipity and satisfaction", *, tipi: bool = False) -> StudyDesign:
    """With `tipi`, it also has the personality scale of the authors' follow-up study."""
    instruments = (RESQUE, DEMOGRAPHICS, CEI_II, *([TIPI] if tipi else []))
    return StudyDesign(
        title=title,
        ethics=Ethics(consent=english(CONSENT), debriefing=english(DEBRIEFING)),
        arms=tuple(Arm(name=name, algorithm=name) for name in ("hot", "rel_cf", "nov_cf", "ser_cf")),
        pages=tuple(instrument.page for instrument in instruments),
        scales=tuple(scale for instrument in instruments for scale in instrument.scales),
        analysis=AnalysisPlan(
            model=PUBLISHED_MODEL,
            hypothesised_model=HYPOTHESISED_MODEL,
            moderator="curiosity",
            moderated_paths=tuple(
                Path(cause=cause, effect=effect) for cause, effect in CURIOSITY_INTERACTIONS
            ),
            groups=("curiosity", "age", "gender"),
            mediator="serendipity",
            outcome="satisfaction",
        ),
    )
