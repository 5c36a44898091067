"""The work behind a stored report. Its numbers are computed once, and every format is made from them."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from sqlalchemy import update

from serendip.datasets.models import load_model
from serendip.design.document import design_from_data, revise
from serendip.design.facts import StudyFacts
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.files import whole_file
from serendip.infra.site import Site
from serendip.participation.tally import read_tally
from serendip.progress import Progress, portion
from serendip.report.formats import findings, list_exhibits, render, render_exhibit
from serendip.results.downloads import report_filename
from serendip.results.erasure import remove_folder
from serendip.results.reports import CONTENTS_FILE, Report, load_report, prune_reports
from serendip.results.storage import RESPONSES_FILE, reports_folder
from serendip.results.subject import DataVersion, FileAnalysis, Subject
from serendip.results.table import response_chunks
from serendip.results.tables import reports
from serendip.stats.analysis import analyse
from serendip.studies.study import Study


def compute_report(
    site: Site, subject: Subject, report_id: int, first_format: str, progress: Progress
) -> None:
    report = load_report(site, subject, report_id)
    if report.state != "ready":
        _analyse(site, report, first_format, progress)
    prune_reports(site, subject)


def render_stored(site: Site, report: Report, format: str, exhibit: str | None) -> None:
    if report.state == "ready":
        _render(report.folder, format, exhibit)
        _remove_if_deleted(site, report, report.folder)


def _analyse(site: Site, report: Report, first_format: str, progress: Progress) -> None:
    subject = report.subject
    if isinstance(subject, Study):
        responses, facts, version = _study_data(site, subject, portion(progress, 0, 0.2))
    else:
        responses, facts, version = _file_data(site, subject)
    facts = facts.model_copy(update={"departures": report.departures})
    design = revise(subject.design, analysis=report.settings.model_dump(mode="json"))
    analysis = analyse(responses, design, portion(progress, 0.2, 0.6))

    progress(0.6, "Drawing figures and tables")
    folder = reports_folder(site, subject) / str(version.withdrawn) / report.folder.name
    remove_folder(folder)  # what an attempt that was cut off left behind
    with whole_file(folder / RESPONSES_FILE) as partial:
        responses.to_parquet(partial, compression="zstd")
    contents = {
        "findings": findings(analysis, design, facts),
        "warnings": [warning["message"] for warning in analysis["warnings"]],
        "exhibits": [asdict(exhibit) for exhibit in list_exhibits(analysis, design, facts)],
    }
    _write(folder / CONTENTS_FILE, json.dumps(contents).encode())
    _write(folder / report_filename("json"), render("json", analysis, design, facts))

    progress(0.8, "Writing the report")
    # A format that fails, such as for want of a font, says why to whoever asks for it.
    with suppress(SerendipError):
        _render(folder, first_format, None)
    counts = {name: analysis["sample"][name] for name in ("received", "analysed")}
    values = {"data_version": version.number, "withdrawn": version.withdrawn, **counts}
    with site.db.write() as connection:
        connection.execute(update(reports).where(reports.c.id == report.id).values(values))
    _remove_if_deleted(site, report, folder)


def _study_data(site: Site, study: Study, progress: Progress) -> tuple[pd.DataFrame, StudyFacts, DataVersion]:
    with site.db.snapshot() as snapshot:
        tally = read_tally(snapshot, study.id)
        responses = pd.concat(response_chunks(snapshot, study, progress=progress), ignore_index=True)
    facts = StudyFacts(
        source=study.slug,
        simulated=study.simulated,
        launched_at=study.launched_at,
        plan_hash=study.plan_hash,
        data_version=str(tally.version),
        declined=tally.declined,
        withdrawn=tally.withdrawn,
        model=(load_model(site, study.model_id).record if study.model_id else None) or {},
    )
    return responses, facts, DataVersion(tally.version, tally.withdrawn)


def _file_data(site: Site, analysis: FileAnalysis) -> tuple[pd.DataFrame, StudyFacts, DataVersion]:
    responses = pd.read_parquet(reports_folder(site, analysis) / RESPONSES_FILE)
    facts = StudyFacts(source=analysis.filename, simulated=analysis.simulated, notes=tuple(analysis.notes))
    return responses, facts, DataVersion(1, 0)


def _render(folder: Path, format: str, exhibit: str | None) -> None:
    path = folder / report_filename(format, exhibit)
    if path.exists():
        return
    try:
        stored = json.loads((folder / report_filename("json")).read_bytes())
    except FileNotFoundError:
        raise ConflictError("The report's files are no longer there. Delete it and run it again.") from None
    design, facts = design_from_data(stored["design"]), StudyFacts.model_validate(stored["facts"])
    if exhibit:
        _write(path, render_exhibit(exhibit, format, stored, design, facts))
    else:
        responses = pd.read_parquet(folder / RESPONSES_FILE) if format == "zip" else None
        _write(path, render(format, stored, design, facts, responses))


def _write(path: Path, content: bytes) -> None:
    with whole_file(path, replace=False) as partial:
        partial.write_bytes(content)


def _remove_if_deleted(site: Site, report: Report, folder: Path) -> None:
    try:
        load_report(site, report.subject, report.id)
    except NotFoundError:
        remove_folder(folder)
        raise
