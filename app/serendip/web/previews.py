"""Waiting for an upload's preview, which a job makes."""

from anyio import to_thread

from serendip.datasets.uploads import Upload, load_upload
from serendip.infra.site import Site
from serendip.web.common import wait_for_job


async def once_previewed(site: Site, upload: Upload, seconds: float) -> Upload:
    """With its preview, or still pending after the wait."""
    if not upload.pending or upload.job_id is None:
        return upload
    await wait_for_job(site, upload.job_id, seconds)
    return await to_thread.run_sync(load_upload, site, upload.id)
