"""The jobs of this feature, by kind. Each imports its heavy code when it first runs."""

from typing import Any

from serendip.infra.site import Site
from serendip.jobs.queue import Handler
from serendip.progress import Progress
from serendip.results.analyses import IMPORT
from serendip.results.erasure import erase_outdated, outlasting_withdrawals
from serendip.results.reports import load_report
from serendip.results.subject import load_subject, study_id_of
from serendip.studies.study import load_study

Json = dict[str, Any]


def _compute_report(site: Site, payload: Json, progress: Progress) -> Json:
    from serendip.results.computing import compute_report

    subject, report_id = load_subject(site, payload), payload["report_id"]
    outlasting_withdrawals(
        site,
        study_id_of(subject),
        lambda: compute_report(site, subject, report_id, payload["format"], progress),
    )
    return {"report_id": report_id}


def _render_report(site: Site, payload: Json, progress: Progress) -> Json:
    from serendip.results.computing import render_stored

    subject, report_id = load_subject(site, payload), payload["report_id"]

    def render() -> None:
        render_stored(site, load_report(site, subject, report_id), payload["format"], payload["exhibit"])

    progress(0.1, "Writing the report")
    outlasting_withdrawals(site, study_id_of(subject), render)
    return {"report_id": report_id}


def _export_responses(site: Site, payload: Json, progress: Progress) -> Json:
    from serendip.results.exporting import export_responses

    study = load_study(site, payload["study_id"])
    return outlasting_withdrawals(
        site,
        study.id,
        lambda: export_responses(site, study, payload["format"], payload["identify"], progress),
    )


def _summarise_responses(site: Site, payload: Json, progress: Progress) -> Json:
    from serendip.results.summarising import refresh_summary

    refresh_summary(site, payload["study_id"], progress)
    return {}


def _import_responses(site: Site, payload: Json, progress: Progress) -> Json:
    from serendip.results.importing import import_responses

    return import_responses(site, payload, progress)


def _erase_results(site: Site, payload: Json, progress: Progress) -> Json:
    erase_outdated(site, payload["study_id"])
    return {}


HANDLERS: dict[str, Handler] = {
    "compute_report": _compute_report,
    "render_report": _render_report,
    "export_responses": _export_responses,
    "summarise_responses": _summarise_responses,
    IMPORT: _import_responses,
    "erase_results": _erase_results,
}
