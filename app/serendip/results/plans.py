"""Running an analysis with other settings than those planned, and saying how they differ."""

from collections.abc import Iterator, Mapping
from typing import Any

from serendip.design.document import revise
from serendip.design.plan import AnalysisPlan, Screening
from serendip.design.study import StudyDesign

OUTLIER_RULES = {
    "keep": "kept in the main results",
    "paper": "dropped by the rule of Chen et al. (2019)",
    "p001": "dropped at p < .001",
}
SCREENING_RULES = {
    "duplicates": "a person's later responses",
    "straight_lines": "responses with the same answer to every statement",
    "attention_checks": "responses that failed an attention check",
}
_SETTINGS = {
    "pairwise_test": "pairwise test",
    "correction": "correction for multiple tests",
    "bootstrap": "number of bootstrap samples",
    "seed": "bootstrap seed",
}
_NAMES = {"mann_whitney": "Mann-Whitney", "dunn": "Dunn", "bonferroni": "Bonferroni", "holm": "Holm"}


def with_changes(design: StudyDesign, changes: Mapping[str, Any]) -> StudyDesign:
    """The design with these fields of its analysis plan, or of the plan's screening, replaced."""
    planned = design.analysis.model_dump(mode="json")
    plan = {**planned, **changes, "screening": planned["screening"] | changes.get("screening", {})}
    if _lines(plan["model"]) == _lines(planned["model"]):
        plan["model"] = planned["model"]
    # The high and low groups of the moderator are part of what is reported on it.
    if plan["moderator"] not in (None, planned["moderator"], *plan["groups"]) and "groups" not in changes:
        plan["groups"] = [plan["moderator"], *plan["groups"]]
    return revise(design, analysis=plan)


def departures(design: StudyDesign, plan: AnalysisPlan) -> tuple[str, ...]:
    """How `plan` differs from the design's own, a sentence each."""
    planned = design.analysis
    sentences = [*_screening_departures(planned.screening, plan.screening)]
    for field, name in (("model", "path model"), ("hypothesised_model", "hypothesised model")):
        if getattr(plan, field) != getattr(planned, field):
            was = "; ".join(_lines(getattr(planned, field))) or "none"
            sentences.append(f"The {name} was changed. The plan had: {was}.")
    then, now = _named_settings(design, planned), _named_settings(design, plan)
    sentences += [
        f"The {name} changed from {then[name]} to {now[name]}." for name in now if now[name] != then[name]
    ]
    return tuple(sentences)


def _screening_departures(planned: Screening, run: Screening) -> Iterator[str]:
    for rule, responses in SCREENING_RULES.items():
        if getattr(run, rule) and not getattr(planned, rule):
            yield f"The analysis left out {responses}, which the plan keeps."
        elif getattr(planned, rule) and not getattr(run, rule):
            yield f"The analysis kept {responses}, which the plan leaves out."
    if run.outliers != planned.outliers:
        now, then = OUTLIER_RULES[run.outliers], OUTLIER_RULES[planned.outliers]
        yield f"Outliers were {now}; in the plan they are {then}."


def _named_settings(design: StudyDesign, plan: AnalysisPlan) -> dict[str, str]:
    def labels(*names: str | None) -> str:
        return ", ".join(design.label(name) for name in names if name) or "none"

    seconds = plan.screening.minimum_seconds
    paths = (f"{labels(path.cause)} → {labels(path.effect)}" for path in plan.moderated_paths)
    return {
        "minimum time": f"{seconds:g} seconds" if seconds else "none",
        "moderator": labels(plan.moderator),
        "moderated paths": ", ".join(sorted(paths)) or "none",
        "grouping variables": labels(*sorted(plan.groups)),
        "mediator": labels(plan.mediator),
        "outcome": labels(plan.outcome),
        "scales with a factor analysis": labels(*sorted(plan.cfa)),
        **{name: _NAMES.get(value := str(getattr(plan, field)), value) for field, name in _SETTINGS.items()},
    }


def _lines(syntax: str) -> list[str]:
    return [" ".join(line.split()) for line in syntax.splitlines() if line.strip()]
