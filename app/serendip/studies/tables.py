from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text

from serendip.infra.schema import Id, UtcTime, metadata

studies = Table(
    "studies",
    metadata,
    Column("id", Id, primary_key=True),
    Column("slug", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("dataset_id", ForeignKey("datasets.id"), nullable=False, index=True),
    Column("model_id", ForeignKey("models.id")),
    Column("design", JSON, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("target_size", Integer),
    Column("opens_at", UtcTime),
    Column("closes_at", UtcTime),
    Column("plan", Text),
    Column("plan_hash", Text),
    Column("created_at", UtcTime, nullable=False),
    Column("launched_at", UtcTime),
    sqlite_autoincrement=True,  # links and tokens name a study by its id, so none is ever used again
)

members = Table(
    "members",
    metadata,
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("role", Text, nullable=False),
)
