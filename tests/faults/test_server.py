"""Faults with real processes. SERENDIP_TEST_KILLS=100 runs the long form."""

import os
import random
import resource
import signal
import time
from itertools import cycle
from urllib.parse import urlencode

import httpx
import psutil
import pytest

from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from serendip.results.table import response_table
from tests.faults.fieldwork import assert_nothing_lost_or_doubled, crowd_at
from tests.support.participant import go_on, take_survey
from tests.support.postgres import running_cluster
from tests.support.server import Server, wait_until
from tests.support.study import open_study

KILLS = int(os.environ.get("SERENDIP_TEST_KILLS", "3"))
UNHINDERED = {"SERENDIP_JOB_WORKERS": "0", "SERENDIP_STARTS_PER_MINUTE": "1000000"}


def wait_for_more_to_finish(crowd):
    enough = len(crowd.acknowledged) + 4
    wait_until(lambda: len(crowd.acknowledged) >= enough, what="participants")


@pytest.mark.both_databases
@pytest.mark.timeout(300 + 20 * KILLS)
def test_a_server_killed_at_random_under_load_loses_and_doubles_nothing(site):
    study, rng = open_study(site), random.Random(1)
    site.db.close()  # or SQLite would never have to recover its log
    with Server(site.settings, env=UNHINDERED) as server, crowd_at(server.url + study.path) as crowd:
        for _ in range(KILLS):
            wait_for_more_to_finish(crowd)
            time.sleep(rng.uniform(0, 0.2))
            server.kill()
            server.start()
    assert crowd.setbacks["any"] >= KILLS
    assert_nothing_lost_or_doubled(site, study, crowd)


def test_postgres_crashing_mid_study_gives_a_kind_page_and_loses_nothing(postgres_programs, tmp_path):
    with running_cluster(postgres_programs, durable=True) as cluster:
        site = open_site(Settings(data_dir=tmp_path / "data", database_url=cluster.url))
        study = open_study(site)
        site.db.close()
        with Server(site.settings, env=UNHINDERED) as server, crowd_at(server.url + study.path) as crowd:
            wait_for_more_to_finish(crowd)
            cluster.stop()
            try:
                wait_until(lambda: crowd.setbacks["outage page"] >= 4)
                assert httpx.get(f"{server.url}/healthz").status_code == 503
            finally:
                cluster.start()
            wait_for_more_to_finish(crowd)
        assert_nothing_lost_or_doubled(site, study, crowd)
        site.db.close()


def test_a_disk_that_takes_no_more_gives_a_page_that_sends_the_same_answers_again(site):
    study = open_study(site)
    with Server(site.settings, env=UNHINDERED) as server, httpx.Client(base_url=server.url) as client:
        screen = take_survey(client, study.path, stop_at="perceptions")
        answers = screen.filled()
        # A file size limit of nothing fails every write, as a full disk does, and needs no mount.
        process = psutil.Process(server.process.pid)
        limits = process.rlimit(resource.RLIMIT_FSIZE)
        process.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        outage = screen.submit(**answers)
        assert outage.status == 503
        assert "sqlite" not in outage.html.lower()
        process.rlimit(resource.RLIMIT_FSIZE, limits)
        assert go_on(outage.submit()).step == "complete"

    [stored] = response_table(site, study)[list(answers)].to_dict("records")
    assert stored == {name: float(value) for name, value in answers.items()}


def test_two_servers_on_one_postgres_migrate_at_once_and_serve_one_person_in_turn(postgres_url, tmp_path):
    settings = Settings(data_dir=tmp_path / "data", database_url=postgres_url)
    servers = [Server(settings, env=UNHINDERED) for _ in range(2)]
    try:
        for server in servers:
            server.launch()
        wait_until(lambda: all(server.is_ready() for server in servers))
        site = open_site(settings)
        study = open_study(site)
        turns = cycle(httpx.URL(server.url).port for server in servers)

        def balance(request):
            request.url = request.url.copy_with(port=next(turns))

        with httpx.Client(base_url=servers[0].url, event_hooks={"request": [balance]}) as client:
            assert [take_survey(client, study.path).step for _ in range(3)] == ["complete"] * 3
        site.db.close()
    finally:
        for server in servers:
            server.kill()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stop_signal_finishes_the_request_in_hand_and_leaves_no_process(site, workers):
    study = open_study(site)
    with Server(site.settings, workers=workers) as server, httpx.Client(base_url=server.url) as client:
        screen = take_survey(client, study.path, stop_at="cei")
        body = urlencode(screen.forms[0].values | screen.filled()).encode()
        parent = psutil.Process(server.process.pid)
        wait_until(lambda: sum("worker" in child.cmdline() for child in parent.children()) == 2)
        children = parent.children()

        def interrupted_body():
            yield body[:5]
            time.sleep(0.3)
            server.process.send_signal(signal.SIGTERM)
            time.sleep(1)
            yield body[5:]

        form = {"content-type": "application/x-www-form-urlencoded"}
        assert client.post(screen.url, content=interrupted_body(), headers=form).status_code == 303
        assert server.process.wait(60) == 0
        wait_until(lambda: not any(map(is_alive, children)), 30)
        assert "Traceback" not in server.output


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
