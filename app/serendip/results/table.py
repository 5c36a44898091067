"""A study's response table, as `design.columns` describes it. Reports, exports and charts all start here."""

from collections.abc import Iterator

import pandas as pd
from sqlalchemy import Connection

from serendip.infra.site import Site
from serendip.participation.tables import participants
from serendip.participation.tally import read_tally
from serendip.progress import Progress, silent
from serendip.results.columns import stored_columns
from serendip.results.records import RESPONSES, Record, records_of
from serendip.studies.study import Study

CHUNK_ROWS = 2000

_DTYPES = {"text": "str", "number": "float64", "flag": "float64", "time": "datetime64[us, UTC]"}


def response_chunks(
    snapshot: Connection, study: Study, *, identify: bool = False, progress: Progress = silent
) -> Iterator[pd.DataFrame]:
    """Everyone who consented, in that order. There is at least one chunk; all have the same columns.

    The index holds the rows' ids in the database.
    """
    tally = read_tally(snapshot, study.id)
    dtypes = {name: _DTYPES[kind] for name, kind in stored_columns(snapshot, study, identify).items()}
    query = RESPONSES.where(participants.c.study_id == study.id).order_by(participants.c.id).limit(CHUNK_ROWS)
    last = done = 0
    while True:
        progress(done / max(tally.started, 1), "Reading the responses")
        rows = snapshot.execute(query.where(participants.c.id > last)).all()
        if rows or not done:
            records = records_of(snapshot, study, tally, rows, identify=identify)
            yield _frame(records, dtypes, [row.id for row in rows])
        if len(rows) < CHUNK_ROWS:
            return
        last, done = rows[-1].id, done + len(rows)


def response_table(site: Site, study: Study, *, identify: bool = False) -> pd.DataFrame:
    with site.db.snapshot() as snapshot:
        return pd.concat(response_chunks(snapshot, study, identify=identify), ignore_index=True)


def _frame(records: list[Record], dtypes: dict[str, str], ids: list[int]) -> pd.DataFrame:
    index = pd.Index(ids, dtype="int64")
    columns = {
        name: pd.Series([record.get(name) for record in records], index, dtype)
        for name, dtype in dtypes.items()
    }
    return pd.DataFrame(columns)
