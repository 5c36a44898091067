"""The report on the public Taobao file, against the time that R takes for the numbers alone."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.figures import Figure, run
from serendip.tabular.options import Source
from serendip.tabular.responses import read_responses

SHARED = (Path(__file__).parents[1] / os.environ.get("SERENDIP_TEST_DATA", "../shared")).resolve()
TAOBAO = SHARED / "data/taobao-serendipity/umap2020_TSD_Wang.csv"
NAMES = {"html": "HTML", "pdf": "PDF", "docx": "Word", "xlsx": "Excel", "zip": "Bundle", "json": "JSON"}


def cpu_seconds(*command: object) -> float:
    """Of the whole process, start-up included."""
    before = os.times()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(quick: bool) -> list[Figure]:
    """The quick run leaves out R, which takes over a minute."""
    responses = read_responses(Source(TAOBAO)).table
    size = f"{len(responses):,} responses"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        analyze = (sys.executable, "-m", "serendip", "analyze", TAOBAO, "--out")
        ours = {
            format: min(cpu_seconds(*analyze, folder / f"report.{format}") for _ in range(1 if quick else 3))
            for format in NAMES
        }
        figures = [Figure(f"`analyze` to {NAMES[format]}, {size}", ours[format], "CPU-s") for format in ours]
        if quick:
            return figures
        responses.to_csv(folder / "responses.csv", index=False)
        theirs = cpu_seconds(
            "Rscript", SHARED / "reference/analysis.R", folder / "responses.csv", folder / "r.json", 500
        )
    detail = f"{ours['html']:.2f} against {theirs:.1f} CPU-s"
    name = f"HTML report against R's numbers alone, {size}"
    return [Figure(name, theirs / ours["html"], at_least=10, detail=detail), *figures]


if __name__ == "__main__":
    run(measure)
