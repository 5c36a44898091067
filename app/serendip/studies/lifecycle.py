"""Draft, open, paused, closed. Asking for the state that a study is already in is harmless."""

import hashlib
from datetime import datetime
from typing import get_args

from serendip.accounts.actor import Actor
from serendip.design.document import design_to_data, with_translations
from serendip.design.fieldwork import Schedule
from serendip.errors import ConflictError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.studies.changes import change_study
from serendip.studies.plan import write_plan
from serendip.studies.readiness import obstacles, study_model
from serendip.studies.study import State, Study, load_study


def launch(site: Site, actor: Actor, study: Study, at: datetime | None = None) -> Study:
    """Freezes the design and the model, writes the dated plan, and opens the study.

    `at` dates the launch of a simulated study. A real plan always bears the real date.
    """
    if study.launched_at:
        return study
    model, found = study_model(site, study), obstacles(site, study)
    if found or model is None:
        raise ConflictError(" ".join(["The study cannot launch yet.", *found]))
    design, launched_at = with_translations(study.design), at if at and study.simulated else now()
    plan = write_plan(site, study, design, model, launched_at)
    plan_hash = hashlib.sha256(plan.encode()).hexdigest()
    values = {
        "state": "open",
        "design": design_to_data(design),
        "revision": study.revision + 1,
        "model_id": model.id,
        "plan": plan,
        "plan_hash": plan_hash,
        "launched_at": launched_at,
    }
    try:
        return change_study(
            site,
            actor,
            study,
            "study.launch",
            values,
            states=["draft"],
            refusal="",
            revision=study.revision,
            detail=plan_hash,
        )
    except ConflictError:
        if (present := load_study(site, study.id)).launched_at:  # a double click
            return present
        raise


def pause(site: Site, actor: Actor, study: Study) -> Study:
    return _move(site, actor, study, "paused", "study.pause")


def resume(site: Site, actor: Actor, study: Study) -> Study:
    return _move(site, actor, study, "open", "study.resume")


def close(site: Site, actor: Actor, study: Study) -> Study:
    return _move(site, actor, study, "closed", "study.close")


def set_schedule(site: Site, actor: Actor, study: Study, schedule: Schedule) -> Study:
    detail = (
        ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in schedule if value) or "no limits"
    )
    return change_study(
        site,
        actor,
        study,
        "study.schedule",
        dict(schedule),
        states=get_args(State),
        refusal="",
        detail=detail,
    )


def _move(site: Site, actor: Actor, study: Study, state: State, action: str) -> Study:
    if study.state == state:
        return study
    launched: list[State] = ["open", "paused", "closed"]
    refusal = "This study is still a draft. Launch it first."
    return change_study(site, actor, study, action, {"state": state}, states=launched, refusal=refusal)
