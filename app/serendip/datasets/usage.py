"""Which studies depend on a dataset. What a launched study shows must not change under it."""

from typing import Any

from sqlalchemy import JSON, Connection, Row, column, select, table

from serendip.datasets.dataset import no_such_dataset
from serendip.datasets.tables import datasets, models
from serendip.errors import ConflictError
from serendip.infra.site import Site

# By name, because studies are a layer above this one.
_studies = table("studies", column("dataset_id"), column("launched_at"), column("design", JSON))


def lock_dataset(connection: Connection, dataset_id: int) -> "Row[str, int | None]":
    """Until the transaction ends, no study can take the dataset up, and nobody else can change it."""
    query = select(datasets.c.name, datasets.c.account_id).where(datasets.c.id == dataset_id)
    row = connection.execute(query.with_for_update()).first()
    if row is None:
        raise no_such_dataset(dataset_id)
    return row


def _launched_designs(connection: Connection, dataset_id: int) -> list[dict[str, Any]]:
    launched = (_studies.c.dataset_id == dataset_id) & _studies.c.launched_at.is_not(None)
    return list(connection.scalars(select(_studies.c.design).where(launched)))


def hold_launches(connection: Connection, dataset_id: int) -> list[dict[str, Any]]:
    """The launched designs. A launch points its study at a model, so it waits for the models' locks."""
    lock_dataset(connection, dataset_id)
    connection.execute(select(models.c.id).where(models.c.dataset_id == dataset_id).with_for_update())
    return _launched_designs(connection, dataset_id)


def is_used(connection: Connection, dataset_id: int) -> bool:
    query = select(_studies.c.dataset_id).where(_studies.c.dataset_id == dataset_id).limit(1)
    return connection.execute(query).first() is not None


def is_launched(site: Site, dataset_id: int) -> bool:
    with site.db.read() as connection:
        return bool(_launched_designs(connection, dataset_id))


def frozen_pictures(name: str) -> ConflictError:
    return ConflictError(
        f"A launched study uses '{name}', so its pictures stay as its participants saw them. "
        "For a new study, import the files again under another name."
    )
