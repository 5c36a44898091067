"""Each dashboard page of a study at 100,000 responses against 1,000, and the memory of an export."""

import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil
from lxml import html

from bench.figures import Figure, run
from serendip.accounts.actor import OPERATOR
from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from serendip.progress import silent
from serendip.results.exporting import export_responses
from serendip.results.reports import request_report
from serendip.results.responses import Selection, list_responses
from serendip.results.summarising import refresh_summary
from serendip.studies.study import load_study
from serendip.web.app import create_app
from serendip.worker.loop import run_pending
from tests.support.postgres import new_database, postgres_binaries, running_cluster
from tests.support.researcher import researcher
from tests.support.responses import answered_study

SMALL = 1000
ROUNDS = 15


def _pages(site, study):
    report = request_report(site, OPERATOR, study, study.design.analysis, keep=True)
    run_pending(site)
    refresh_summary(site, study.id)
    oldest = list_responses(site, OPERATOR, study, Selection(), limit=60)
    code = oldest.responses[0].record["participant"]
    pages = {
        "overview": "",
        "responses": "/responses",
        "oldest responses": f"/responses?before={oldest.cursor}",
        "responses of one arm": "/responses?arm=hot",
        "flagged responses": "/responses?status=flagged",
        "search for an id": f"/responses?search={code}",
        "search for a word that nobody has": "/responses?search=zebra",
        "one response": f"/responses/{code}",
        "reports": "/reports",
        "one report": f"/reports/{report.id}",
        "unchanged HTML report": "/report.html",
        **{tab: f"/{tab}" for tab in ("design", "launch", "recruit", "team", "settings")},
    }
    return {"studies": "/admin"} | {
        name: f"/admin/studies/{study.slug}{path}" for name, path in pages.items()
    }


def _page_ratios(sites, database):
    """The two sizes take turns, so that both meet the same noise."""
    clients = [researcher(site, create_app(site)) for site in sites]
    pages = [_pages(site, load_study(site, "study")) for site in sites]
    medians = {}
    for name in pages[0]:
        seconds = ([], [])
        for _ in range(ROUNDS):
            for client, paths, times in zip(clients, pages, seconds, strict=True):
                began = time.perf_counter()
                client.get(paths[name]).raise_for_status()
                times.append(time.perf_counter() - began)
        medians[name] = [statistics.median(times) * 1000 for times in seconds]
        print(
            f"{database}, {name}: {medians[name][1]:.1f} against {medians[name][0]:.1f} ms", file=sys.stderr
        )
    worst = max(medians, key=lambda name: medians[name][1] / medians[name][0])
    for name, label in (
        ("overview", "Overview"),
        ("responses", "Responses"),
        (worst, f"Worst page ({worst})"),
    ):
        small, large = medians[name]
        detail = f"{large:.1f} against {small:.1f} ms"
        yield Figure(
            f"{label} on {database}, large study against small", large / small, at_most=3, detail=detail
        )

    yield Figure(
        f"Asking again for the HTML report on {database}",
        medians["unchanged HTML report"][1],
        "ms",
        detail="the large study",
    )
    yield _whole_search(clients[1], pages[1]["search for a word that nobody has"], database)


def _whole_search(client, path, database):
    """The page answers after its first stretch. This is the time until it has been through all."""
    began, requests = time.perf_counter(), 0
    while path:
        more = html.fromstring(client.get(path).text).xpath("//tfoot/@data-more")
        path, requests = more and more[0], requests + 1
    seconds = time.perf_counter() - began
    return Figure(
        f"Searching all of the large study on {database}", seconds, "s", detail=f"{requests} requests"
    )


def _export_cost(data_dir, format):
    """In a new process: the memory that the export adds to what its libraries take, and its CPU time."""
    site, process, done = open_site(Settings(data_dir=data_dir)), psutil.Process(), threading.Event()
    resident = [process.memory_info().rss]

    def sample():
        while not done.wait(0.02):
            resident.append(process.memory_info().rss)

    threading.Thread(target=sample).start()
    began = time.process_time()
    try:
        export_responses(site, load_study(site, "study"), format, False, silent)
    finally:
        done.set()
    return (max(resident) - resident[0]) / 2**20, time.process_time() - began


def _export_figures(sites, large):
    for format in ("csv", "parquet", "xlsx", "sav"):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            (base, _), (peak, seconds) = (
                pool.submit(_export_cost, site.settings.data_dir, format).result() for site in sites
            )
        detail = f"{base:.0f} MB at {SMALL:,}; {seconds:.1f} CPU-s"
        yield Figure(f"Memory added by a {format} export of {large:,} responses", peak, "MB", detail=detail)


def _sites(folder, urls, large):
    sites = [open_site(Settings(data_dir=folder / str(n), database_url=url)) for n, url in enumerate(urls)]
    for site, count in zip(sites, (SMALL, large), strict=True):
        answered_study(site, count)
    return sites


def measure(quick: bool) -> list[Figure]:
    large = 10_000 if quick else 100_000
    with tempfile.TemporaryDirectory() as folder:
        sites = _sites(Path(folder, "sqlite"), (None, None), large)
        figures = [*_page_ratios(sites, "SQLite"), *_export_figures(sites, large)]
        if not quick and (programs := postgres_binaries()):
            with (
                running_cluster(programs) as cluster,
                new_database(cluster.url) as one,
                new_database(cluster.url) as other,
            ):
                sites = _sites(Path(folder, "postgres"), (one, other), large)
                figures += _page_ratios(sites, "Postgres")
                for site in sites:
                    site.db.close()
    return figures


if __name__ == "__main__":
    run(measure)
