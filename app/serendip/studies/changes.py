"""The one way a study's row changes: checked against its present state, and logged."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.studies.study import State, Study, load_study, no_such_study
from serendip.studies.tables import studies


def change_study(
    site: Site,
    actor: Actor,
    study: Study,
    action: str,
    values: dict[str, Any],
    *,
    states: Collection[State],
    refusal: str,
    revision: int | None = None,
    detail: str = "",
) -> Study:
    """Only from one of `states` and, if `revision` is given, only while the design is at it."""
    this_study = studies.c.id == study.id
    with site.db.write() as connection:
        row = connection.execute(
            select(studies.c.state, studies.c.revision).where(this_study).with_for_update(key_share=True)
        ).first()
        if row is None:
            raise no_such_study(study.slug)
        if row.state not in states:
            raise ConflictError(refusal)
        if revision not in (None, row.revision):
            raise ConflictError(
                "The design has changed since you loaded it. Load it again, then repeat this."
            )
        connection.execute(update(studies).where(this_study).values(values))
        audit.record(connection, actor, action, detail, study.id)
    return load_study(site, study.id)
