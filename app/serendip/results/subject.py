"""What a report can be about: a study, or a file of responses that were collected elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, select

from serendip.accounts.actor import Actor
from serendip.datasets.dataset import owns
from serendip.design.document import design_from_data
from serendip.design.study import StudyDesign
from serendip.errors import ConflictError, NotFoundError
from serendip.infra.site import Site
from serendip.participation.tally import read_tally
from serendip.results.tables import analyses, reports
from serendip.studies.access import find_study
from serendip.studies.study import Study, load_study
from serendip.studies.tables import studies


@dataclass(frozen=True)
class FileAnalysis:
    """A file as it was read. It never changes."""

    id: int
    account_id: int | None
    filename: str
    content_hash: str
    folder: str
    design: StudyDesign
    rows: int
    simulated: bool
    notes: list[str]
    created_at: datetime


Subject = Study | FileAnalysis


class DataVersion(NamedTuple):
    number: int
    withdrawn: int


def data_version(connection: Connection, subject: Subject) -> DataVersion:
    if isinstance(subject, FileAnalysis):
        return DataVersion(1, 0)
    tally = read_tally(connection, subject.id)
    return DataVersion(tally.version, tally.withdrawn)


def analysis_from_row(row: Row[Any]) -> FileAnalysis:
    values = row._asdict()
    return FileAnalysis(design=design_from_data(values.pop("design")), **values)


def find_analysis(
    site: Site, actor: Actor, analysis_id: int, permission: Literal["view", "edit"]
) -> FileAnalysis:
    """It is its uploader's, and every admin's."""
    analysis = _load_analysis(site, analysis_id)
    if actor.only_study_id is not None or not owns(actor, analysis.account_id):
        raise _no_such_analysis(analysis_id)
    actor.require("read" if permission == "view" else "write")
    return analysis


def require_editor(site: Site, actor: Actor, subject: Subject) -> None:
    if isinstance(subject, Study):
        find_study(site, actor, subject.id, "edit")
    else:
        find_analysis(site, actor, subject.id, "edit")


def owner_of(subject: Subject) -> dict[str, Any]:
    """Names the subject in a report's row or a job's payload."""
    return {"study_id" if isinstance(subject, Study) else "analysis_id": subject.id}


def load_subject(site: Site, owner: Mapping[str, Any]) -> Subject:
    if "study_id" in owner:
        return load_study(site, owner["study_id"])
    return _load_analysis(site, owner["analysis_id"])


def study_id_of(subject: Subject) -> int | None:
    return subject.id if isinstance(subject, Study) else None


def reports_on(subject: Subject) -> ColumnElement[bool]:
    return (reports.c.study_id if isinstance(subject, Study) else reports.c.analysis_id) == subject.id


def download_name(subject: Subject, what: str) -> str:
    """The name of a downloaded file. It says so if the data is simulated."""
    stem = subject.slug if isinstance(subject, Study) else f"analysis-{subject.id}"
    return f"{stem}-simulated-{what}" if subject.simulated and "simulated" not in stem else f"{stem}-{what}"


def require_responses(subject: Subject) -> None:
    if isinstance(subject, Study) and subject.state == "draft":
        raise ConflictError("This study is a draft, so it has no responses. Launch it first.")


def lock(connection: Connection, subject: Subject) -> None:
    """Makes other requests for the subject's results wait, but no participant."""
    table = studies if isinstance(subject, Study) else analyses
    query = select(table.c.id).where(table.c.id == subject.id).with_for_update(key_share=True)
    if connection.scalar(query) is None:
        raise NotFoundError("It has just been deleted.")


def _load_analysis(site: Site, analysis_id: int) -> FileAnalysis:
    with site.db.read() as connection:
        row = connection.execute(select(analyses).where(analyses.c.id == analysis_id)).first()
    if row is None:
        raise _no_such_analysis(analysis_id)
    return analysis_from_row(row)


def _no_such_analysis(analysis_id: int) -> NotFoundError:
    return NotFoundError(f"There is no analysis {analysis_id}.")
