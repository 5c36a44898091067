"""What a progress bar asks while it waits."""

from typing import Any

from fastapi import APIRouter

from serendip.studies.access import find_job
from serendip.web.admin.deps import ActorDep
from serendip.web.common import RowId, SiteDep

router = APIRouter()


@router.get("/jobs/{job_id}")
def job_progress(site: SiteDep, actor: ActorDep, job_id: RowId) -> dict[str, Any]:
    job = find_job(site, actor, job_id)
    return {"state": job.state, "progress": job.progress, "step": job.step}
