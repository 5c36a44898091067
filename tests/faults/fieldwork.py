"""Participants who keep trying through faults, and the check that what they were told is stored."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
from sqlalchemy import select

from serendip.participation.tables import participants
from serendip.participation.tally import read_tally
from tests.support.participant import open_screen


class Crowd:
    def __init__(self, url):
        self._url = url
        self.acknowledged = []
        """For each person who finished: their code, and their answers."""
        self.setbacks = Counter()
        self.stop = threading.Event()

    def take_part_until_stopped(self, seed):
        rng = random.Random(seed)
        with httpx.Client(timeout=60, verify=False) as client:
            while not self.stop.is_set():
                client.cookies.clear()
                self.acknowledged.append(self._take_part(client, rng))

    def _take_part(self, client, rng):
        screen, answers, steps = self._insist(open_screen, client, self._url), {}, []
        while screen.step != "complete":
            # Being asked again for an acknowledged page would mean that its answers were lost.
            assert screen.step == "picks" or screen.step not in steps
            steps.append(screen.step)
            fields = screen.filled(rng=rng)
            screen = self._insist(screen.submit, **fields)
            answers |= {name: str(value) for name, value in fields.items() if name != "pick"}
        return screen.code, answers

    def _insist(self, request, *arguments, **fields):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                screen = request(*arguments, **fields)
                if screen.status == 200:
                    return screen
                assert screen.status == 503, screen.html
                self.setbacks["outage page"] += 1
            self.setbacks["any"] += 1
            time.sleep(0.05)
        raise AssertionError("the server did not come back")


@contextmanager
def crowd_at(url, people=4):
    crowd = Crowd(url)
    with ThreadPoolExecutor(people) as pool:
        running = [pool.submit(crowd.take_part_until_stopped, seed) for seed in range(people)]
        try:
            yield crowd
        finally:
            crowd.stop.set()
            for person in running:
                person.result()


def assert_nothing_lost_or_doubled(site, study, crowd):
    with site.db.snapshot() as connection:
        rows = connection.execute(select(participants)).all()
        tally = read_tally(connection, study.id)
    stored = {row.code: {name: str(value) for name, value in row.answers.items()} for row in rows}
    assert crowd.acknowledged
    assert stored == dict(crowd.acknowledged)
    assert tally.started == tally.finished == len(rows) == len(crowd.acknowledged)
    arms = Counter(row.arm for row in rows if row.arm)
    assert arms == Counter(tally.assigned_by_arm)
    assert max(arms.values()) - min(arms.values()) <= 1
