from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, Table, Text

from serendip.infra.schema import Id, UtcTime, metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("account_id", ForeignKey("accounts.id", ondelete="SET NULL")),
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE"), index=True),
    Column("state", Text, nullable=False),
    Column("progress", Double, nullable=False),
    Column("step", Text, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("error", Text),
    Column("attempts", Integer, nullable=False),
    Column("lease_until", UtcTime),
    Column("created_at", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Index(None, "state", "id"),
    sqlite_autoincrement=True,
)
