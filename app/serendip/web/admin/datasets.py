"""The list of datasets, and the page of one."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from starlette.responses import Response

from serendip.datasets import requests
from serendip.datasets.dataset import Dataset, check_name, find_dataset, list_datasets
from serendip.datasets.items import browse_items
from serendip.datasets.models import list_models, request_model
from serendip.datasets.precomputed import delete_precomputed, list_precomputed
from serendip.datasets.tidying import delete_dataset
from serendip.datasets.usage import is_launched
from serendip.design.arms import ModelSettings
from serendip.jobs.queue import get_job
from serendip.studies.access import list_studies
from serendip.web.admin.deps import ActorDep, Posted
from serendip.web.admin.forms import blame, checked, filled, text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.admin.uploading import receive
from serendip.web.common import SiteDep

router = APIRouter()

_PAGE_SIZE = 12


def _dataset(site: SiteDep, actor: ActorDep, dataset: str) -> Dataset:
    return find_dataset(site, actor, dataset)


DatasetDep = Annotated[Dataset, Depends(_dataset)]


@router.get("/datasets")
def dataset_list(request: Request, site: SiteDep, actor: ActorDep) -> Response:
    found, importing = list_datasets(site, actor), requests.imports_under_way(site, actor)
    return render(request, "admin/datasets/list.html", datasets=found, importing=importing)


@router.get("/datasets/{dataset}")
def dataset_page(request: Request, site: SiteDep, actor: ActorDep, found: DatasetDep) -> Response:
    search, number = request.query_params.get("search", ""), request.query_params.get("page", "")
    page = max(1, int(number)) if number.isdecimal() and len(number) < 8 else 1
    cards = browse_items(site, found.id, search, limit=_PAGE_SIZE + 1, offset=(page - 1) * _PAGE_SIZE)
    models = list_models(site, found.id)
    return render(
        request,
        "admin/datasets/dataset.html",
        dataset=found,
        models=[(model, None if model.ready else get_job(site, model.job_id)) for model in models],
        defaults=ModelSettings(),
        cards=cards[:_PAGE_SIZE],
        more=len(cards) > _PAGE_SIZE,
        search=search,
        page=page,
        launched=is_launched(site, found.id),
        pictures_job=requests.latest_job(site, found.id, requests.PICTURES),
        precomputed=list_precomputed(site, found.id),
        precomputed_job=requests.latest_job(site, found.id, requests.PRECOMPUTED),
        studies=[study for study in list_studies(site, actor) if study.dataset_id == found.id],
    )


@router.post("/datasets/{dataset}/models")
def build_model(
    request: Request, site: SiteDep, actor: ActorDep, found: DatasetDep, form: Posted
) -> Response:
    def build() -> Response:
        settings = checked(form, ModelSettings, filled(form, *ModelSettings.model_fields))
        model = request_model(site, actor, found.id, settings)
        return redirect(request, path_of(found), "That model is already built." if model.ready else "")

    return attempt(request, build, lambda: dataset_page(request, site, actor, found))


@router.post("/datasets/{dataset}/pictures")
def add_pictures(
    request: Request, site: SiteDep, actor: ActorDep, found: DatasetDep, form: Posted
) -> Response:
    def add() -> Response:
        requests.request_pictures(site, actor, found, receive(site, actor, form, "pictures", "pictures"))
        return redirect(request, path_of(found))

    return attempt(request, add, lambda: dataset_page(request, site, actor, found))


@router.post("/datasets/{dataset}/recommendations")
def upload_recommendations(
    request: Request, site: SiteDep, actor: ActorDep, found: DatasetDep, form: Posted
) -> Response:
    def upload() -> Response:
        with blame("name"):
            check_name(name := text(form, "name"))
        file = receive(site, actor, form, "recommendations", "recommendations")
        return redirect(request, f"{path_of(found)}/recommendations/review?name={name}&upload={file.id}")

    return attempt(request, upload, lambda: dataset_page(request, site, actor, found))


@router.post("/datasets/{dataset}/recommendations/delete")
def remove_recommendations(
    request: Request, site: SiteDep, actor: ActorDep, found: DatasetDep, form: Posted
) -> Response:
    def remove() -> Response:
        delete_precomputed(site, actor, found, text(form, "file"))
        return redirect(request, path_of(found), "The recommendations are deleted.")

    return attempt(request, remove, lambda: dataset_page(request, site, actor, found))


@router.post("/datasets/{dataset}/delete")
def remove_dataset(request: Request, site: SiteDep, actor: ActorDep, found: DatasetDep) -> Response:
    def remove() -> Response:
        delete_dataset(site, actor, found)
        return redirect(request, "/admin/datasets", f"{found.name} is deleted.")

    return attempt(request, remove, lambda: dataset_page(request, site, actor, found))


def path_of(dataset: Dataset) -> str:
    return f"/admin/datasets/{dataset.name}"
