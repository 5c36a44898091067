"""One frozen model for each dataset and choice of settings, built once by a job."""

import hashlib
from dataclasses import dataclass, fields
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.store import store_of
from serendip.datasets.tables import models
from serendip.datasets.usage import lock_dataset
from serendip.design.arms import ModelSettings
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.jobs.running import run_now
from serendip.jobs.tables import jobs
from serendip.progress import Progress, silent

if TYPE_CHECKING:
    from serendip.recommenders.model import Model

BUILD = "build_model"


@dataclass(frozen=True)
class ModelRow:
    id: int
    dataset_id: int
    settings: ModelSettings
    settings_hash: str
    job_id: int
    """The latest job that was asked to build it."""
    hash: str | None
    record: dict[str, Any] | None
    built_at: datetime | None

    @property
    def ready(self) -> bool:
        return self.built_at is not None


def list_models(site: Site, dataset_id: int) -> list[ModelRow]:
    return _where(site, models.c.dataset_id == dataset_id)


def load_model(site: Site, model_id: int) -> ModelRow:
    found = _where(site, models.c.id == model_id)
    if not found:
        raise NotFoundError(f"There is no model {model_id}.")
    return found[0]


def ready_model(site: Site, dataset_id: int, settings: ModelSettings) -> ModelRow | None:
    return next((model for model in _where(site, _is(dataset_id, settings)) if model.ready), None)


def request_model(site: Site, actor: Actor | None, dataset_id: int, settings: ModelSettings) -> ModelRow:
    """Queues a build unless the model is built or on its way. The job is the dataset's owner's."""
    state = select(jobs.c.state).where(jobs.c.id == models.c.job_id).scalar_subquery()
    with site.db.write() as connection:
        dataset = lock_dataset(connection, dataset_id)
        values = {"settings_hash": _hash(settings), "settings": settings.model_dump(mode="json")}
        connection.execute(
            site.db.upsert(models).values(dataset_id=dataset_id, **values).on_conflict_do_nothing()
        )
        model_id, built_at, job_state = connection.execute(
            select(models.c.id, models.c.built_at, state).where(_is(dataset_id, settings))
        ).one()
        if built_at is None and job_state not in ("queued", "running"):
            job_id = enqueue(
                connection, BUILD, {"dataset_id": dataset_id, "model_id": model_id}, dataset.account_id
            )
            connection.execute(update(models).where(models.c.id == model_id).values(job_id=job_id))
            if actor:
                audit.record(connection, actor, "dataset.build", dataset.name)
    return load_model(site, model_id)


def ensure_model(
    site: Site,
    dataset_id: int,
    settings: ModelSettings,
    progress: Progress = silent,
    actor: Actor | None = None,
) -> ModelRow:
    """Builds it in this process, or waits for the worker that has begun."""
    model = request_model(site, actor, dataset_id, settings)
    if not model.ready:
        run_now(site, model.job_id, {BUILD: run_build}, progress)
    return load_model(site, model.id)


@lru_cache(maxsize=64)
def open_model(site: Site, model_id: int) -> "Model":
    from serendip.recommenders.model import Model

    model = load_model(site, model_id)
    if not model.ready:
        raise ConflictError("The model has not been built yet.")
    return Model.open(model_folder(site, model))


def model_folder(site: Site, model: ModelRow) -> Path:
    return store_of(site, model.dataset_id).models / model.settings_hash


def run_build(site: Site, payload: dict[str, Any], progress: Progress) -> dict[str, Any]:
    from serendip.recommenders.model import Model

    model = load_model(site, payload["model_id"])
    folder = model_folder(site, model)
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        _build(site, model, folder, progress)
    built = Model.open(folder)
    with site.db.write() as connection:
        unbuilt = update(models).where(models.c.id == model.id, models.c.built_at.is_(None))
        connection.execute(unbuilt.values(hash=built.id, record=built.record, built_at=now()))
    return {"model_id": model.id, "hash": built.id}


def _build(site: Site, model: ModelRow, folder: Path, progress: Progress) -> None:
    store = store_of(site, model.dataset_id)
    progress(0, "Loading the clicks")
    if scheduler := site.settings.dask_scheduler:
        try:
            from serendip.recommenders.cluster import build_on_cluster
        except ModuleNotFoundError as error:
            raise SerendipError(
                "SERENDIP_DASK_SCHEDULER is set, but Dask is missing. Install serendip[cluster]."
            ) from error
        build_on_cluster(store.catalog, store.clicks, folder, model.settings, progress, scheduler=scheduler)
    else:
        from pyarrow.parquet import ParquetFile

        from serendip.recommenders.build import build_model

        catalog = ParquetFile(store.catalog).read(["item_id", "category", "domain"])
        build_model(catalog, ParquetFile(store.clicks).read(), folder, model.settings, progress)


def _hash(settings: ModelSettings) -> str:
    return hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:16]


def _is(dataset_id: int, settings: ModelSettings) -> ColumnElement[bool]:
    return (models.c.dataset_id == dataset_id) & (models.c.settings_hash == _hash(settings))


def _where(site: Site, condition: ColumnElement[bool]) -> list[ModelRow]:
    query = select(*(models.c[field.name] for field in fields(ModelRow))).where(condition)
    with site.db.read() as connection:
        rows = [row._asdict() for row in connection.execute(query.order_by(models.c.id))]
    return [ModelRow(settings=ModelSettings(**values.pop("settings")), **values) for values in rows]
