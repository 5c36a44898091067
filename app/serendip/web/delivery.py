"""Answering with a file that a job may first have to make."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import anyio
from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse

from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.report.media import HTML_POLICY
from serendip.results.downloads import Attempt
from serendip.results.storage import Download
from serendip.web.common import attachment, wait_for_job

PATIENCE_SECONDS = 300

_BLOCK = 2**18


async def deliver(site: Site, media_type: str, prepare: Callable[[], Attempt]) -> StreamingResponse:
    deadline = anyio.current_time() + PATIENCE_SECONDS
    attempt = await anyio.to_thread.run_sync(prepare)
    while not isinstance(outcome := await anyio.to_thread.run_sync(attempt), Download):
        job = await wait_for_job(site, outcome.job_id, deadline - anyio.current_time())
        if job.state == "failed":
            raise ConflictError(job.error)
        if anyio.current_time() >= deadline:
            message = "The file is still being made. Ask again shortly; the work goes on meanwhile."
            raise HTTPException(503, message, {"retry-after": "30"})
    return _response(outcome, media_type)


def _response(download: Download, media_type: str) -> StreamingResponse:
    headers = attachment(download.name) | {"content-length": str(os.fstat(download.file.fileno()).st_size)}
    if media_type.startswith("text/html"):
        headers["content-disposition"] = headers["content-disposition"].replace("attachment", "inline", 1)
        headers["content-security-policy"] = f"{HTML_POLICY}; frame-ancestors 'none'"
    return StreamingResponse(_blocks(download.file), headers=headers, media_type=media_type)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, _BLOCK), b"")
