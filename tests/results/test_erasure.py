import pytest
from sqlalchemy import func, select

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tables import audit_log
from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.infra.schema import all_tables
from serendip.jobs.running import claim, run
from serendip.participation.withdrawal import withdraw
from serendip.results.deletion import delete_study, needs_typed_name
from serendip.results.downloads import exported_responses, latest_report, stored_report
from serendip.results.erasure import erase_outdated
from serendip.results.reports import list_reports, request_report
from serendip.results.responses import exclude_response
from serendip.results.summarising import refresh_summary
from serendip.results.summary import watch
from serendip.results.table import response_table
from serendip.results.tasks import HANDLERS
from serendip.studies.study import load_study
from serendip.worker.loop import run_pending
from tests.support.responses import answered_study, export, obtain, report_json, stored_files
from tests.support.study import draft_study

pytestmark = pytest.mark.both_databases


def rows_in(site, *names):
    with site.db.read() as connection:
        return [connection.scalar(select(func.count()).select_from(all_tables().tables[n])) for n in names]


def study_with_results(site):
    """And the code of a person who is both flagged and excluded."""
    study = answered_study(site, 12)
    code = response_table(site, study)["participant"][11]
    exclude_response(site, OPERATOR, study, code, "Said so on the phone")
    refresh_summary(site, study.id)
    report_json(site, study)
    assert code in export(site, study).decode()
    assert rows_in(site, "flags", "exclusions", "summaries") == [1, 1, 1]
    return study, code


def test_a_withdrawal_erases_everything_made_from_the_answers(site):
    study, code = study_with_results(site)
    withdraw(site, study.id, code)

    # Out of reach at once, even before anything has removed the files.
    [report] = list_reports(site, study)
    assert (report.state, report.contents()["findings"]) == ("erased", [])
    with pytest.raises(ConflictError, match="withdrew"):
        stored_report(site, OPERATOR, report, "zip")()

    run_pending(site)
    assert stored_files(site) == []
    assert rows_in(site, "flags", "exclusions", "summaries") == [0, 0, 0]
    assert watch(site, OPERATOR, study).monitor.summary is None
    assert code not in export(site, study).decode()
    fresh = report_json(site, study)
    assert (fresh["sample"]["received"], fresh["facts"]["withdrawn"]) == (11, 1)


@pytest.mark.parametrize("moment", [0, 0.55, 0.8])
def test_a_report_that_is_being_computed_starts_again(site, moment):
    study = answered_study(site, 5)
    code = response_table(site, study)["participant"][0]
    attempt = latest_report(site, OPERATOR, study, study.design.analysis, "json", keep=True)
    attempt()

    def withdraw_meanwhile(share, step):
        if share >= moment and withdraw(site, study.id, code):
            erase_outdated(site, study.id)

    run(site, claim(site), HANDLERS, withdraw_meanwhile)
    [report] = list_reports(site, study)
    assert (report.state, report.received) == ("ready", 4)
    assert {path.parent for path in stored_files(site)} == {report.folder}


def test_an_export_that_is_being_written_starts_again(site):
    study = answered_study(site, 5)
    code = response_table(site, study)["participant"][0]
    attempt = exported_responses(site, OPERATOR, study, "csv", identify=False)
    attempt()

    def withdraw_meanwhile(share, step):
        if share >= 0.5 and withdraw(site, study.id, code):
            erase_outdated(site, study.id)

    run(site, claim(site), HANDLERS, withdraw_meanwhile)
    [file] = stored_files(site)
    assert file.read_bytes() == obtain(site, attempt)
    assert code not in file.read_text("utf-8")


def test_deleting_a_study_needs_its_name_and_takes_its_files(site):
    study, _ = study_with_results(site)
    other = answered_study(site, 2, slug="other")
    assert needs_typed_name(site, study)
    with pytest.raises(SerendipError, match="type its name: study"):
        delete_study(site, OPERATOR, study, "Study 1")
    assert list_reports(site, study)[0].current

    delete_study(site, OPERATOR, study, " study ")
    with pytest.raises(NotFoundError):
        load_study(site, "study")
    assert stored_files(site) == []
    assert rows_in(site, "participants", "flags", "exclusions", "summaries", "reports") == [2, 0, 0, 0, 0]
    assert len(response_table(site, other)) == 2
    with site.db.read() as connection:
        logged = connection.scalar(select(audit_log.c.detail).where(audit_log.c.action == "study.delete"))
    assert logged == "study; responses: 12"


def test_a_study_without_responses_is_deleted_as_it_is(site):
    study = draft_study(site)
    assert not needs_typed_name(site, study)
    delete_study(site, OPERATOR, study)
    assert rows_in(site, "studies") == [0]


def test_a_study_deleted_while_its_report_runs_leaves_no_files(site):
    study = answered_study(site, 3)
    request_report(site, OPERATOR, study, study.design.analysis, keep=True, first_format="json")
    deleted = []

    def delete_meanwhile(share, step):
        if share >= 0.55 and not deleted:
            deleted.append(delete_study(site, OPERATOR, study, "study"))

    run(site, claim(site), HANDLERS, delete_meanwhile)
    assert deleted
    assert stored_files(site) == []
