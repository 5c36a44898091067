"""Deleting a dataset, and removing what abandoned uploads and killed jobs leave behind."""

import shutil
from collections.abc import Container, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import delete, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.dataset import Dataset
from serendip.datasets.store import UNUSED, clear, give_up, store_at
from serendip.datasets.tables import datasets, items, models, precomputed, stores, uploads
from serendip.datasets.usage import is_used, lock_dataset
from serendip.errors import ConflictError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.jobs.tables import jobs

TIDY = "tidy_datasets"
GRACE = timedelta(days=1)
"""Anything younger may belong to work that is still going on."""


def delete_dataset(site: Site, actor: Actor, dataset: Dataset) -> int:
    """It is gone at once. Returns the job that frees its space."""
    with site.db.write() as connection:
        lock_dataset(connection, dataset.id)
        if is_used(connection, dataset.id):
            raise ConflictError(f"A study uses '{dataset.name}'. Delete the study first.")
        connection.execute(delete(datasets).where(datasets.c.id == dataset.id))
        give_up(connection, dataset.id)
        audit.record(connection, actor, "dataset.delete", dataset.name)
        return enqueue(connection, TIDY, {}, actor.account_id)


def tidy(site: Site) -> None:
    before = now() - GRACE
    with site.db.write() as connection:
        connection.execute(delete(uploads).where(uploads.c.touched_at < before))
        connection.execute(update(stores).where(UNUSED, stores.c.touched_at < before).values(touched_at=None))
    with site.db.read() as connection:
        all_stores = connection.execute(select(stores)).all()
        waiting = set(connection.scalars(select(uploads.c.key)))
        running = select(jobs.c.payload).where(jobs.c.state == "running")
        busy = {payload.get("dataset_id") for payload in connection.scalars(running)}
    for store in all_stores:
        if store.touched_at is None and store.id not in busy:  # a running job would write to it again
            clear(site, store_at(site, store.id, store.key))
    _remove_strays(site.folder("uploads").iterdir(), waiting, before)
    _remove_strays(site.folder("pictures").glob("*.partial"), (), before)
    _tidy_stores(site, before)


def _tidy_stores(site: Site, before: datetime) -> None:
    """A folder that no store names is left alone: it may mean that this is the wrong database."""
    with site.db.read() as connection:
        kept = connection.execute(select(stores.c.id, stores.c.key).where(~UNUSED)).all()
        named = {
            *connection.scalars(select(models.c.settings_hash)),
            *connection.scalars(select(precomputed.c.key)),
        }
    for store in (store_at(site, *row) for row in kept):
        _remove_strays([*store.models.glob("*"), *store.precomputed.glob("*")], named, before)
        if files := list(site.folder("pictures").glob(f"{store.key}*")):
            with site.db.read() as connection:
                shown = set(connection.scalars(select(items.c.picture).where(items.c.dataset_id == store.id)))
            _remove_strays((file for file in files if file.name.partition("-")[0] not in shown), (), before)


def _remove_strays(paths: Iterable[Path], named: Container[str], before: datetime) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.name not in named and path.stat().st_mtime < before.timestamp():
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
