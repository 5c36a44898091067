"""A whole import into the database, finding items afterwards, and the demo's first start."""

import tempfile
import time
import timeit
from pathlib import Path

import psutil

from bench.figures import Figure, run
from bench.importing import _PLAIN, best_of, write_shop
from serendip.datasets.dataset import load_dataset
from serendip.datasets.items import cards, search_items
from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from tests.support.outside import run_serendip
from tests.support.server import Server, environment_of

_IMPORT = """
import tempfile
from serendip.accounts.actor import OPERATOR
from serendip.datasets.importing import import_dataset
from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from serendip.tabular.options import Source
site = open_site(Settings(data_dir=tempfile.mkdtemp(dir=clicks.parent), database_url=None))
def work():
    return import_dataset(site, OPERATOR, "shop", Source(clicks), Source(catalog)).contents.clicks
"""


def against_pyarrow(files: tuple[Path, Path], repeats: int) -> list[Figure]:
    plain, ours = (best_of(repeats, code, files) for code in (_PLAIN, _IMPORT))
    name, detail = (
        f"Reading and storing {ours['rows']:,} clicks",
        f"{ours['cpu']:.2f} against {plain['cpu']:.2f} CPU-s",
    )
    return [
        Figure(
            f"{name}, over pyarrow plus factorising", ours["cpu"] / plain["cpu"], at_most=2, detail=detail
        ),
        Figure(f"{name}: peak memory", ours["peak"], "GB", at_most=2),
    ]


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def importing(folder: Path, clicks: Path, catalog: Path) -> list[Figure]:
    settings = Settings(data_dir=folder / "import", database_url=None)
    command = ("dataset", "import", "shop", "--catalog", catalog, "--clicks", clicks, "--no-build")
    cpu, start = _children_cpu(), time.perf_counter()
    run_serendip(*command, env=environment_of(settings))
    seconds, detail = time.perf_counter() - start, f"{_children_cpu() - cpu:.1f} CPU-s"
    site = open_site(settings)
    dataset = load_dataset(site, "shop")
    lookups = {
        "One item's card": lambda: cards(site, dataset.id, ["7"]),
        "A search that fills a page": lambda: search_items(site, dataset.id, "product 12"),
        "A search that finds nothing": lambda: search_items(site, dataset.id, "teapot"),
    }
    return [
        Figure(
            f"`serendip dataset import --no-build`, {dataset.contents.clicks:,} clicks",
            seconds,
            "s",
            detail=detail,
        ),
        *(
            Figure(
                f"{name}, of {dataset.contents.items:,} items", min(timeit.repeat(call, number=20)) * 50, "ms"
            )
            for name, call in lookups.items()
        ),
    ]


def demo(folder: Path) -> list[Figure]:
    settings, figures = Settings(data_dir=folder / "demo", database_url=None), []
    for name in ("first start, with no compiled kernels", "second start"):
        start = time.perf_counter()
        with Server(settings, command="demo", env={"NUMBA_CACHE_DIR": str(folder / "kernels")}) as server:
            seconds, cpu = (
                time.perf_counter() - start,
                sum(psutil.Process(server.process.pid).cpu_times()[:2]),
            )
        figures.append(
            Figure(f"`serendip demo`, {name}", seconds, "s", at_most=60, detail=f"{cpu:.1f} CPU-s")
        )
    return figures


def measure(quick: bool) -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = write_shop(folder, 1_000_000 if quick else 10_000_000)
        return [*against_pyarrow(files, 1 if quick else 3), *importing(folder, *files), *demo(folder)]


if __name__ == "__main__":
    run(measure)
