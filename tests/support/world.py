"""One researcher who has one of everything that a route can name."""

import io
from dataclasses import dataclass

from starlette.testclient import TestClient

from serendip.accounts.actor import ALL_SCOPES, Actor
from serendip.accounts.tokens import issue_token
from serendip.datasets.uploads import load_upload, store_upload
from serendip.design.document import revise
from serendip.design.paper import paper_design
from serendip.jobs.queue import get_job
from serendip.results.analyses import request_analysis
from serendip.results.reports import request_report
from serendip.stats.simulation import simulate
from serendip.studies.study import Study
from serendip.worker.loop import run_pending
from tests.support.participant import take_survey
from tests.support.researcher import account
from tests.support.study import open_study


@dataclass
class World:
    owner: Actor
    study: Study
    ids: dict
    """A real value for each path parameter."""


def build_world(site, app):
    owner = account(site, "owner@example.org", admin=False).actor
    design = paper_design()
    design = revise(design, analysis=design.analysis.model_dump() | {"bootstrap": 0})
    study = open_study(site, design, actor=owner)
    codes = [take_survey(TestClient(app), study.path, seed=seed).code for seed in range(3)]
    report = request_report(site, owner, study, design.analysis, keep=True)
    file = simulate(design, 8).to_csv(index=False).encode()
    uploads = [store_upload(site, owner, io.BytesIO(file), "answers.csv", "responses") for _ in range(2)]
    run_pending(site)
    job_id = request_analysis(site, owner, load_upload(site, uploads[0].id))
    run_pending(site)
    ids = {
        "study": study.slug,
        "dataset": "shop",
        "response_id": codes[0],
        "report_id": report.id,
        "analysis_id": get_job(site, job_id).result["analysis_id"],
        "upload_id": uploads[1].id,
        "job_id": job_id,
        "account_id": owner.account_id,
        "token_id": issue_token(site, owner, "owner's", ALL_SCOPES, None)[0].id,
    }
    return World(owner, study, ids)
