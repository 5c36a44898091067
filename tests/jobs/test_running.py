from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from serendip.errors import SerendipError
from serendip.infra.schema import now
from serendip.jobs.queue import enqueue, get_job
from serendip.jobs.running import MAX_ATTEMPTS, claim, run, run_now
from serendip.jobs.tables import jobs
from tests.support.server import wait_until

pytestmark = pytest.mark.both_databases


def queued(site, **payload):
    with site.db.write() as connection:
        return enqueue(connection, "work", payload)


def let_leases_run_out(site):
    with site.db.write() as connection:
        connection.execute(update(jobs).values(lease_until=now() - timedelta(seconds=1)))


def raising(error):
    def handler(site, payload, progress):
        raise error

    return {"work": handler}


def test_racing_workers_take_each_job_once(site):
    ids = [queued(site) for _ in range(10)]
    with ThreadPoolExecutor(6) as pool:
        taken = [job.id for job in pool.map(lambda _: claim(site), range(80)) if job]
    assert sorted(taken) == ids


def test_a_running_job_shows_its_progress_and_outlives_its_first_lease(site):
    job_id = queued(site, number=4)

    def handler(site, payload, progress):
        let_leases_run_out(site)
        progress(0.5, "Halfway")
        wait_until(lambda: get_job(site, job_id).step == "Halfway")
        return {"double": 2 * payload["number"], "taken_over": claim(site) is not None}

    assert run_now(site, job_id, {"work": handler}) == {"double": 8, "taken_over": False}


def test_a_worker_that_was_given_up_for_dead_cannot_overwrite_its_successor(site):
    job_id = queued(site)
    first = claim(site)
    assert claim(site) is None
    let_leases_run_out(site)
    run(site, claim(site), {"work": lambda *_: {"by": "second"}})
    run(site, first, {"work": lambda *_: {"by": "first"}})
    assert get_job(site, job_id).result == {"by": "second"}


def test_a_job_that_keeps_killing_its_worker_fails_in_the_end(site):
    job_id = queued(site)
    for _ in range(MAX_ATTEMPTS):
        claim(site)
        let_leases_run_out(site)
    with pytest.raises(SerendipError, match="cut off 3 times"):
        run_now(site, job_id, {"work": lambda *_: {}})


def test_a_shutdown_puts_the_job_back_without_using_an_attempt(site):
    job_id = queued(site)
    with pytest.raises(KeyboardInterrupt):
        run(site, claim(site), raising(KeyboardInterrupt()))
    job = get_job(site, job_id)
    assert (job.state, job.attempts) == ("queued", 0)


def test_only_a_message_meant_for_users_reaches_them(site):
    with pytest.raises(SerendipError, match=r"^Row 3 is bad\.$"):
        run_now(site, queued(site), raising(SerendipError("Row 3 is bad.")))
    with pytest.raises(SerendipError, match="an unexpected error") as failure:
        run_now(site, queued(site), raising(KeyError("internal detail")))
    assert "internal detail" not in str(failure.value)
