"""What all tables share. Each feature declares its own in a module named `tables`."""

from datetime import UTC, datetime
from importlib import import_module

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, MetaData, TypeDecorator

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

# SQLite numbers rows by itself only in a column that is spelled INTEGER, which there has 64 bits.
Id = BigInteger().with_variant(Integer, "sqlite")
MAX_ID = 2**63 - 1


class UtcTime(TypeDecorator[datetime]):
    """A zone-aware time, stored as UTC whatever the database's own zone is."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            raise ValueError("a stored time needs a zone")
        return value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def all_tables() -> MetaData:
    """The metadata, after every feature has declared its tables."""
    for feature in ("infra", "accounts", "jobs", "datasets", "studies", "participation", "results"):
        import_module(f"serendip.{feature}.tables")
    return metadata
