"""Recommendations that were computed elsewhere, kept with a dataset under the name that an arm uses."""

import secrets
import shutil
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.dataset import Dataset, check_name, name_taken
from serendip.datasets.store import store_of
from serendip.datasets.tables import precomputed
from serendip.datasets.usage import hold_launches, lock_dataset
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.progress import Progress, silent
from serendip.tabular.options import Source


@dataclass(frozen=True)
class Precomputed:
    name: str
    key: str
    hash: str
    rows: int
    unknown_rows: int
    """Left out, because the catalogue lacks their item."""
    users: int
    known_users: int
    """Those of its users who are in the click log."""
    created_at: datetime

    @property
    def remarks(self) -> tuple[str, ...]:
        counts = {
            "Rows left out because their item is not in the catalogue": self.unknown_rows,
            "Users who are not in the click log": self.users - self.known_users,
        }
        return tuple(f"{what}: {count:,}." for what, count in counts.items() if count)


def list_precomputed(site: Site, dataset_id: int) -> list[Precomputed]:
    query = select(*(precomputed.c[field.name] for field in fields(Precomputed)))
    with site.db.read() as connection:
        rows = connection.execute(query.where(precomputed.c.dataset_id == dataset_id)).all()
    return sorted((Precomputed(*row) for row in rows), key=lambda file: file.name)


def load_precomputed(site: Site, dataset_id: int, name: str) -> Precomputed:
    found = next((file for file in list_precomputed(site, dataset_id) if file.name == name), None)
    if found is None:
        raise NotFoundError(f"The dataset has no precomputed recommendations called {name!r}.")
    return found


def precomputed_folder(site: Site, dataset_id: int, file: Precomputed) -> Path:
    return store_of(site, dataset_id).precomputed / file.key


def import_precomputed(
    site: Site, actor: Actor, dataset: Dataset, name: str, source: Source, progress: Progress = silent
) -> Precomputed:
    """A name keeps its content: the same again changes nothing, and other content is refused."""
    check_name(name)
    file = _write(site, dataset, name, source, progress)
    statement = site.db.upsert(precomputed).values(dataset_id=dataset.id, **vars(file))
    with site.db.write() as connection:
        lock_dataset(connection, dataset.id)
        if connection.execute(statement.on_conflict_do_nothing().returning(precomputed.c.name)).first():
            audit.record(connection, actor, "dataset.add_recommendations", f"{dataset.name}: {name}")
            return file
    shutil.rmtree(precomputed_folder(site, dataset.id, file))
    existing = load_precomputed(site, dataset.id, name)
    if existing.hash != file.hash:
        raise name_taken(name)
    return existing


def delete_precomputed(site: Site, actor: Actor, dataset: Dataset, name: str) -> None:
    file = load_precomputed(site, dataset.id, name)
    with site.db.write() as connection:
        arms = (arm for design in hold_launches(connection, dataset.id) for arm in design["arms"])
        if any(arm["algorithm"] == "file" and arm["file"] == name for arm in arms):
            raise ConflictError(f"A launched study recommends from '{name}', so it has to stay.")
        connection.execute(
            delete(precomputed).where(precomputed.c.dataset_id == dataset.id, precomputed.c.key == file.key)
        )
        audit.record(connection, actor, "dataset.delete_recommendations", f"{dataset.name}: {name}")
    shutil.rmtree(precomputed_folder(site, dataset.id, file), ignore_errors=True)


def _write(site: Site, dataset: Dataset, name: str, source: Source, progress: Progress) -> Precomputed:
    import pyarrow.compute as pc
    from pyarrow.parquet import ParquetFile

    from serendip.recommenders.arms.file import store_precomputed
    from serendip.tabular.recommendations import read_recommendations

    store, key = store_of(site, dataset.id), secrets.token_hex(8)
    progress(0, "Reading the recommendations")
    table = read_recommendations(source)
    item_ids = ParquetFile(store.catalog).read(["item_id"])["item_id"]
    known = table.filter(pc.is_in(table["item_id"], item_ids))
    if not len(known):
        raise SerendipError(
            f"{source}: none of its items is in the catalogue. "
            f"It has ids like {table['item_id'][0].as_py()!r}, the catalogue like {item_ids[0].as_py()!r}."
        )
    progress(0.6, "Storing the recommendations")
    logged = pc.unique(ParquetFile(store.clicks).read(["user_id"])["user_id"]).dictionary
    known_users = pc.sum(pc.is_in(pc.unique(known["user_id"]), logged)).as_py()
    store.precomputed.mkdir(exist_ok=True)
    stored = store_precomputed(known, store.precomputed / key)
    unknown_rows = len(table) - len(known)
    return Precomputed(
        name, key, stored["hash"], stored["rows"], unknown_rows, stored["users"], known_users, now()
    )
