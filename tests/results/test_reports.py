import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from sqlalchemy import func, select

from serendip.accounts.actor import OPERATOR
from serendip.errors import ConflictError
from serendip.jobs.running import claim, run
from serendip.jobs.tables import jobs
from serendip.results import reports
from serendip.results.downloads import latest_report, stored_report
from serendip.results.plans import with_changes
from serendip.results.reports import delete_report, list_reports, load_report, request_report
from serendip.results.responses import exclude_response
from serendip.results.table import response_table
from serendip.results.tasks import HANDLERS
from serendip.worker.loop import run_pending
from tests.support.responses import add_responses, answered_study, made_up, obtain, report_json, stored_files
from tests.support.study import draft_study, open_study

pytestmark = pytest.mark.both_databases


def ask(site, study, keep=True, **changes):
    plan = with_changes(study.design, changes).analysis
    return request_report(site, OPERATOR, study, plan, keep=keep, first_format="json")


def job_count(site):
    with site.db.read() as connection:
        return connection.scalar(select(func.count()).where(jobs.c.kind.like("%_report")))


def test_asking_at_once_or_again_runs_one_job(site):
    study = answered_study(site, 60)
    with ThreadPoolExecutor(6) as pool:
        asked = {report.id for report in pool.map(lambda _: ask(site, study), range(6))}
    run_pending(site)
    again = ask(site, study)
    assert asked == {again.id}
    assert (again.state, again.current, again.received, again.analysed) == ("ready", True, 60, 54)
    assert report_json(site, study)["sample"]["excluded"] == {
        "incomplete": 3,
        "duplicate": 0,
        "straight_line": 3,
    }
    assert job_count(site) == 1


def test_a_stored_report_keeps_its_data_and_lists_its_departures(site):
    study = answered_study(site, 60)
    report = ask(site, study, screening={"straight_lines": False})
    run_pending(site)
    add_responses(site, study, made_up(study.design, 20, seed=2))

    stored = json.loads(obtain(site, stored_report(site, OPERATOR, report, "json")))
    assert stored["sample"]["analysed"] == 57
    assert stored["facts"]["data_version"] == str(report.data_version)
    assert stored["facts"]["plan_hash"] == study.plan_hash
    assert stored["simulated"]
    assert report.departures[0] in obtain(site, stored_report(site, OPERATOR, report, "html")).decode()
    bundle = zipfile.ZipFile(io.BytesIO(obtain(site, stored_report(site, OPERATOR, report, "zip"))))
    data = next(name for name in bundle.namelist() if name.endswith(("data.csv", "responses.csv")))
    assert len(pd.read_csv(bundle.open(data))) == 60
    assert not load_report(site, study, report.id).current


def test_a_request_is_never_given_data_older_than_itself(site):
    study = answered_study(site, 10)
    waiting = ask(site, study)
    add_responses(site, study, made_up(study.design, 1))
    assert ask(site, study).id == waiting.id  # its job has yet to read anything

    later = []

    def answer_and_ask(share, step):
        if share > 0.5 and not later:
            add_responses(site, study, made_up(study.design, 1))
            later.append(latest_report(site, OPERATOR, study, study.design.analysis, "json", keep=False))
            later[0]()

    run(site, claim(site), HANDLERS, answer_and_ask)
    assert load_report(site, study, waiting.id).received == 11
    run_pending(site)
    add_responses(site, study, made_up(study.design, 1))
    assert json.loads(obtain(site, later[0]))["sample"]["received"] == 12


def test_an_exclusion_reaches_the_next_report(site):
    study = answered_study(site, 6)
    assert report_json(site, study)["sample"]["analysed"] == 6
    exclude_response(site, OPERATOR, study, response_table(site, study)["participant"][0], "Staff")
    assert report_json(site, study)["sample"]["excluded"]["manual"] == 1


def test_polling_leaves_few_reports_and_takes_no_kept_one(site, monkeypatch):
    monkeypatch.setattr(reports, "MAX_AUTOMATIC", 2)
    study = answered_study(site, 3)
    kept = ask(site, study)
    run_pending(site)
    for _ in range(4):
        add_responses(site, study, made_up(study.design, 1))
        report_json(site, study)
    left = list_reports(site, study)
    assert [report.received for report in left] == [7, 6, 3]
    assert {path.parent for path in stored_files(site)} == {report.folder for report in left}

    monkeypatch.setattr(reports, "MAX_KEPT", 1)
    with pytest.raises(ConflictError, match="Delete some"):
        ask(site, study, seed=5)
    delete_report(site, OPERATOR, kept)
    assert not kept.folder.exists()
    assert ask(site, study, seed=5).kept


def test_a_report_deleted_while_it_runs_leaves_no_files(site):
    study = answered_study(site, 3)
    report = ask(site, study)
    run(
        site, claim(site), HANDLERS, lambda share, step: share > 0.7 and delete_report(site, OPERATOR, report)
    )
    assert stored_files(site) == list_reports(site, study) == []


def test_a_report_whose_files_are_lost_is_made_again(site):
    study = answered_study(site, 3)
    before = report_json(site, study)
    shutil.rmtree(site.folder("reports"))
    assert list_reports(site, study)[0].state == "failed"
    assert report_json(site, study) == before


def test_a_study_with_no_responses_says_so(site):
    assert report_json(site, open_study(site))["unavailable"]["path_model"]
    with pytest.raises(ConflictError, match="draft"):
        ask(site, draft_study(site, slug="draft"))
