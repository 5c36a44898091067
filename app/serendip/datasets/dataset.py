"""A dataset as the rest of the product reads it, and who reaches it."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, select

from serendip.accounts.actor import Actor, Scope
from serendip.datasets.tables import datasets
from serendip.design.values import Value
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.site import Site

NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,47}$"


class Contents(Value):
    """What an import found."""

    items: int
    clicked_items: int
    categories: int
    users: int
    clicks: int
    first_time: datetime
    last_time: datetime
    domains: dict[str, int]
    """Items in each of the largest domains."""
    picture_origins: dict[str, int]
    """Items whose picture is on each of the most used hosts."""
    left_out: dict[str, int]
    remarks: tuple[str, ...]
    """What was left out and whatever else the reader noted, a sentence each."""


@dataclass(frozen=True)
class Dataset:
    id: int
    name: str
    account_id: int | None
    content_hash: str
    contents: Contents
    pictures: int
    """Items that have a stored picture."""
    created_at: datetime


def check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise SerendipError(
            "A name takes up to 48 small letters, digits, hyphens and underscores, "
            "and starts with a letter or a digit, like spring-shop."
        )


def check_dataset_name(name: str) -> None:
    check_name(name)
    if name == "new":
        raise SerendipError("The name 'new' is the address of a page. Choose another.")


def no_such_dataset(key: str | int) -> NotFoundError:
    return NotFoundError(f"There is no dataset {key!r}.")


def load_dataset(site: Site, key: str | int) -> Dataset:
    """By name or id, with no check of who asks."""
    if isinstance(key, str) and not re.fullmatch(NAME_PATTERN, key):
        raise no_such_dataset(key)
    column = datasets.c.name if isinstance(key, str) else datasets.c.id
    with site.db.read() as connection:
        row = connection.execute(select(datasets).where(column == key)).first()
    if row is None:
        raise no_such_dataset(key)
    return _from_row(row)


def owns(actor: Actor, account_id: int | None) -> bool:
    return actor.is_admin or (account_id is not None and account_id == actor.account_id)


def find_dataset(site: Site, actor: Actor, name: str, scope: Scope = "read") -> Dataset:
    """The one gate to a dataset. To anyone but its owner and the admins it does not exist."""
    dataset = load_dataset(site, name)
    if actor.only_study_id is not None or not owns(actor, dataset.account_id):
        raise no_such_dataset(name)
    actor.require(scope)
    return dataset


def name_taken(name: str) -> ConflictError:
    return ConflictError(f"Other data is already called '{name}'. Choose another name.")


def own_namesake(site: Site, actor: Actor, name: str) -> Dataset | None:
    """None if the name is free, and an error if it is someone else's."""
    try:
        dataset = load_dataset(site, name)
    except NotFoundError:
        return None
    if not owns(actor, dataset.account_id):
        raise name_taken(name)
    return dataset


def list_datasets(site: Site, actor: Actor) -> list[Dataset]:
    """Newest first."""
    actor.require_beyond_study("read")
    with site.db.read() as connection:
        rows = connection.execute(select(datasets).order_by(datasets.c.id.desc())).all()
    return [_from_row(row) for row in rows if owns(actor, row.account_id)]


def _from_row(row: Row[Any]) -> Dataset:
    values = row._asdict()
    return Dataset(contents=Contents.model_validate(values.pop("contents")), **values)
