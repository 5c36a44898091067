import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import select

from serendip.accounts.actor import OPERATOR
from serendip.datasets.dataset import load_dataset
from serendip.datasets.models import ensure_model, list_models, open_model, ready_model, request_model
from serendip.datasets.store import store_of
from serendip.design.arms import ModelSettings
from serendip.errors import ConflictError, SerendipError
from serendip.jobs.queue import get_job
from serendip.jobs.tables import jobs
from serendip.worker.loop import run_pending
from tests.support.participant import take_survey
from tests.support.server import environment_of, wait_until
from tests.support.shop import ITEMS, small_dataset
from tests.support.study import open_study

OTHER = ModelSettings(neighbours=20)

# The real build, in a process that kills itself once the model's arrays are on disk but not yet in place.
KILLED_BUILD = """
import os, signal, sys
from serendip.cli import main
from serendip.recommenders import storage

write = storage.write_arrays
storage.write_arrays = lambda *arguments: (write(*arguments), os.kill(os.getpid(), signal.SIGKILL))
main()
"""


@pytest.mark.both_databases
def test_a_model_that_is_asked_for_many_times_is_built_once(site):
    dataset = small_dataset(site, build=False)
    asked = request_model(site, OPERATOR, dataset.id, OTHER)
    assert ready_model(site, dataset.id, OTHER) is None
    with pytest.raises(ConflictError):
        open_model(site, asked.id)
    with ThreadPoolExecutor(3) as pool:
        built = list(pool.map(lambda _: ensure_model(site, dataset.id, OTHER), range(3)))
    assert built == [request_model(site, OPERATOR, dataset.id, OTHER)] * 3
    with site.db.read() as connection:
        assert connection.execute(select(jobs.c.id, jobs.c.attempts)).all() == [(asked.job_id, 1)]
    model = open_model(site, asked.id)
    assert (model.id, model.settings, list(model.items)) == (built[0].hash, OTHER, ITEMS)


def test_a_failed_build_is_tried_again(site):
    dataset = small_dataset(site, build=False)
    clicks = store_of(site, dataset.id).clicks
    aside = clicks.rename(clicks.with_name("aside"))
    with pytest.raises(SerendipError):
        ensure_model(site, dataset.id, OTHER)
    aside.rename(clicks)
    assert ensure_model(site, dataset.id, OTHER).ready
    assert len(list_models(site, dataset.id)) == 1


@pytest.mark.both_databases
def test_a_killed_build_leaves_the_earlier_model_serving_and_finishes_after_a_restart(site, settings, client):
    study = open_study(site)
    dataset, earlier = load_dataset(site, study.dataset_id), list_models(site, study.dataset_id)
    command = [sys.executable, "-c", KILLED_BUILD, "dataset", "build", dataset.name, "--neighbours", "20"]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (environment_of(settings) | {"SERENDIP_JOB_LEASE_SECONDS": "1"}).items():
            patch.setenv(name, value)
        assert subprocess.run(command, capture_output=True).returncode == -9
    assert ready_model(site, dataset.id, OTHER) is None
    assert take_survey(client, study.path).step == "complete"

    model = wait_until(lambda: run_pending(site) or ready_model(site, dataset.id, OTHER))
    assert get_job(site, model.job_id).attempts == 2
    assert list_models(site, dataset.id) == [*earlier, model]
    assert model.hash == ensure_model(site, small_dataset(site, "twin", build=False).id, OTHER).hash
    assert len(list(store_of(site, dataset.id).models.iterdir())) == 2


def test_with_a_scheduler_the_cluster_builds_the_same_model(site):
    from distributed import LocalCluster

    alone = ready_model(site, small_dataset(site).id, ModelSettings())
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        settings = site.settings.model_copy(update={"dask_scheduler": cluster.scheduler_address})
        clustered = replace(site, settings=settings)
        model = ready_model(site, small_dataset(clustered, "twin").id, ModelSettings())
        assert cluster.workers[0].state.executed_count > 0
    assert model.hash == alone.hash
