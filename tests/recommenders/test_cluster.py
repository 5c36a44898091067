import os
import signal

import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster

from serendip.design.arms import ModelSettings
from serendip.errors import SerendipError
from serendip.recommenders import cluster, workers
from serendip.recommenders.build import build_model
from tests.recommenders import logs

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder, tables = tmp_path_factory.mktemp("dataset"), logs.tables(*logs.zipf_log(30_000, 800, 900))
    files = folder / "catalog.parquet", folder / "clicks.parquet"
    for table, file in zip(tables, files, strict=True):
        pq.write_table(table, file, row_group_size=4000)
    return tables, files


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local, Client(local) as client:
        yield client


@pytest.mark.parametrize(("co_clickers", "kill_during"), [("exact", None), (8, "Following sequences")])
def test_the_cluster_builds_the_same_model_even_if_a_worker_is_killed(
    stored, client, tmp_path, monkeypatch, co_clickers, kill_during
):
    settings, split = ModelSettings(co_clickers=co_clickers), workers.split
    expected = build_model(*stored[0], tmp_path / "local", settings)
    monkeypatch.setattr(workers, "split", lambda costs, parts: split(costs, 30))
    victims, calls = list(client.run(os.getpid).values())[:1], []

    def progress(share, step):
        calls.append(step)
        if step == kill_during and calls.count(step) == 3:
            os.kill(victims.pop(), signal.SIGKILL)

    address = client.scheduler.address
    built = cluster.build_on_cluster(*stored[1], tmp_path / "cluster", settings, progress, scheduler=address)

    assert built.record == expected.record
    assert (built.folder / "arrays.bin").read_bytes() == (expected.folder / "arrays.bin").read_bytes()
    assert len(victims) == (0 if kill_during else 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cluster", "local"]


def test_a_cluster_without_workers_is_named(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(SerendipError, match="no workers"):
        cluster.build_on_cluster(
            *stored[1], tmp_path / "model", ModelSettings(), scheduler=empty.scheduler_address
        )
    assert not list(tmp_path.iterdir())
