"""Whether a draft can launch, and the check that shows how its arms will behave."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import select

from serendip.accounts.actor import Actor
from serendip.datasets.arms import arm_obstacles, prepare_lineup
from serendip.datasets.models import ModelRow, ensure_model, load_model, ready_model
from serendip.datasets.requests import PICTURES, latest_job
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import Handler, Job, enqueue, job_from_row
from serendip.jobs.tables import jobs
from serendip.progress import Progress, portion
from serendip.studies.study import Study, load_study

CHECK = "check_study"


def study_model(site: Site, study: Study) -> ModelRow | None:
    """The frozen model or, for a draft, the finished one that has the design's settings."""
    if study.model_id is not None:
        return load_model(site, study.model_id)
    return ready_model(site, study.dataset_id, study.design.recommender)


def obstacles(site: Site, study: Study) -> list[str]:
    """Why the study cannot launch yet, a sentence each."""
    found = arm_obstacles(site, study.dataset_id, study.design)
    if study.state == "draft" and study.schedule.closes_at and study.schedule.closes_at <= now():
        found.append("The closing time has passed. Save a later one, or none.")
    if (pictures := latest_job(site, study.dataset_id, PICTURES)) and not pictures.ended:
        found.append("The dataset's pictures are still being added.")
    if study_model(site, study) is None:
        found.append("The model for these settings is not built yet. The pre-launch check builds it.")
    elif any(arm.algorithm == "plugin" for arm in study.design.arms):
        check = latest_check(site, study)
        if not (check and check.result and check.result["revision"] == study.revision):
            found.append("A plug-in arm is trained by the pre-launch check. Run it on this design first.")
    return found


def latest_check(site: Site, study: Study) -> Job | None:
    query = select(jobs).where(jobs.c.study_id == study.id, jobs.c.kind == CHECK).order_by(jobs.c.id.desc())
    with site.db.read() as connection:
        row = connection.execute(query.limit(1)).first()
    return job_from_row(row) if row else None


def request_check(site: Site, actor: Actor, study: Study) -> int:
    """The id of a job that builds the model if need be, and then tries every arm."""
    payload = {"study_id": study.id, "revision": study.revision}
    latest = latest_check(site, study)
    if latest and not latest.ended and latest.payload == payload:
        return latest.id
    with site.db.write() as connection:
        return enqueue(connection, CHECK, payload, actor.account_id, study.id)


def _check(site: Site, payload: dict[str, Any], progress: Progress) -> dict[str, Any]:
    from serendip.recommenders.check import check_arms
    from serendip.stats.planning import quick_power

    study = load_study(site, payload["study_id"])
    building = portion(progress, 0, 0.6)
    model_id = study.model_id or ensure_model(site, study.dataset_id, study.design.recommender, building).id
    lineup = prepare_lineup(site, model_id, study.design, portion(progress, 0.6, 0.7))
    return {
        "revision": study.revision,
        "arms": check_arms(lineup, progress=portion(progress, 0.7, 1)),
        "sample_size": [asdict(check) for check in quick_power(study.design, study.schedule.target_size)],
    }


HANDLERS: dict[str, Handler] = {CHECK: _check}
