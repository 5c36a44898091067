"""Sending a file, and agreeing on how to read it before it is imported."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, File, Form, Query, UploadFile
from pydantic import Field

from serendip.datasets import uploads
from serendip.design.document import design_from_toml
from serendip.infra.site import Site
from serendip.studies.access import find_study
from serendip.tabular.options import ReadOptions
from serendip.tabular.preview import Preview
from serendip.web.api.deps import ActorDep
from serendip.web.api.schemas import Reply
from serendip.web.common import RowId, SiteDep
from serendip.web.previews import once_previewed

router = APIRouter(tags=["Uploads"])

Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the preview.")]


class UploadReply(Reply):
    id: int = Field(examples=[3])
    kind: uploads.Kind
    filename: str = Field(examples=["clicks.csv.gz"])
    size: int = Field(description="In bytes.", examples=[8109242])
    options: ReadOptions
    pending: bool = Field(description="The preview is still being made.")
    ready: bool = Field(description="It has no open question and no problem.")
    problem: str | None = Field(description="A fault that no answer mends.")
    preview: Preview | None


async def _reply(site: Site, upload: uploads.Upload, wait: float) -> UploadReply:
    return UploadReply.model_validate(await once_previewed(site, upload, wait))


@router.post("/uploads", status_code=201)
async def create_upload(
    site: SiteDep,
    actor: ActorDep,
    file: Annotated[UploadFile, File()],
    kind: Annotated[uploads.Kind, Form(description="`orders` is a log that needs no catalogue.")],
    study: Annotated[str, Form(description="For responses: the study whose questions they answer.")] = "",
    design: Annotated[str, Form(description="For responses, in place of a study: a design as TOML.")] = "",
    wait: Wait = 0,
) -> UploadReply:
    """Stores a file until it is imported, or for a day, and starts its preview."""

    def store() -> uploads.Upload:
        own = design_from_toml(design) if design else None
        asked = find_study(site, actor, study, "view").design if study else own
        return uploads.store_upload(site, actor, file.file, file.filename or "", kind, design=asked)

    return await _reply(site, await to_thread.run_sync(store), wait)


@router.get("/uploads/{upload_id}")
async def get_upload(site: SiteDep, actor: ActorDep, upload_id: RowId, wait: Wait = 0) -> UploadReply:
    """Its first rows, the columns that were matched, and the questions that are open."""
    return await _reply(site, await to_thread.run_sync(uploads.find_upload, site, actor, upload_id), wait)


@router.put("/uploads/{upload_id}/options")
async def set_upload_options(
    site: SiteDep, actor: ActorDep, upload_id: RowId, options: ReadOptions, wait: Wait = 0
) -> UploadReply:
    """Replaces the choices for reading the file. Each question's `key` says where its answer goes."""
    upload = await to_thread.run_sync(uploads.find_upload, site, actor, upload_id)
    return await _reply(site, await to_thread.run_sync(uploads.set_options, site, upload, options), wait)


@router.delete("/uploads/{upload_id}", status_code=204)
def delete_upload(site: SiteDep, actor: ActorDep, upload_id: RowId) -> None:
    """Removes a file that will not be imported."""
    uploads.discard_upload(site, uploads.find_upload(site, actor, upload_id).id)
