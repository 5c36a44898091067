from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from serendip.infra.schema import Id, UtcTime, metadata

# A dataset's files and items are written to a store before it exists, and cleared after it is gone.
# So importing and deleting each take effect in one short transaction, however large the shop is.
stores = Table(
    "dataset_stores",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("touched_at", UtcTime),  # none: given up, and being cleared
    sqlite_autoincrement=True,
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", ForeignKey("dataset_stores.id"), primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="SET NULL")),
    Column("content_hash", Text, nullable=False),
    Column("contents", JSON, nullable=False),
    Column("pictures", Integer, nullable=False),
    Column("created_at", UtcTime, nullable=False),
)

items = Table(
    "items",
    metadata,
    Column("dataset_id", ForeignKey("dataset_stores.id"), primary_key=True),
    Column("item_id", Text, primary_key=True),
    Column("place", Integer, nullable=False),  # from 0, the most clicked item first
    Column("name", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("domain", Text),
    Column("description", Text),
    Column("price", Double),
    Column("currency", Text),
    Column("url", Text),
    Column("image_url", Text),
    Column("picture", Text),
    Index(None, "dataset_id", "place", unique=True),
)

models = Table(
    "models",
    metadata,
    Column("id", Id, primary_key=True),
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), nullable=False),
    Column("settings_hash", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("job_id", Id),  # no foreign key: jobs name studies, which name models
    Column("hash", Text),
    Column("record", JSON(none_as_null=True)),
    Column("built_at", UtcTime),
    UniqueConstraint("dataset_id", "settings_hash"),
    sqlite_autoincrement=True,
)

precomputed = Table(
    "precomputed",
    metadata,
    Column("dataset_id", ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("key", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Column("rows", BigInteger, nullable=False),
    Column("unknown_rows", BigInteger, nullable=False),
    Column("users", Integer, nullable=False),
    Column("known_users", Integer, nullable=False),
    Column("created_at", UtcTime, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="CASCADE"), index=True),
    Column("key", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("filename", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("design", JSON(none_as_null=True)),
    Column("options", JSON, nullable=False),
    Column("job_id", Id),
    Column("preview", JSON(none_as_null=True)),
    Column("touched_at", UtcTime, nullable=False),
    sqlite_autoincrement=True,
)
