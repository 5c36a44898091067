"""The jobs of this feature, by kind."""

from dataclasses import asdict
from typing import Any

from serendip.accounts.actor import Actor
from serendip.datasets.dataset import load_dataset
from serendip.datasets.models import BUILD, request_model, run_build
from serendip.datasets.precomputed import import_precomputed
from serendip.datasets.requests import IMPORT, PICTURES, PRECOMPUTED, request_pictures
from serendip.datasets.tidying import TIDY, tidy
from serendip.datasets.uploads import PREVIEW, discard_upload, load_upload, reading, run_preview, source_of
from serendip.datasets.usage import is_launched
from serendip.design.arms import ModelSettings
from serendip.infra.site import Site
from serendip.jobs.queue import Handler
from serendip.progress import Progress

Json = dict[str, Any]


def _import(site: Site, payload: Json, progress: Progress) -> Json:
    """Leaves the model and the pictures to jobs of their own, which can run side by side."""
    from serendip.datasets.importing import import_dataset

    actor = Actor(**payload["actor"])
    files = {role: load_upload(site, upload_id) for role, upload_id in payload["uploads"].items()}
    pictures = files.pop("pictures", None)
    sources = {role: source_of(site, upload) for role, upload in files.items()}
    with reading(site, *files.values()):
        dataset = import_dataset(
            site, actor, payload["name"], sources["clicks"], sources.get("catalog"), progress
        )
    result: Json = {"dataset": dataset.name, "remarks": dataset.contents.remarks}
    result["model_job_id"] = request_model(site, actor, dataset.id, ModelSettings()).job_id
    if pictures and not is_launched(site, dataset.id):
        result["pictures_job_id"] = request_pictures(site, actor, dataset, pictures)
    for upload in files.values():
        discard_upload(site, upload.id)
    return result


def _pictures(site: Site, payload: Json, progress: Progress) -> Json:
    from serendip.datasets.pictures import import_pictures

    dataset, upload = load_dataset(site, payload["dataset_id"]), load_upload(site, payload["uploads"]["file"])
    outcome = import_pictures(site, Actor(**payload["actor"]), dataset, source_of(site, upload), progress)
    discard_upload(site, upload.id)
    return asdict(outcome)


def _precomputed(site: Site, payload: Json, progress: Progress) -> Json:
    dataset, upload = load_dataset(site, payload["dataset_id"]), load_upload(site, payload["uploads"]["file"])
    actor = Actor(**payload["actor"])
    with reading(site, upload):
        file = import_precomputed(site, actor, dataset, payload["name"], source_of(site, upload), progress)
    discard_upload(site, upload.id)
    return {"name": file.name, "rows": file.rows, "users": file.users, "remarks": file.remarks}


def _tidy(site: Site, payload: Json, progress: Progress) -> Json:
    progress(0, "Freeing the space")
    tidy(site)
    return {}


HANDLERS: dict[str, Handler] = {
    PREVIEW: run_preview,
    IMPORT: _import,
    BUILD: run_build,
    PICTURES: _pictures,
    PRECOMPUTED: _precomputed,
    TIDY: _tidy,
}
