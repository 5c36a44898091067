"""A job worker killed in the middle of a model build."""

import httpx
import psutil
import pytest

from serendip.accounts.actor import OPERATOR
from serendip.datasets.models import load_model, open_model, request_model
from serendip.design.arms import ModelSettings
from serendip.jobs.queue import get_job
from tests.support.participant import take_survey
from tests.support.server import Server, wait_until
from tests.support.study import open_study

# Loaded by the worker's Python at start. The first build to get halfway stays there, to be killed.
STALL = """
import os, sys, time
if "worker" in sys.orig_argv:
    import serendip.recommenders.build as build
    real = build.build_model
    def build_model(catalog, clicks, folder, settings, progress, **options):
        def stalling(share, step):
            progress(share, step)
            if share >= 0.5 and not os.path.exists({marker!r}):
                open({marker!r}, "w").write(str(os.getpid()))
                time.sleep(600)
        return real(catalog, clicks, folder, settings, stalling, **options)
    build.build_model = build_model
"""


@pytest.mark.both_databases
def test_the_earlier_model_keeps_serving_and_the_build_finishes_after_a_restart(site, tmp_path):
    study, marker = open_study(site), tmp_path / "halfway"
    (tmp_path / "sitecustomize.py").write_text(STALL.format(marker=str(marker)))
    env = {"PYTHONPATH": str(tmp_path), "SERENDIP_JOB_WORKERS": "1", "SERENDIP_JOB_LEASE_SECONDS": "3"}
    with Server(site.settings, env=env) as server, httpx.Client(base_url=server.url) as client:
        requested = request_model(site, OPERATOR, study.dataset_id, ModelSettings(neighbours=30))
        worker = psutil.Process(int(wait_until(lambda: marker.exists() and marker.read_text())))
        assert worker.ppid() == server.process.pid
        worker.kill()
        assert not load_model(site, requested.id).ready
        assert take_survey(client, study.path).step == "complete"
        wait_until(lambda: get_job(site, requested.job_id).ended)
    job = get_job(site, requested.job_id)
    assert (job.state, job.attempts) == ("done", 2)
    assert open_model(site, requested.id).settings.neighbours == 30
