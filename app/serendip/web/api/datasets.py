"""Datasets, with their items, pictures, models and precomputed recommendations."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request

from serendip.accounts.actor import Scope
from serendip.datasets import dataset as datasets
from serendip.datasets import items, models, precomputed, requests, tidying
from serendip.datasets.uploads import find_upload
from serendip.design.arms import ModelSettings
from serendip.jobs.queue import get_job
from serendip.web.api.dataset_schemas import (
    DatasetList,
    DatasetReply,
    ItemList,
    ItemReply,
    ModelList,
    ModelReply,
    NewDataset,
    NewPictures,
    NewRecommendations,
    RecommendationsList,
    RecommendationsReply,
)
from serendip.web.api.deps import ActorDep
from serendip.web.api.schemas import JobReply
from serendip.web.common import SiteDep, full_url

router = APIRouter(tags=["Datasets"])


def _dataset_to(scope: Scope) -> Callable[..., datasets.Dataset]:
    def reach(
        site: SiteDep, actor: ActorDep, dataset: Annotated[str, Path(examples=["demo-shop"])]
    ) -> datasets.Dataset:
        return datasets.find_dataset(site, actor, dataset, scope)

    return reach


DatasetToView = Annotated[datasets.Dataset, Depends(_dataset_to("read"))]
DatasetToEdit = Annotated[datasets.Dataset, Depends(_dataset_to("write"))]


@router.get("/datasets")
def list_datasets(site: SiteDep, actor: ActorDep) -> DatasetList:
    """Your datasets, newest first. An admin sees everyone's."""
    listed = [DatasetReply.model_validate(dataset) for dataset in datasets.list_datasets(site, actor)]
    return DatasetList(datasets=listed)


@router.post("/datasets", status_code=202)
def import_dataset(site: SiteDep, actor: ActorDep, body: NewDataset) -> JobReply:
    """Imports uploads, all or nothing. The same data under the same name again changes nothing.

    The job's result has `dataset`, `remarks` on what was left out, and the jobs that follow:
    `model_job_id` builds the default model, and `pictures_job_id` adds the pictures.
    """
    clicks = find_upload(site, actor, body.clicks_upload_id, "clicks", "orders")
    catalog = find_upload(site, actor, body.catalog_upload_id, "catalog") if body.catalog_upload_id else None
    zipped = (
        find_upload(site, actor, body.pictures_upload_id, "pictures") if body.pictures_upload_id else None
    )
    job_id = requests.request_import(site, actor, body.name, clicks, catalog, zipped)
    return JobReply.model_validate(get_job(site, job_id))


@router.get("/datasets/{dataset}")
def get_dataset(found: DatasetToView) -> DatasetReply:
    """What was imported and left out, and the hosts that the catalogue's pictures are on."""
    return DatasetReply.model_validate(found)


@router.delete("/datasets/{dataset}", status_code=204)
def delete_dataset(site: SiteDep, actor: ActorDep, found: DatasetToEdit) -> None:
    """Removes it with its models and pictures, unless a study uses it."""
    tidying.delete_dataset(site, actor, found)


@router.get("/datasets/{dataset}/items")
def list_items(
    site: SiteDep,
    request: Request,
    found: DatasetToView,
    search: Annotated[str, Query(max_length=200, description="Words of a name, category or domain.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> ItemList:
    """The most clicked first."""
    listed = [
        ItemReply(**card._asdict(), picture_url=(path := card.image()) and full_url(site, request, path))
        for card in items.browse_items(site, found.id, search, limit=limit, offset=offset)
    ]
    return ItemList(items=listed)


@router.post("/datasets/{dataset}/pictures", status_code=202)
def add_pictures(site: SiteDep, actor: ActorDep, found: DatasetToEdit, body: NewPictures) -> JobReply:
    """Takes pictures from an uploaded zip. Refused once a launched study uses the dataset."""
    upload = find_upload(site, actor, body.upload_id, "pictures")
    return JobReply.model_validate(get_job(site, requests.request_pictures(site, actor, found, upload)))


@router.get("/datasets/{dataset}/models")
def list_models(site: SiteDep, found: DatasetToView) -> ModelList:
    """One for each choice of settings that has been asked for."""
    listed = [ModelReply.model_validate(model) for model in models.list_models(site, found.id)]
    return ModelList(models=listed)


@router.post("/datasets/{dataset}/models", status_code=202)
def build_model(site: SiteDep, actor: ActorDep, found: DatasetToEdit, settings: ModelSettings) -> ModelReply:
    """Starts a build, unless the model with these settings is built or on its way."""
    return ModelReply.model_validate(models.request_model(site, actor, found.id, settings))


@router.get("/datasets/{dataset}/recommendations")
def list_recommendations(site: SiteDep, found: DatasetToView) -> RecommendationsList:
    """The precomputed recommendations that a study's arm can use."""
    listed = [
        RecommendationsReply.model_validate(file) for file in precomputed.list_precomputed(site, found.id)
    ]
    return RecommendationsList(recommendations=listed)


@router.post("/datasets/{dataset}/recommendations", status_code=202)
def add_recommendations(
    site: SiteDep, actor: ActorDep, found: DatasetToEdit, body: NewRecommendations
) -> JobReply:
    """Imports an uploaded file of recommendations. A name keeps its content until it is deleted."""
    upload = find_upload(site, actor, body.upload_id, "recommendations")
    job_id = requests.request_precomputed(site, actor, found, body.name, upload)
    return JobReply.model_validate(get_job(site, job_id))


@router.delete("/datasets/{dataset}/recommendations/{file_id}", status_code=204)
def delete_recommendations(
    site: SiteDep,
    actor: ActorDep,
    found: DatasetToEdit,
    file_id: Annotated[str, Path(description="Their name.", examples=["bpr"])],
) -> None:
    """Refused while an arm of a launched study uses them."""
    precomputed.delete_precomputed(site, actor, found, file_id)
