"""Following long work."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query

from serendip.studies.access import find_job
from serendip.web.api.deps import ActorDep
from serendip.web.api.schemas import JobReply
from serendip.web.common import RowId, SiteDep, wait_for_job

router = APIRouter(tags=["Jobs"])


@router.get("/jobs/{job_id}")
async def get_job(
    site: SiteDep,
    actor: ActorDep,
    job_id: RowId,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the job to end.")] = 0,
) -> JobReply:
    """A job's progress, and its result once it is done."""
    await to_thread.run_sync(find_job, site, actor, job_id)
    return JobReply.model_validate(await wait_for_job(site, job_id, wait))
