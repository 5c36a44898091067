from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from serendip.infra.schema import UtcTime, metadata

# One row. It ties the database to the data folder that holds its secret, models and pictures.
installation = Table(
    "installation",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret_fingerprint", Text, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key_digest", Text, primary_key=True),
    Column("request_digest", Text, nullable=False),
    Column("status", Integer),  # none while the first request runs
    Column("body", LargeBinary),  # none when the reply may not be kept
    Column("created_at", UtcTime, nullable=False, index=True),
)
