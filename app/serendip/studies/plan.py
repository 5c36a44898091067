"""The plan that a launch freezes: dated Markdown for a preregistration, known by its SHA-256."""

import re
from datetime import datetime
from importlib.metadata import version

from sqlalchemy import select

from serendip.datasets.models import ModelRow
from serendip.datasets.precomputed import list_precomputed
from serendip.design.document import design_to_toml
from serendip.design.study import StudyDesign
from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.studies.study import Study
from serendip.studies.tables import studies

_OUTLIERS = {
    "keep": "kept in the main results, and dropped in a sensitivity analysis",
    "paper": "dropped, farthest first, until Mardia's critical ratio is at most 1.96 or 5% would be gone",
    "p001": "dropped where the Mahalanobis distance has p < .001",
}


def frozen_plan(site: Site, study: Study) -> str:
    with site.db.read() as connection:
        plan: str | None = connection.scalar(select(studies.c.plan).where(studies.c.id == study.id))
    if plan is None:
        raise ConflictError("The plan is written at launch, and this study is still a draft.")
    return plan


def write_plan(site: Site, study: Study, design: StudyDesign, model: ModelRow, launched_at: datetime) -> str:
    # Only validated names stand in the prose. What the researcher typed freely stays in the code block.
    toml = design_to_toml(design)
    fence = "`" * (1 + max(len(run) for run in ["``", *re.findall("`+", toml)]))
    sections = [
        f"# Study plan: {study.slug}",
        *(["**The responses of this study are simulated.**"] if study.simulated else []),
        f"Frozen on {launched_at:%Y-%m-%d at %H:%M:%S} UTC, before any response, "
        f"by Serendip {version('serendip')}.",
        _section("Sample", _sample(study)),
        _section("Experiment", _experiment(site, study, design, model)),
        _section("Analysis", _analysis(design)),
        f"## Full design\n\n{fence}toml\n{toml}{fence}\n",
    ]
    return "\n\n".join(sections)


def _section(title: str, facts: dict[str, object]) -> str:
    return "\n".join([f"## {title}\n", *(f"- {name}: {value}" for name, value in facts.items() if value)])


def _sample(study: Study) -> dict[str, object]:
    schedule = study.schedule
    return {
        "Target size": f"{schedule.target_size:,}" if schedule.target_size else "not set",
        "Opens": f"{schedule.opens_at:%Y-%m-%d %H:%M} UTC" if schedule.opens_at else "at launch",
        "Closes": f"{schedule.closes_at:%Y-%m-%d %H:%M} UTC" if schedule.closes_at else "no date set",
    }


def _experiment(site: Site, study: Study, design: StudyDesign, model: ModelRow) -> dict[str, object]:
    files = {file.name: file.hash for file in list_precomputed(site, study.dataset_id)}
    refill = design.allocation.refill_after_minutes
    return {
        "Arms, between subjects": ", ".join(f"`{arm.name}` (weight {arm.weight})" for arm in design.arms),
        "Allocation": "shuffled blocks" if design.allocation.method == "blocks" else "simple randomisation",
        "Places of drop-outs": refill and f"given out again after {refill} idle minutes",
        "Eligibility": "only people whom every arm that can be asked ahead can serve are randomised",
        "Recommender model": f"`{model.hash}`",
        **{
            f"Recommendations of `{arm.name}`": f"`{files[arm.file]}`"
            for arm in design.arms
            if arm.file in files
        },
    }


def _analysis(design: StudyDesign) -> dict[str, object]:
    plan, screening = design.analysis, design.analysis.screening
    exclusions = {
        "incomplete responses": True,
        "a person's later responses": screening.duplicates,
        "the same answer to every statement": screening.straight_lines,
        "a failed attention check": screening.attention_checks,
        f"under {screening.minimum_seconds or 0:g} seconds": screening.minimum_seconds,
    }
    pairwise = "Dunn" if plan.pairwise_test == "dunn" else "Mann-Whitney"
    moderated = ", ".join(f"`{path.cause}` → `{path.effect}`" for path in plan.moderated_paths)
    return {
        "Excluded": "; ".join(reason for reason, applies in exclusions.items() if applies),
        "Outliers": _OUTLIERS[screening.outliers],
        "Compared between arms": ", ".join(f"`{name}`" for name in design.perceptions),
        "Tests": f"Kruskal-Wallis, then {pairwise} with the {plan.correction.capitalize()} correction",
        "Path model": plan.model and "`analysis.model` below, by maximum likelihood",
        "Bootstrap": plan.bootstrap
        and f"{plan.bootstrap:,} samples, seed {plan.seed}, bias-corrected intervals",
        "Moderation": plan.moderator and moderated and f"`{plan.moderator}` on {moderated}",
        "Multi-group tests": ", ".join(f"`{name}`" for name in plan.groups),
    }
