"""Where a dataset's files and items are kept, from before it exists until after it is gone."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from serendip.datasets.dataset import no_such_dataset
from serendip.datasets.tables import datasets, items, stores
from serendip.errors import ConflictError
from serendip.infra.database import OUTAGES
from serendip.infra.schema import now
from serendip.infra.site import Site

BATCH = 2000
"""Items in one transaction: few enough that a participant's answer hardly waits behind it."""

UNUSED = stores.c.id.not_in(select(datasets.c.id))


@dataclass(frozen=True)
class Store:
    id: int
    key: str
    """Names its two folders, and starts the name of each of its pictures."""
    folder: Path
    models: Path

    @property
    def catalog(self) -> Path:
        return self.folder / "catalog.parquet"

    @property
    def clicks(self) -> Path:
        return self.folder / "clicks.parquet"

    @property
    def search_index(self) -> Path:
        return self.folder / "search.index"

    @property
    def precomputed(self) -> Path:
        return self.folder / "precomputed"


def store_at(site: Site, store_id: int, key: str) -> Store:
    return Store(store_id, key, site.folder("datasets") / key, site.folder("models") / key)


@lru_cache(maxsize=256)
def store_of(site: Site, dataset_id: int) -> Store:
    with site.db.read() as connection:
        key = connection.scalar(select(stores.c.key).where(stores.c.id == dataset_id))
    if key is None:
        raise no_such_dataset(dataset_id)
    return store_at(site, dataset_id, key)


@contextmanager
def new_store(site: Site) -> Iterator[Store]:
    """It is cleared when the block ends, unless a dataset has taken it."""
    key = secrets.token_hex(8)
    with site.db.write() as connection:
        statement = insert(stores).values(key=key, touched_at=now()).returning(stores.c.id)
        store = store_at(site, connection.execute(statement).scalar_one(), key)
    try:
        yield store
    finally:
        with suppress(*OUTAGES):  # then `tidy` finds it later
            with site.db.write() as connection:
                given_up = give_up(connection, store.id)
            if given_up:
                clear(site, store)


def touch(connection: Connection, store: Store) -> None:
    """Shows that the import is alive, and keeps `tidy` away until the transaction ends."""
    alive = update(stores).where(stores.c.id == store.id, stores.c.touched_at.is_not(None))
    if not connection.execute(alive.values(touched_at=now())).rowcount:
        raise ConflictError("The import stood still for so long that it was given up. Start it again.")


def give_up(connection: Connection, store_id: int) -> bool:
    statement = update(stores).where(stores.c.id == store_id, UNUSED).values(touched_at=None)
    return bool(connection.execute(statement).rowcount)


def clear(site: Site, store: Store) -> None:
    """The row goes last, so that whatever a kill leaves is found again."""
    shutil.rmtree(store.folder, ignore_errors=True)
    shutil.rmtree(store.models, ignore_errors=True)
    for picture in site.folder("pictures").glob(f"{store.key}*"):
        picture.unlink(missing_ok=True)
    own = items.c.dataset_id == store.id
    with site.db.read() as connection:
        last = connection.scalar(select(func.max(items.c.place)).where(own)) or 0
    for start in range(0, last + 1, BATCH):
        with site.db.write() as connection:
            connection.execute(delete(items).where(own, items.c.place < start + BATCH))
    with site.db.write() as connection:
        connection.execute(delete(stores).where(stores.c.id == store.id))
