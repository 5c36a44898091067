"""What each arm did, with the parameters that it ran under."""

from collections.abc import Iterator

from serendip.design.arms import Arm
from serendip.report.apa import count, percent
from serendip.report.document import Bullets, Paragraph
from serendip.report.study import Blocks, Study
from serendip.report.text import bold, counted, listing, sentences

_DESCRIPTIONS = {
    "hot": "recommends the most clicked item.",
    "rel_cf": (
        "is user-based collaborative filtering aimed at relevance. Within a domain, two users are similar if "
        "they clicked the same items, above all rare ones, at close times (Chen et al., 2019, Equations 1–2)."
    ),
    "nov_cf": (
        "is item-based collaborative filtering aimed at novelty. It recommends from categories outside the "
        "person’s history (Chen et al., 2019, Equations 3–4)."
    ),
    "ser_cf": (
        "is item-based collaborative filtering aimed at serendipity. It adds the order and timing of "
        "clicks to the similarity of items (Chen et al., 2019, Equations 5–7)."
    ),
    "random": "recommends a random item, each candidate with the same chance.",
    "adaptive": (
        "blends the scores of Rel-CF and Ser-CF. The weight of Ser-CF grows from 0 to 1 with the person’s "
        "curiosity score, so curiosity was asked first in every arm."
    ),
    "plugin": "is the Python plug-in {arm.plugin}.",
    "file": "reads recommendations computed beforehand ({arm.file}).",
    "http": "asks an outside service, waiting at most {arm.timeout_seconds:g} s for its answer.",
}
_NEIGHBOUR_METHODS = {"rel_cf", "nov_cf", "ser_cf", "adaptive"}


def algorithms(study: Study) -> Blocks:
    yield Bullets([_describe(study, arm) for arm in study.design.arms])
    yield Paragraph(sentences(*_settings(study), ser_cf_sampling(study)))


def ser_cf_sampling(study: Study) -> str:
    record = study.facts.model.get("ser_cf", {})
    used = any(arm.algorithm in ("ser_cf", "adaptive") for arm in study.design.arms)
    if not used or record.get("exact", True):
        return ""
    sampled = (
        f"Ser-CF was approximated, with at most {count(record['co_clickers'])} co-clickers sampled for each "
        "pair of items."
    )
    if record.get("agreement") is None:
        return sampled
    return (
        f"{sampled} It chose the same item as the exact method for {percent(record['agreement'], 0)} of "
        f"{counted(record['users_checked'], 'user')} checked."
    )


def _describe(study: Study, arm: Arm) -> str:
    options = listing(f"{name} = {value}" for name, value in arm.options.items())
    description = _DESCRIPTIONS[arm.algorithm].format(arm=arm)
    return sentences(bold(study.arm(arm.name)), description, options and f"Its options were {options}.")


def _settings(study: Study) -> Iterator[str]:
    settings, record = study.design.recommender, study.facts.model
    if any(arm.algorithm in _NEIGHBOUR_METHODS for arm in study.design.arms):
        yield (
            f"Collaborative filtering used {counted(settings.neighbours, 'neighbour')} and a time decay of "
            f"α = {settings.alpha_per_day:g} per day."
        )
    yield (
        f"The built-in algorithms chose among items that at least {counted(settings.min_clickers, 'user')} "
        "had clicked, and no arm showed an item from the person’s own history."
    )
    if "clicks" in record:
        yield (
            f"The model was built from {counted(record['clicks'], 'click')} by "
            f"{counted(record['users'], 'user')} in a catalogue of {counted(record['items'], 'item')}, and "
            "stayed frozen during the study."
        )
