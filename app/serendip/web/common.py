"""What the dashboard and the API do alike."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType
from typing import Annotated
from urllib.parse import quote

import anyio
from fastapi import APIRouter, Depends, Path, Request

from serendip.errors import ConflictError, ForbiddenError, NotFoundError, SerendipError, TooLargeError
from serendip.infra.schema import MAX_ID
from serendip.infra.site import Site
from serendip.jobs.queue import Job, get_job

_STATUS = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409, TooLargeError: 413}


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


SiteDep = Annotated[Site, Depends(_site)]
RowId = Annotated[int, Path(ge=1, le=MAX_ID)]


def status_of(error: SerendipError) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 422)


def routers_in(package: ModuleType) -> Iterator[APIRouter]:
    """The `router` of each module in the package."""
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        if router := getattr(import_module(module.name), "router", None):
            yield router


def full_url(site: Site, request: Request, path: str) -> str:
    return (site.settings.public_url or str(request.base_url).rstrip("/")) + path


def attachment(filename: str) -> dict[str, str]:
    return {"content-disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}


async def wait_for_job(site: Site, job_id: int, seconds: float) -> Job:
    """The job once it has ended, or as it stands after the wait. It holds no thread meanwhile."""
    deadline = anyio.current_time() + seconds
    while True:
        job = await anyio.to_thread.run_sync(get_job, site, job_id)
        if job.ended or anyio.current_time() >= deadline:
            return job
        await anyio.sleep(0.1)
