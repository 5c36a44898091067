from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from serendip.infra.schema import Id, UtcTime, metadata

exclusions = Table(
    "exclusions",
    metadata,
    Column("participant_id", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True),
    Column("reason", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
)

# The screening rule that left a finished response out when the summary was last made.
flags = Table(
    "flags",
    metadata,
    Column("participant_id", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True),
    Column("reason", Text, nullable=False),
)

summaries = Table(
    "summaries",
    metadata,
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True),
    Column("data_version", BigInteger, nullable=False),
    Column("withdrawn", Integer, nullable=False),
    Column("work_seconds", Double, nullable=False),
    Column("contents", JSON, nullable=False),
)

analyses = Table(
    "analyses",
    metadata,
    Column("id", Id, primary_key=True),
    Column("account_id", ForeignKey("accounts.id", ondelete="SET NULL"), index=True),
    Column("filename", Text, nullable=False),
    Column("content_hash", Text, nullable=False),
    Column("folder", Text, nullable=False),
    Column("design", JSON, nullable=False),
    Column("rows", Integer, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    sqlite_autoincrement=True,
)

# A row holds settings and two counts. Whatever comes from people's answers is in its folder.
reports = Table(
    "reports",
    metadata,
    Column("id", Id, primary_key=True),
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE")),
    Column("analysis_id", ForeignKey("analyses.id", ondelete="CASCADE"), index=True),
    Column("settings", JSON, nullable=False),
    Column("settings_hash", Text, nullable=False),
    Column("data_version", BigInteger, nullable=False),  # until it is computed, the least that it will have
    Column("withdrawn", Integer, nullable=False),
    Column("folder", Text, nullable=False),
    Column("kept", Boolean, nullable=False),
    Column("received", Integer),  # none until it is computed
    Column("analysed", Integer),
    Column("job_id", ForeignKey("jobs.id", ondelete="SET NULL"), index=True),
    Column("asked_by", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Index(None, "study_id", "id"),
    sqlite_autoincrement=True,
)
