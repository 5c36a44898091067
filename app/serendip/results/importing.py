"""Reading an uploaded file of responses, once, into the table that its reports start from."""

import hashlib
import secrets
from typing import Any

import pandas as pd
from sqlalchemy import insert, select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.uploads import discard_upload, load_upload, reading, source_of
from serendip.design.document import design_hash, design_to_data
from serendip.design.paper import paper_design
from serendip.design.study import StudyDesign
from serendip.infra.files import whole_file
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.progress import Progress
from serendip.results.reports import request_report
from serendip.results.storage import RESPONSES_FILE
from serendip.results.subject import load_subject
from serendip.results.tables import analyses
from serendip.tabular.responses import Responses, read_responses


def import_responses(site: Site, payload: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """The same responses and design from the same person give the analysis that they have already."""
    actor = Actor(payload["actor"], payload["account_id"])
    upload = load_upload(site, payload["upload_id"])
    design = upload.design or paper_design(tipi=True)
    progress(0.1, "Reading the file")
    with reading(site, upload):
        responses = read_responses(source_of(site, upload), design)

    content_hash = _hash(responses.table, design)
    same = (analyses.c.content_hash == content_hash) & (analyses.c.account_id == actor.account_id)
    with site.db.read() as connection:
        analysis_id = connection.scalar(select(analyses.c.id).where(same))
    if analysis_id is None:
        analysis_id = _store(site, actor, upload.filename, design, responses, content_hash)
    analysis = load_subject(site, {"analysis_id": analysis_id})
    report = request_report(site, actor, analysis, design.analysis, keep=True)
    discard_upload(site, upload.id)
    return {"analysis_id": analysis_id, "report_id": report.id}


def _hash(table: pd.DataFrame, design: StudyDesign) -> str:
    cells = pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes()
    return hashlib.sha256(f"{design_hash(design)} {list(table.columns)}".encode() + cells).hexdigest()


def _store(
    site: Site, actor: Actor, filename: str, design: StudyDesign, responses: Responses, content_hash: str
) -> int:
    folder = f"analysis-{secrets.token_hex(8)}"
    with whole_file(site.folder("reports") / folder / RESPONSES_FILE) as partial:
        responses.table.to_parquet(partial, compression="zstd")
    statement = insert(analyses).values(
        account_id=actor.account_id,
        filename=filename,
        content_hash=content_hash,
        folder=folder,
        design=design_to_data(design),
        rows=len(responses.table),
        simulated=responses.simulated,
        notes=list(responses.notes),
        created_at=now(),
    )
    with site.db.write() as connection:
        audit.record(connection, actor, "analysis.create", filename)
        return int(connection.execute(statement.returning(analyses.c.id)).scalar_one())
