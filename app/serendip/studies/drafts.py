"""Creating a study, and changing it while it is a draft."""

import re

from sqlalchemy import insert

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.dataset import find_dataset
from serendip.design.document import design_to_data
from serendip.design.domains import in_domain
from serendip.design.editing import add_instrument, has_instrument
from serendip.design.instruments import LIBRARY
from serendip.design.paper import paper_design
from serendip.design.study import StudyDesign
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.studies.changes import change_study
from serendip.studies.study import SLUG_PATTERN, Study, load_study
from serendip.studies.tables import members, studies

_FROZEN = "This study has been launched, so its design is frozen. Clone it to make changes."


def create_study(
    site: Site,
    actor: Actor,
    slug: str,
    dataset_name: str,
    design: StudyDesign | None = None,
    *,
    simulated: bool = False,
) -> Study:
    """A draft that its creator owns. Without a design it is the paper's study."""
    actor.require_beyond_study("write")
    dataset = find_dataset(site, actor, dataset_name, "write")
    return _insert(site, actor, slug, dataset.id, design or paper_design(), simulated, f"on {dataset.name}")


def clone_study(site: Site, actor: Actor, study: Study, slug: str) -> Study:
    """A new draft with the same design and data, and none of the responses, team or schedule."""
    actor.require_beyond_study("write")
    return _insert(site, actor, slug, study.dataset_id, study.design, False, f"as a copy of {study.slug}")


def save_design(
    site: Site, actor: Actor, study: Study, design: StudyDesign, revision: int | None = None
) -> Study:
    """`revision` is the one that the change was made from, by default that of `study`."""
    changed = [field for field, value in design if value != getattr(study.design, field)]
    return change_study(
        site,
        actor,
        study,
        "study.design",
        {"design": design_to_data(design), "revision": studies.c.revision + (1 if changed else 0)},
        states=["draft"],
        refusal=_FROZEN,
        revision=study.revision if revision is None else revision,
        detail=", ".join(changed) or "no change",
    )


def with_instrument(design: StudyDesign, key: str) -> StudyDesign:
    """The library's questionnaire is worded for the design's kind of item."""
    if key not in LIBRARY:
        raise NotFoundError(f"The library has no such instrument. It has {', '.join(LIBRARY)}.")
    if has_instrument(design, LIBRARY[key]):
        return design
    return in_domain(add_instrument(design, LIBRARY[key]), design.presentation.domain)


def change_dataset(site: Site, actor: Actor, study: Study, dataset_name: str) -> Study:
    dataset = find_dataset(site, actor, dataset_name, "write")
    values = {"dataset_id": dataset.id, "revision": studies.c.revision + 1}
    return change_study(
        site, actor, study, "study.dataset", values, states=["draft"], refusal=_FROZEN, detail=dataset.name
    )


def _insert(
    site: Site, actor: Actor, slug: str, dataset_id: int, design: StudyDesign, simulated: bool, origin: str
) -> Study:
    if not re.fullmatch(SLUG_PATTERN, slug):
        raise SerendipError(
            "A study's short name is part of its link: use up to 48 small letters, digits and hyphens, "
            "such as spring-2027."
        )
    statement = site.db.upsert(studies).values(
        slug=slug,
        state="draft",
        simulated=simulated,
        dataset_id=dataset_id,
        design=design_to_data(design),
        revision=1,
        created_at=now(),
    )
    with site.db.write() as connection:
        study_id: int | None = connection.scalar(statement.on_conflict_do_nothing().returning(studies.c.id))
        if study_id is None:
            raise ConflictError(f"The short name '{slug}' is taken. Choose another.")
        if actor.account_id is not None:
            connection.execute(
                insert(members).values(study_id=study_id, account_id=actor.account_id, role="owner")
            )
        audit.record(connection, actor, "study.create", f"{slug} {origin}", study_id)
    return load_study(site, study_id)
