"""A participant's record, and the secret that leads to it."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from hashlib import sha256
from typing import Literal

from sqlalchemy import bindparam, exists, select

from serendip.infra.express import AnyConnection, express_read
from serendip.infra.site import Site
from serendip.participation.steps import PICKS
from serendip.participation.tables import participants, spent_codes

Entry = Literal["open", "invitation", "panel"]
Status = Literal["new", "started", "spent"]
Answer = int | float | str
StoredClicks = list[tuple[str, float]]
"""Item ids with their Unix times."""


@dataclass(frozen=True)
class Participant:
    id: int
    study_id: int
    code: str
    entry: Entry
    language: str
    step: str
    step_since: datetime
    external_id: str | None = None
    proof: str | None = None
    draft: dict[str, str] | None = None
    clicks: StoredClicks | None = None
    picks: list[str] | None = None
    arm: str | None = None
    item_ids: list[str] | None = None
    fallback: str | None = None
    answers: dict[str, Answer] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    opened_item: bool | None = None

    @property
    def asked_again(self) -> bool:
        """Their first picks were not enough for every arm."""
        return self.step == PICKS and self.picks is not None

    @property
    def turn(self) -> str:
        """Names the form that is due. Any other has been answered before, and is ignored."""
        return f"{PICKS}-again" if self.asked_again else self.step


_BY_CODE = select(*(participants.c[field.name] for field in fields(Participant))).where(
    participants.c.code == bindparam("code")
)
_KNOWN = select(
    exists().where(participants.c.code == bindparam("code")).label("started"),
    exists()
    .where(spent_codes.c.study_id == bindparam("study"), spent_codes.c.code == bindparam("code"))
    .label("spent"),
)


def secret_of(site: Site, study_id: int, entry: Entry, identity: str) -> str:
    """The same person always gets the same secret, so they can only ever make one record."""
    return site.signer.digest("participant", f"{study_id}:{entry}:{identity}")[:32]


def code_of(secret: str) -> str:
    """Stored and exported in the secret's place."""
    return sha256(secret.encode()).hexdigest()[:20]


def read_person(connection: AnyConnection, code: str) -> Participant | None:
    row = connection.execute(_BY_CODE, {"code": code}).first()
    return Participant(*row) if row else None


def load_person(site: Site, secret: str) -> Participant | None:
    with express_read(site.db) as connection:
        return read_person(connection, code_of(secret))


def read_status(connection: AnyConnection, study_id: int, code: str) -> Status:
    started, spent = connection.execute(_KNOWN, {"study": study_id, "code": code}).first() or (False, False)
    return "started" if started else "spent" if spent else "new"


def status_of(site: Site, study_id: int, secret: str) -> Status:
    with express_read(site.db) as connection:
        return read_status(connection, study_id, code_of(secret))
