"""Files of responses that were collected elsewhere: taking one in, listing them, deleting one."""

from sqlalchemy import delete, select

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.uploads import Upload
from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.jobs.queue import enqueue
from serendip.results.erasure import remove_folder
from serendip.results.sharing import unfinished_job
from serendip.results.storage import reports_folder
from serendip.results.subject import FileAnalysis, analysis_from_row
from serendip.results.tables import analyses

IMPORT = "import_responses"


def request_analysis(site: Site, actor: Actor, upload: Upload) -> int:
    """The job that reads the file and asks for its first report. Its result has both of their ids."""
    actor.require_beyond_study("write")
    if upload.pending:
        raise ConflictError("The file is still being previewed. Ask again in a moment.")
    if not upload.ready:
        raise ConflictError(upload.problem or "The upload's preview has questions. Answer them first.")
    payload = {"upload_id": upload.id, "account_id": actor.account_id, "actor": actor.name}
    with site.db.write() as connection:
        under_way = unfinished_job(connection, IMPORT, payload)
        return under_way or enqueue(connection, IMPORT, payload, actor.account_id)


def list_analyses(site: Site, actor: Actor) -> list[FileAnalysis]:
    """Newest first."""
    actor.require_beyond_study("read")
    query = select(analyses).order_by(analyses.c.id.desc())
    if not actor.is_admin:
        query = query.where(analyses.c.account_id == actor.account_id)
    with site.db.read() as connection:
        return [analysis_from_row(row) for row in connection.execute(query)]


def delete_analysis(site: Site, actor: Actor, analysis: FileAnalysis) -> None:
    with site.db.write() as connection:
        connection.execute(delete(analyses).where(analyses.c.id == analysis.id))
        audit.record(connection, actor, "analysis.delete", analysis.filename)
    remove_folder(reports_folder(site, analysis))
