"""Takes jobs from the queue, one at a time, until told to stop."""

import logging
import threading
import time

from serendip.datasets import tasks as dataset_tasks
from serendip.datasets.tidying import tidy
from serendip.infra.database import OUTAGES
from serendip.infra.site import Site
from serendip.jobs import running
from serendip.participation.invitations import forget_expired_clicks
from serendip.results import tasks as result_tasks
from serendip.studies import readiness

HANDLERS = {**dataset_tasks.HANDLERS, **readiness.HANDLERS, **result_tasks.HANDLERS}
_POLL_SECONDS = 0.2
_TIDY_SECONDS = 3600

log = logging.getLogger(__name__)


def run_pending(site: Site) -> None:
    while job := running.claim(site):
        running.run(site, job, HANDLERS)


def work(site: Site, stop: threading.Event) -> None:
    next_tidy = time.monotonic() + 60
    while not stop.wait(_POLL_SECONDS):
        try:
            run_pending(site)
            if time.monotonic() > next_tidy:
                next_tidy = time.monotonic() + _TIDY_SECONDS
                tidy(site)
                forget_expired_clicks(site)
        except OUTAGES:
            log.warning("the database is out of reach")
            stop.wait(1)
