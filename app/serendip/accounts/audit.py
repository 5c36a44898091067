"""The log of who changed, exported or deleted what."""

from sqlalchemy import Connection, insert

from serendip.accounts.actor import Actor
from serendip.accounts.tables import audit_log
from serendip.infra.schema import now


def record(
    connection: Connection, actor: Actor, action: str, detail: str = "", study_id: int | None = None
) -> None:
    """In the transaction of the change itself. `detail` never holds a participant's data."""
    connection.execute(
        insert(audit_log).values(at=now(), actor=actor.name, action=action, study_id=study_id, detail=detail)
    )
