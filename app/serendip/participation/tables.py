from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text, text

from serendip.infra.schema import Id, UtcTime, metadata

_Json = JSON(none_as_null=True)


def _study_id(*, primary_key: bool = False) -> Column[int]:
    study = ForeignKey("studies.id", ondelete="CASCADE")
    return Column("study_id", study, primary_key=primary_key, nullable=False)


participants = Table(
    "participants",
    metadata,
    Column("id", Id, primary_key=True),
    _study_id(),
    # A hash of the person's secret, which is itself derived from who they are: one person, one row.
    Column("code", Text, nullable=False, unique=True),
    Column("entry", Text, nullable=False),
    Column("external_id", Text),
    Column("panel_study", Text),
    Column("proof", Text),  # a digest of what lets a panel's member come back
    Column("language", Text, nullable=False),
    Column("consent_version", Text, nullable=False),
    Column("step", Text, nullable=False),
    Column("draft", _Json),  # what was sent for this step while some of it was missing or wrong
    Column("clicks", _Json),  # sent with the invitation, and kept only until the item is chosen
    Column("picks", _Json),
    Column("history_source", Text),
    Column("history_size", Integer),
    Column("arm", Text),
    Column("holds_place", Boolean),  # with refilling: true until they finish or the place is given away
    Column("item_ids", _Json),
    Column("item_names", _Json),
    Column("model", Text),
    Column("fallback", Text),  # why the assigned arm failed
    Column("measures", _Json),
    Column("answers", _Json, nullable=False),
    Column("seconds", _Json, nullable=False),
    Column("orders", _Json, nullable=False),
    Column("opened_item", Boolean),
    Column("started_at", UtcTime, nullable=False),
    Column("step_since", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Index(None, "study_id", "id"),
    Index(None, "study_id", "external_id", "entry", unique=True),
    Index(
        "ix_participants_holding_a_place",
        "study_id",
        "step_since",
        sqlite_where=text("holds_place"),
        postgresql_where=text("holds_place"),
    ),
    sqlite_autoincrement=True,  # cursors and exclusions name a row by its id
)

tallies = Table(
    "tallies",
    metadata,
    _study_id(primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("started", Integer, nullable=False),
    Column("finished", Integer, nullable=False),
    Column("declined", Integer, nullable=False),
    Column("withdrawn", Integer, nullable=False),
    Column("assigned_by_arm", _Json, nullable=False),
    Column("finished_by_arm", _Json, nullable=False),
    Column("places", _Json, nullable=False),
    Column("surplus", _Json, nullable=False),
    Column("click_feed", Boolean, nullable=False),
    Column("purchase_feed", Boolean, nullable=False),
    Column("lottery_closed", Boolean, nullable=False),
)

# Codes that may not be used again: a withdrawn person's, and a declined consent form's.
spent_codes = Table(
    "spent_codes",
    metadata,
    _study_id(primary_key=True),
    Column("code", Text, primary_key=True),
    sqlite_with_rowid=False,
)

consent_texts = Table(
    "consent_texts",
    metadata,
    _study_id(primary_key=True),
    Column("version", Text, primary_key=True),
    Column("language", Text, nullable=False),
    Column("text", Text, nullable=False),
)

invitation_clicks = Table(
    "invitation_clicks",
    metadata,
    _study_id(primary_key=True),
    Column("code", Text, primary_key=True),
    Column("clicks", _Json, nullable=False),
    Column("expires_at", UtcTime, nullable=False, index=True),
)

events = Table(
    "events",
    metadata,
    Column("participant_id", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("item_id", Text, primary_key=True),
    Column("at", UtcTime, primary_key=True),
)

lottery_draws = Table(
    "lottery_draws",
    metadata,
    Column("id", Id, primary_key=True),
    _study_id(),
    Column("at", UtcTime, nullable=False),
    Column("actor", Text, nullable=False),
    Column("entrants", Integer, nullable=False),
    Column("winners", Integer, nullable=False),
    Index(None, "study_id"),
)

# With no time and no row number, nothing in the database leads from a contact to its answers.
lottery_entries = Table(
    "lottery_entries",
    metadata,
    _study_id(primary_key=True),
    Column("ticket", Text, primary_key=True),
    Column("contact", Text, nullable=False),
    Column("draw_id", ForeignKey("lottery_draws.id", ondelete="CASCADE"), index=True),
    sqlite_with_rowid=False,
)
