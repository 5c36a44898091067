"""A study as the rest of the product reads it."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

from sqlalchemy import Row, bindparam, select

from serendip.design.document import design_from_data
from serendip.design.fieldwork import Schedule
from serendip.design.study import StudyDesign
from serendip.errors import NotFoundError
from serendip.infra.site import Site
from serendip.studies.tables import studies

State = Literal["draft", "open", "paused", "closed"]
SLUG_PATTERN = r"^[a-z0-9][a-z0-9-]{0,47}$"

# The design is large and rarely changes, so it is read apart and kept by revision.
SUMMARY = select(*(column for column in studies.c if column.name not in ("design", "plan")))
_BY_SLUG = SUMMARY.where(studies.c.slug == bindparam("key"))
_BY_ID = SUMMARY.where(studies.c.id == bindparam("key"))


@dataclass(frozen=True)
class Study:
    id: int
    slug: str
    state: State
    simulated: bool
    dataset_id: int
    model_id: int | None
    """Set at launch, and from then on as fixed as the design."""
    design: StudyDesign
    revision: int
    """Rises with each change of the design."""
    schedule: Schedule
    plan_hash: str | None
    created_at: datetime
    launched_at: datetime | None

    @property
    def path(self) -> str:
        return f"/s/{self.slug}"


def no_such_study(key: str | int) -> NotFoundError:
    return NotFoundError(f"There is no study '{key}'.")


def load_study(site: Site, key: str | int) -> Study:
    """By slug or id, with no check of who asks: for participants and jobs."""
    if isinstance(key, str) and not key.isprintable():
        raise no_such_study(ascii(key))
    with site.db.read() as connection:
        row = connection.execute(_BY_SLUG if isinstance(key, str) else _BY_ID, {"key": key}).first()
    if row is None:
        raise no_such_study(key)
    return study_from_row(site, row)


def study_from_row(site: Site, row: Row[Any]) -> Study:
    values = row._asdict()
    schedule = Schedule(**{name: values.pop(name) for name in ("target_size", "opens_at", "closes_at")})
    return Study(**values, design=_design(site, row.id, row.revision), schedule=schedule)


@lru_cache(maxsize=512)
def _design(site: Site, study_id: int, revision: int) -> StudyDesign:
    with site.db.read() as connection:
        data = connection.scalar(select(studies.c.design).where(studies.c.id == study_id))
    if data is None:
        raise no_such_study(study_id)
    return design_from_data(data)
