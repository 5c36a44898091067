"""From an upload, through its preview and questions, to the import."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from anyio import to_thread
from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response

from serendip.datasets.requests import IMPORT, request_import, request_precomputed
from serendip.datasets.uploads import Upload, discard_upload, find_upload
from serendip.errors import NotFoundError, SerendipError
from serendip.infra.schema import MAX_ID
from serendip.studies.access import find_job
from serendip.web.admin.datasets import DatasetDep, path_of
from serendip.web.admin.deps import ActorDep, Posted
from serendip.web.admin.forms import blame, text
from serendip.web.admin.mapping import confirm, previewed
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.admin.uploading import chosen_file, receive
from serendip.web.common import RowId, SiteDep

# Routers are included by the name of their module, so /datasets/new is found before /datasets/{dataset}.
router = APIRouter()

UploadId = Annotated[int, Query(ge=1, le=MAX_ID)]
OptionalUploadId = Annotated[int | None, Query(ge=1, le=MAX_ID)]


@dataclass(frozen=True)
class Review:
    files: dict[str, Upload]
    back: tuple[str, str]
    start: Callable[[str, dict[str, Upload]], str]
    """Queues the import under a name, and returns the page to go to."""
    unseen: tuple[Upload, ...] = ()


@router.get("/datasets/new")
def new_dataset(request: Request, site: SiteDep) -> Response:
    return render(request, "admin/datasets/new.html", limit_mb=site.settings.max_upload_mb)


@router.post("/datasets/new")
def upload_dataset(request: Request, site: SiteDep, actor: ActorDep, form: Posted) -> Response:
    def upload() -> Response:
        has_catalog = chosen_file(form, "catalog") is not None
        ids = {"clicks": receive(site, actor, form, "clicks", "clicks" if has_catalog else "orders").id}
        for kind in ("catalog", "pictures"):
            if chosen_file(form, kind):
                ids[kind] = receive(site, actor, form, kind, kind).id
        return redirect(request, _review_path("", ids))

    return attempt(request, upload, lambda: new_dataset(request, site))


async def _shop(
    site: SiteDep,
    actor: ActorDep,
    clicks: UploadId,
    catalog: OptionalUploadId = None,
    pictures: OptionalUploadId = None,
) -> Review:
    files = {"catalog": await previewed(site, actor, catalog, "catalog")} if catalog else {}
    files["clicks"] = await previewed(site, actor, clicks, "clicks", "orders")
    zipped = await to_thread.run_sync(find_upload, site, actor, pictures, "pictures") if pictures else None

    def start(name: str, ready: dict[str, Upload]) -> str:
        job_id = request_import(site, actor, name, ready["clicks"], ready.get("catalog"), zipped)
        return f"/admin/datasets/new/imports/{job_id}"

    return Review(files, ("/admin/datasets/new", "Upload other files"), start, (zipped,) if zipped else ())


async def _recommendations(site: SiteDep, actor: ActorDep, found: DatasetDep, upload: UploadId) -> Review:
    def start(name: str, ready: dict[str, Upload]) -> str:
        request_precomputed(site, actor, found, name, ready["recommendations"])
        return path_of(found)

    files = {"recommendations": await previewed(site, actor, upload, "recommendations")}
    return Review(files, (path_of(found), found.name), start)


ShopReview = Annotated[Review, Depends(_shop)]
RecommendationsReview = Annotated[Review, Depends(_recommendations)]


@router.get("/datasets/new/review")
def review_shop(request: Request, review: ShopReview) -> Response:
    return _page(request, review)


@router.post("/datasets/new/review")
async def confirm_shop(
    request: Request, site: SiteDep, actor: ActorDep, review: ShopReview, form: Posted
) -> Response:
    return await _submit(request, site, actor, review, form)


@router.get("/datasets/{dataset}/recommendations/review")
def review_recommendations(request: Request, review: RecommendationsReview) -> Response:
    return _page(request, review)


@router.post("/datasets/{dataset}/recommendations/review")
async def confirm_recommendations(
    request: Request, site: SiteDep, actor: ActorDep, review: RecommendationsReview, form: Posted
) -> Response:
    return await _submit(request, site, actor, review, form)


@router.get("/datasets/new/imports/{job_id}")
def import_progress(request: Request, site: SiteDep, actor: ActorDep, job_id: RowId) -> Response:
    job = find_job(site, actor, job_id)
    if job.kind != IMPORT:
        raise NotFoundError(f"There is no import {job_id}.")
    if job.result:
        return redirect(request, f"/admin/datasets/{job.result['dataset']}", "The dataset is imported.")
    review = _review_path(job.payload["name"], job.payload["uploads"])
    return render(request, "admin/datasets/importing.html", job=job, review=review)


def _review_path(name: str, upload_ids: Mapping[str, int]) -> str:
    return f"/admin/datasets/new/review?{urlencode({'name': name, **upload_ids})}"


def _page(request: Request, review: Review, error: SerendipError | None = None) -> Response:
    context = {"files": review.files, "back": review.back, "name": request.query_params.get("name", "")}
    return render(request, "admin/datasets/review.html", error=error, **context)


async def _submit(request: Request, site: SiteDep, actor: ActorDep, review: Review, form: Posted) -> Response:
    action, name = text(form, "action"), text(form, "name")
    if action == "discard":
        for upload in (*review.files.values(), *review.unseen):
            await to_thread.run_sync(discard_upload, site, upload.id)
        return redirect(request, review.back[0], "The upload is discarded.")
    try:
        for role, upload in review.files.items():
            review.files[role] = await confirm(site, actor, upload, form, f"{role}.")
        if action == "import" and all(upload.ready for upload in review.files.values()):
            with blame("name"):
                return redirect(request, await to_thread.run_sync(review.start, name, review.files))
    except SerendipError as error:
        return await to_thread.run_sync(_page, request, review, error)
    return redirect(request, f"{request.url.path}?{urlencode({**request.query_params, 'name': name})}")
