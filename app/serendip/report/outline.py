"""The order of the report."""

from collections.abc import Callable, Iterable
from string import ascii_uppercase

from serendip.report.document import Block, Document, Heading
from serendip.report.sections import (
    arm_behaviour,
    arm_effects,
    comparison,
    comparison_details,
    descriptives,
    exploratory,
    groups,
    instruments,
    mediation,
    method,
    model_details,
    moderation,
    participants,
    path_model,
    randomisation,
    replication,
    robustness,
    scales,
    summary,
)
from serendip.report.study import Study
from serendip.report.text import counted

Section = Callable[[Study], Iterable[Block]]
Part = tuple[str, tuple[Section, ...]]

_MAIN: tuple[Part, ...] = (
    ("Findings", (summary.summary,)),
    (
        "Method",
        (method.design, participants.participants, instruments.measures, method.analysis, method.provenance),
    ),
    (
        "Results",
        (
            descriptives.descriptives,
            comparison.comparison,
            arm_behaviour.behaviour_by_arm,
            path_model.path_model,
            mediation.mediation,
            arm_effects.arm_effects,
            moderation.moderation,
            groups.group_differences,
            replication.replication,
            robustness.robustness,
        ),
    ),
    ("Exploratory results", (exploratory.overview,)),
    ("References", (instruments.references,)),
)
_APPENDICES: tuple[Part, ...] = (
    ("Questionnaire and scales", (instruments.questionnaire, scales.scales, scales.factor_analyses)),
    (
        "Randomisation and fieldwork",
        (randomisation.randomisation, randomisation.fallbacks, comparison_details.history_sources),
    ),
    (
        "The algorithms in detail",
        (comparison_details.details, arm_behaviour.differences, arm_effects.direct_effects),
    ),
    (
        "The path model in detail",
        (model_details.details, mediation.details, replication.details, robustness.details),
    ),
    (
        "Moderation and groups in detail",
        (moderation.details, groups.details, comparison_details.by_moderator),
    ),
    ("Exploratory analyses in detail", (exploratory.details,)),
)


def compose(study: Study) -> Document:
    blocks: list[Block] = []
    for title, content in _filled(_MAIN, study):
        blocks += [Heading(title, 1), *content]
    for letter, (title, content) in zip(ascii_uppercase, _filled(_APPENDICES, study), strict=False):
        blocks += [Heading(title, 1, appendix=letter), *content]
    return Document(study.design.title, _subtitle(study), study.facts.simulated, blocks)


def _filled(parts: tuple[Part, ...], study: Study) -> list[tuple[str, list[Block]]]:
    written = [
        (title, [block for section in sections for block in section(study)]) for title, sections in parts
    ]
    return [(title, blocks) for title, blocks in written if blocks]


def _subtitle(study: Study) -> str:
    responses = counted(
        study.analysis["sample"]["analysed"], "simulated response" if study.facts.simulated else "response"
    )
    source = f" from {study.facts.source}" if study.facts.source else ""
    return f"A user study of recommendations: the analysis of {responses}{source}"
