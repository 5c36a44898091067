"""A whole invited participant on Complete Journey against the same survey in oTree, by server CPU."""

import random
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
from sqlalchemy import Text, cast, insert, literal, select, true, update

from bench.driver import crowd
from bench.figures import Figure, run
from bench.otree_peer import otree_server
from serendip.accounts.actor import OPERATOR
from serendip.accounts.tokens import create_token
from serendip.datasets.importing import import_dataset
from serendip.datasets.models import ensure_model, request_model
from serendip.design.arms import ModelSettings
from serendip.infra.settings import Settings
from serendip.infra.site import Site, open_site
from serendip.jobs.queue import get_job
from serendip.participation.invitations import Invitee, invite, users_of_log
from serendip.participation.tables import participants, tallies
from serendip.participation.tally import read_tally
from serendip.studies.study import Study
from serendip.tabular.options import Source
from tests.support.outside import shared_file
from tests.support.postgres import new_database, postgres_binaries, running_cluster
from tests.support.server import Server
from tests.support.study import open_study

AT_ONCE = 8
WARM_UP = 40
_study_numbers = count()


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    per_second: float

    def __str__(self) -> str:
        return f"{self.cpu_ms:.1f} ms, {self.per_second:.0f}/s"


def cpu_seconds(roots: list[int]) -> float:
    """Of these processes and all that they have started."""
    total = 0.0
    for root in map(psutil.Process, roots):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


def cost_of(urls: list[str], roots: list[int]) -> Cost:
    crowd(urls[:WARM_UP], AT_ONCE)
    people = len(urls) - WARM_UP
    cpu, started = cpu_seconds(roots), time.perf_counter()
    crowd(urls[WARM_UP:], AT_ONCE)
    seconds = time.perf_counter() - started
    return Cost((cpu_seconds(roots) - cpu) * 1000 / people, people / seconds)


def invitations(site: Site, study: Study, people: int) -> list[str]:
    invitees = [Invitee(user) for user in users_of_log(site, study, people)]
    return [invitation.path for invitation in invite(site, OPERATOR, study, invitees)]


def new_study(site: Site) -> Study:
    return open_study(site, slug=f"load-{next(_study_numbers)}")


@contextmanager
def settled_server(site: Site, workers: int) -> Iterator[Server]:
    with Server(site.settings, workers=workers, env={"SERENDIP_STARTS_PER_MINUTE": "1000000"}) as server:
        # Job workers start a moment after the server, and their imports are no participant's cost.
        before = 0.0
        while (used := cpu_seconds([server.process.pid])) - before > 0.1:
            before = used
            time.sleep(2)
        yield server


def our_cost(site: Site, study: Study, server: Server, people: int, database: list[int]) -> Cost:
    urls = [server.url + path for path in invitations(site, study, people + WARM_UP)]
    return cost_of(urls, [server.process.pid, *database])


def fill_with_copies(site: Site, study: Study, rows: int) -> None:
    """Copies of one real response, each with ids of its own."""
    numbers = select(literal(1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < rows))
    model = select(participants).where(participants.c.study_id == study.id).limit(1).subquery()
    own = literal("copy-") + cast(numbers.c.n, Text)
    names = [column.name for column in participants.c if column.name != "id"]
    copies = select(
        *(own.label(name) if name in ("code", "external_id") else model.c[name] for name in names)
    )
    counts = {"started": tallies.c.started + rows, "finished": tallies.c.finished + rows}
    with site.db.write() as connection:
        connection.execute(
            insert(participants).from_select(names, copies.select_from(model.join(numbers, true())))
        )
        connection.execute(update(tallies).where(tallies.c.study_id == study.id).values(counts))
    with site.db.read() as connection:
        # Or the database would still be putting these rows away while participants are measured.
        settle = (
            ["PRAGMA wal_checkpoint(TRUNCATE)"] if site.db.is_sqlite else ["VACUUM ANALYZE", "CHECKPOINT"]
        )
        for statement in settle:
            connection.exec_driver_sql(statement)


def growth(site: Site, server: Server, people: int, rows: int, database: list[int], name: str) -> Figure:
    study = new_study(site)
    empty = our_cost(site, study, server, people, database)
    fill_with_copies(site, study, rows)
    full = our_cost(site, study, server, people, database)
    title = f"Participant's cost with {rows:,} stored responses against none, {name}"
    return Figure(
        title,
        full.cpu_ms / empty.cpu_ms,
        at_most=1.25,
        detail=f"{full.cpu_ms:.1f} against {empty.cpu_ms:.1f} ms",
    )


def rush(site: Site, server: Server, reported: Study, people: int, name: str) -> list[Figure]:
    """Everyone is in progress at once, first on an idle server and then beside a report and a build."""

    def waits_of_a_crowd(meanwhile: threading.Event) -> list[float]:
        study, everyone_is_in, mine = (
            new_study(site),
            threading.Barrier(people, meanwhile.set),
            threading.local(),
        )

        def think() -> None:
            mine.pages = getattr(mine, "pages", 0) + 1
            if mine.pages == 2:
                everyone_is_in.wait(300)
            time.sleep(random.uniform(0, people / 100))

        waits = crowd(
            [server.url + path for path in invitations(site, study, people)], people, think, people / 100
        )
        with site.db.read() as connection:
            if read_tally(connection, study.id).finished != people:
                raise RuntimeError("a response is missing")
        return waits

    def keep_workers_busy(start: threading.Event, stop: threading.Event) -> None:
        start.wait(300)
        headers = {"authorization": f"Bearer {create_token(site, OPERATOR, 'bench')}"}
        with httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=300) as api:
            build = None
            for seed in count(2):
                if build is None or get_job(site, build).ended:
                    build = request_model(
                        site, OPERATOR, reported.dataset_id, ModelSettings(seed=seed)
                    ).job_id
                report = api.post(f"/studies/{reported.slug}/reports", json={"seed": seed}).raise_for_status()
                api.get(f"/reports/{report.json()['id']}/report.pdf").raise_for_status()
                if stop.is_set():
                    return

    idle = waits_of_a_crowd(threading.Event())
    start, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        jobs = pool.submit(keep_workers_busy, start, stop)
        try:
            busy = waits_of_a_crowd(start)
        finally:
            stop.set()
        jobs.result()

    def summary(waits: list[float]) -> str:
        percentiles = statistics.quantiles([wait * 1000 for wait in waits], n=100)
        return f"median {percentiles[49]:.1f} ms, 99% within {percentiles[98]:.0f} ms"

    title = f"Wait for a page during reports and builds against idle, {people:,} in progress, {name}"
    return [
        Figure(
            title,
            statistics.median(busy) / statistics.median(idle),
            detail=f"{summary(busy)}; idle {summary(idle)}",
        )
    ]


def measure_on(
    name: str, folder: Path, urls: tuple[str | None, str | None], database: list[int], quick: bool
) -> Iterator[Figure]:
    people = 150 if quick else 600
    with otree_server(folder / "otree", urls[0], WARM_UP + (30 if quick else 100)) as (pid, links):
        peer = cost_of(links, [pid, *database])
    site = open_site(Settings(data_dir=folder / "data", database_url=urls[1]))
    shop = shared_file("data/complete-journey")
    dataset = import_dataset(
        site, OPERATOR, "shop", Source(shop / "clicks.csv.gz"), Source(shop / "catalog.csv.gz")
    )
    ensure_model(site, dataset.id, ModelSettings())
    for workers in (1, 2):
        with settled_server(site, workers) as server:
            study = new_study(site)
            ours = our_cost(site, study, server, people, database)
            title = f"oTree's server CPU per participant against ours, {name}, --workers {workers}"
            yield Figure(title, peer.cpu_ms / ours.cpu_ms, at_least=10, detail=f"{peer} against {ours}")
            if workers == 2:
                yield from rush(site, server, study, 200 if quick else 1000, name)
    with settled_server(site, 1) as server:
        yield growth(site, server, people, 20_000 if quick else 1_000_000, database, name)
    site.db.close()


def measure(quick: bool) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from measure_on("SQLite", Path(folder), (None, None), [], quick)
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        cluster = stack.enter_context(running_cluster(postgres_binaries(), durable=True))
        urls = (
            stack.enter_context(new_database(cluster.url)),
            stack.enter_context(new_database(cluster.url)),
        )
        yield from measure_on("Postgres", Path(folder), urls, [cluster.pid], quick)


if __name__ == "__main__":
    run(measure)
