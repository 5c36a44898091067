"""A study's response table, as `design.columns` describes it. Reports, exports and charts all start here."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
from sqlalchemy import Connection

from serendip.infra.site import Site
from serendip.participation.tables import participants
from serendip.participation.tally import read_tally
from serendip.progress import Progress, silent
from serendip.results.columns import stored_columns
from serendip.results.records import RESPONSES, Record, records_of
from serendip.studies.study import Study

CHUNK_ROWS = 2000

_TYPES = {"text": pa.string(), "number": pa.float64(), "flag": pa.bool_(), "time": pa.timestamp("us", "UTC")}


def response_chunks(
    snapshot: Connection, study: Study, *, identify: bool = False, progress: Progress = silent
) -> Iterator[pd.DataFrame]:
    """Everyone who consented, in that order. There is at least one chunk; all have the same columns.

    The index holds the rows' ids in the database.
    """
    tally = read_tally(snapshot, study.id)
    types = pa.struct(
        {name: _TYPES[kind] for name, kind in stored_columns(snapshot, study, identify).items()}
    )
    query = RESPONSES.where(participants.c.study_id == study.id).order_by(participants.c.id).limit(CHUNK_ROWS)
    last = done = 0
    while True:
        progress(done / max(tally.started, 1), "Reading the responses")
        rows = snapshot.execute(query.where(participants.c.id > last)).all()
        if rows or not done:
            records = records_of(snapshot, study, tally, rows, identify=identify)
            yield _frame(records, types, [row.id for row in rows])
        if len(rows) < CHUNK_ROWS:
            return
        last, done = rows[-1].id, done + len(rows)


def response_table(site: Site, study: Study, *, identify: bool = False) -> pd.DataFrame:
    with site.db.snapshot() as snapshot:
        return pd.concat(response_chunks(snapshot, study, identify=identify), ignore_index=True)


def _frame(records: list[Record], types: pa.StructType, ids: list[int]) -> pd.DataFrame:
    table = pa.Table.from_struct_array(pa.array(records, types))
    numeric = [field.with_type(pa.float64()) if field.type == pa.bool_() else field for field in table.schema]
    frame: pd.DataFrame = table.cast(pa.schema(numeric)).to_pandas()
    return frame.set_axis(pd.Index(ids, dtype="int64"))
