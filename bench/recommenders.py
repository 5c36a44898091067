"""Building and serving, side by side with `implicit`'s CosineRecommender(K=100) at equal threads.

Both sides start from the same table, or the same CSV files, and use all cores. Times are wall times: the
best of a few runs on all but the largest log.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bench import recommenders_peer as peer
from bench.figures import Figure, run
from serendip.design.arms import Arm, ModelSettings
from serendip.recommenders.arms.base import Request
from serendip.recommenders.arms.built_in import BUILT_IN
from serendip.recommenders.build import PAPER_ALGORITHMS, build_model, model_in_memory
from serendip.recommenders.lineup import Lineup, warm_up
from serendip.recommenders.model import Model
from serendip.recommenders.sampling import SAMPLED_CO_CLICKERS
from serendip.recommenders.workers import Threads
from serendip.tabular.options import Source
from serendip.tabular.shop import read_shop

ROOT = Path(__file__).parents[1]
JOURNEY = ROOT / os.environ.get("SERENDIP_TEST_DATA", "../shared") / "data" / "complete-journey"
THREADS = Threads().count
LARGE = 5_000_000
USERS_SERVED = 300

BUILD_FROM_FILES = """
import sys
from pathlib import Path
from serendip.recommenders.build import build_model
from serendip.tabular.options import Source
from serendip.tabular.shop import read_shop

catalog, clicks, folder = map(Path, sys.argv[1:])
shop = read_shop(Source(clicks), Source(catalog))
build_model(shop.catalog, shop.clicks, folder)
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def measure(quick: bool) -> list[Figure]:
    warm_up()
    figures = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        if JOURNEY.exists() and not quick:
            files = JOURNEY / "catalog.csv.gz", JOURNEY / "clicks.csv.gz"
            figures += _compare("Complete Journey", files, folder / "journey", all_four_within=1)
        for clicks in (100_000,) if quick else (100_000, 1_000_000, 10_000_000):
            files, label = _generate(clicks, folder), f"{clicks / 1e6:g}M generated clicks"
            figures += _compare(
                label, files, folder / str(clicks), all_four_within=3 if clicks < LARGE else None
            )
    return figures


def _generate(clicks, folder):
    """Zipf items, log-normal users with 50 clicks on average, 300 categories, 90 days."""
    generator, users, items = np.random.default_rng(2019), clicks // 50, min(clicks // 50, 100_000)
    activity, appeal = generator.lognormal(0, 1, users), generator.permutation(1 / np.arange(1, items + 1))
    category = generator.integers(0, 300, items)
    catalog = {
        "item_id": np.arange(items),
        "name": np.arange(items),
        "category": category,
        "domain": category % 30,
    }
    log = {
        "user_id": generator.choice(users, clicks, p=activity / activity.sum()),
        "item_id": generator.choice(items, clicks, p=appeal / appeal.sum()),
        "timestamp": np.datetime64("2024-01-01T00:00:00") + generator.integers(0, 90 * 86_400, clicks),
    }
    files = folder / "catalog.csv", folder / "clicks.csv"
    for columns, file in zip((catalog, log), files, strict=True):
        pyarrow.csv.write_csv(pa.table(columns), file)
    return files


def _compare(label, files, folder, all_four_within):
    shop = read_shop(Source(files[1]), Source(files[0]))
    tables, large = (shop.catalog, shop.clicks), len(shop.clicks) > LARGE
    runs = 1 if large else 3
    users, items = (shop.clicks[name].chunk(0) for name in ("user_id", "item_id"))

    def fit_peer():
        matrix = peer.clicked_matrix(users.indices.to_numpy(), items.indices.to_numpy())
        return matrix, peer.fit_cosine(matrix, THREADS)

    theirs, (matrix, cosine) = _best(fit_peer, runs)
    nov_cf = _best(lambda: model_in_memory(*tables, algorithms=["nov_cf"]), runs)[0]
    figures = [_faster(f"{label}: Nov-CF build against implicit", nov_cf, theirs, 2)]
    figures.append(_command(label, files, users[0].as_py(), runs))
    if large:
        figures += _large_build(label, files, folder)
    else:
        ours = _best(lambda: model_in_memory(*tables), runs)[0]
        name, detail = (
            f"{label}: all four arms, in multiples of implicit's time",
            f"{ours:.3g} against {theirs:.3g} s",
        )
        figures.append(Figure(name, ours / theirs, at_most=all_four_within, detail=detail))
        build_model(*tables, folder)
    model = Model.open(folder)
    figures.append(_sampled_against_exact(label, tables, model))
    return figures + _serving(label, model, users.dictionary, matrix, cosine)


def _command(label, files, user_id, runs):
    ours = [
        "-m",
        "serendip",
        "recommend",
        "--catalog",
        files[0],
        "--clicks",
        files[1],
        "--algorithm",
        "nov_cf",
    ]
    sides = [*ours, "--user", user_id, "--json"], ["-m", peer.__name__, *files, user_id, str(THREADS)]
    (ours, printed), (theirs, _) = (_best(lambda side=side: _python(*side), runs) for side in sides)
    if user_id not in json.loads(printed):
        raise RuntimeError(f"serendip recommend printed {printed}")
    return _faster(f"{label}: serendip recommend, files to answer", ours, theirs, 1.5)


def _large_build(label, files, folder):
    seconds, kilobytes = _best(lambda: _python("-c", BUILD_FROM_FILES, *files, folder), 1)
    exact = "Ser-CF exact" if Model.open(folder).record["ser_cf"]["exact"] else "Ser-CF sampled"
    return [
        Figure(f"{label}: files to a stored model of all four arms", seconds, "s", detail=exact),
        Figure(f"{label}: peak memory of that", int(kilobytes) * 1024 / 1e9, "GB", at_most=4),
    ]


def _sampled_against_exact(label, tables, exact):
    """Against a whole exact model, which checks the agreement that a sampled model records of itself."""
    if not exact.record["ser_cf"]["exact"]:
        raise RuntimeError(f"{label}: the default model is not exact, so there is nothing to compare with")
    settings = ModelSettings(co_clickers=SAMPLED_CO_CLICKERS)
    seconds, sampled = _best(lambda: model_in_memory(*tables, settings, algorithms=["ser_cf"]), 1)
    arms = [BUILT_IN["ser_cf"](model) for model in (exact, sampled)]
    requests = [Request(exact.history(user), 1) for user in exact.users]
    picks = [[[item for item, _ in arm.rank(request)] for arm in arms] for request in requests]
    same = [ours == theirs for ours, theirs in picks if ours]
    recorded = sampled.record["ser_cf"]["agreement"]
    detail = f"all {len(same):,} users; built in {seconds:.3g} s, recording {recorded:.1%}"
    return Figure(
        f"{label}: Ser-CF picks kept if sampled", 100 * np.mean(same), "%", at_least=95, detail=detail
    )


def _serving(label, model, user_ids, matrix, cosine):
    """From a user to their best item; our side also looks both ids up as text."""
    rows = np.random.default_rng(1).integers(len(user_ids), size=USERS_SERVED).tolist()
    ids, knn = user_ids.take(rows).to_pylist(), peer.UserKnn(matrix)
    lineup = Lineup(model, [Arm(name=name, algorithm=name) for name in PAPER_ALGORITHMS])

    def each(function, arguments):
        return 1e6 * _best(lambda: list(map(function, arguments)), 5)[0] / USERS_SERVED

    def ours(algorithm):
        arm = lineup.recommenders[algorithm]
        return each(lambda user: arm.recommend(Request(model.history(user), 1)), ids)

    def participant(turn):
        history = model.history(ids[turn])
        arm = PAPER_ALGORITHMS[turn % 4]
        picks = lineup.recommend(arm, history) if lineup.can_serve(history) else lineup.fallback(history)
        lineup.measures(history, [pick.item_id for pick in picks])

    theirs = each(lambda row: cosine.recommend(row, matrix[row], N=1), rows)
    return [
        _faster(f"{label}: one Nov-CF pick against implicit", ours("nov_cf"), theirs, 1, "µs"),
        _faster(f"{label}: one Ser-CF pick against implicit", ours("ser_cf"), theirs, 1, "µs"),
        _faster(
            f"{label}: one Rel-CF pick against SciPy", ours("rel_cf"), each(knn.recommend, rows), 1, "µs"
        ),
        Figure(
            f"{label}: eligibility, pick and measures", each(participant, range(USERS_SERVED)) / 1000, "ms"
        ),
    ]


def _faster(name, ours, theirs, at_least, unit="s"):
    sides = (f"{side:,.0f}" if side >= 100 else f"{side:.3g}" for side in (ours, theirs))
    return Figure(name, theirs / ours, at_least=at_least, detail=f"{' against '.join(sides)} {unit}")


def _best(function, runs):
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def _python(*arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        check=True,
        cwd=ROOT,
    ).stdout


if __name__ == "__main__":
    run(measure)
