from sqlalchemy import Column, ForeignKey, Table, Text

from serendip.infra.schema import Id, UtcTime, metadata

datasets = Table(
    "datasets",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="SET NULL")),
    Column("created_at", UtcTime, nullable=False),
    sqlite_autoincrement=True,
)

models = Table(
    "models",
    metadata,
    Column("id", Id, primary_key=True),
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), nullable=False, index=True),
    sqlite_autoincrement=True,
)
