"""Importing a click log, against a plain pyarrow read that also factorises the ids."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from bench.figures import Figure, run

_PLAIN = """
from pyarrow import csv
import pyarrow as pa, pyarrow.compute
def work():
    ids = dict.fromkeys(["user_id", "item_id"], pa.string())
    table = csv.read_csv(clicks, convert_options=csv.ConvertOptions(column_types=ids))
    return [len(table[name].dictionary_encode()) for name in ids][0]
"""
_OURS = """
from serendip.tabular.options import Source
from serendip.tabular.shop import read_shop
def work():
    return len(read_shop(Source(clicks), Source(catalog), lambda share, step: reports.append(share)).clicks)
"""
# Not getrusage, whose peak memory a child inherits from its parent.
_TIMED = """
import json, re, sys, time
from pathlib import Path
clicks, catalog, reports = Path(sys.argv[1]), Path(sys.argv[2]), []
{}
cpu, wall = time.process_time(), time.perf_counter()
rows = work()
cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
peak = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9
print(json.dumps(dict(cpu=cpu, wall=wall, rows=rows, peak=peak, reports=len(reports))))
"""


def write_shop(folder: Path, count: int) -> tuple[Path, Path]:
    random = np.random.default_rng(1)
    users, items = count // 50, count // 100
    seconds = np.sort(random.integers(1_700_000_000, 1_710_000_000, count))
    log = {
        "user_id": random.integers(0, users, count),
        "item_id": (items * random.random(count) ** 3).astype(int),
        "timestamp": pa.array(seconds, pa.timestamp("s")),
    }
    csv.write_csv(pa.table(log), folder / "clicks.csv")
    lines = (f"{item},Product {item},Category {item % 300},{item % 90}.99\n" for item in range(items))
    (folder / "catalog.csv").write_text("item_id,name,category,price\n" + "".join(lines))
    return folder / "clicks.csv", folder / "catalog.csv"


def best_of(repeats: int, code: str, files: tuple[Path, Path]) -> dict[str, float]:
    command = [sys.executable, "-c", _TIMED.format(code), *map(str, files)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return {key: (max if key == "peak" else min)(each[key] for each in runs) for key in runs[0]}


def measure(quick: bool) -> list[Figure]:
    count = 1_000_000 if quick else 10_000_000
    with tempfile.TemporaryDirectory() as folder:
        files = write_shop(Path(folder), count)
        plain, ours = (best_of(1 if quick else 3, code, files) for code in (_PLAIN, _OURS))
    if not ours["rows"] == plain["rows"] == count:
        raise RuntimeError(f"{ours['rows']} and {plain['rows']} of {count} clicks were read")
    name = f"Reading {count:,} clicks"
    ratios = [
        Figure(
            f"{name} and their catalogue, over pyarrow plus factorising ({unit})",
            ours[key] / plain[key],
            at_most=2,
            detail=f"{ours[key]:.2f} against {plain[key]:.2f} s",
        )
        for key, unit in (("cpu", "CPU"), ("wall", "wall clock"))
    ]
    detail = f"pyarrow: {plain['peak']:.2f} GB; {ours['reports']} progress reports"
    return [*ratios, Figure(f"{name}: peak memory", ours["peak"], "GB", at_most=2, detail=detail)]


if __name__ == "__main__":
    run(measure)
