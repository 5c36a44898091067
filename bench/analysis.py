"""The analysis beside R with lavaan and beside a semopy loop, and how it grows with the responses."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bench.figures import Figure, run
from serendip.design.document import design_to_data, revise
from serendip.design.model_syntax import parse_model
from serendip.design.paper import PUBLISHED_MODEL, paper_design
from serendip.design.study import StudyDesign
from serendip.stats.analysis import analyse
from serendip.stats.cases import Cases
from serendip.stats.path_models import main_model
from serendip.stats.screening import screen
from serendip.stats.sem.estimation import fit_model
from serendip.stats.simulation import simulate

SHARED = (Path(__file__).parents[1] / os.environ.get("SERENDIP_TEST_DATA", "../shared")).resolve()
FOUR_ARMS = SHARED / "data" / "taobao-serendipity" / "four-arm-study.csv"
ANALYZE = (sys.executable, "-m", "serendip", "analyze")


def measure(quick: bool) -> list[Figure]:
    samples = 50 if quick else 500
    design = paper_design()
    design = revise(design, analysis=design_to_data(design)["analysis"] | {"bootstrap": samples})
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        figures = _growth(design, 20_000 if quick else 100_000, Path(folder))
        if FOUR_ARMS.exists():
            figures += _against_r(design, Path(folder), targets=not quick)
        else:
            print(f"Left out the comparison with R: {FOUR_ARMS} is missing.", file=sys.stderr)
        return [*figures, _against_semopy(design)]


def _against_r(design: StudyDesign, folder: Path, targets: bool) -> list[Figure]:
    """R does its four bootstraps. Serendip does those and everything else in its report."""
    samples, out = design.analysis.bootstrap, folder / "report.json"
    peer, _ = _cost("Rscript", SHARED / "reference" / "analysis.R", FOUR_ARMS, folder / "r.json", samples)
    inside = _best(lambda: analyse(pd.read_csv(FOUR_ARMS, dtype={"participant": str}), design))
    command = min(_cost(*ANALYZE, FOUR_ARMS, "--out", out, "--bootstrap", samples)[0] for _ in range(3))
    return [
        Figure(name, peer / ours, at_least=target if targets else None, detail=_sides(ours, peer))
        for name, ours, target in (
            (f"Analysis with bootstraps of {samples}, in process, against R", inside, 100),
            ("`serendip analyze --out report.json`, start-up included, against R", command, 15),
        )
    ]


def _against_semopy(design: StudyDesign) -> Figure:
    import semopy

    cases, spec = Cases.of(simulate(design, 2348), design), parse_model(PUBLISHED_MODEL)
    table = pd.DataFrame(cases.matrix(spec.observed), columns=spec.observed)

    def loop() -> None:
        model, rng = semopy.Model(PUBLISHED_MODEL), np.random.default_rng(1)
        for _ in range(design.analysis.bootstrap):
            model.fit(table.iloc[rng.integers(len(table), size=len(table))], clean_slate=True)

    ours, peer = _best(lambda: main_model(cases, fit_model(cases, spec))), _best(loop, 1)
    name = f"One bootstrap of {design.analysis.bootstrap} at 2,348 responses, against a semopy loop"
    return Figure(name, peer / ours, detail=_sides(ours, peer))


def _growth(design: StudyDesign, large: int, folder: Path) -> list[Figure]:
    """A tenth of the rows answer at random, so that the outlier rule has to go all the way to its limit."""
    table, rng = simulate(design, large), np.random.default_rng(1)
    statements, careless = [statement.name for statement in design.statements], table.index % 10 == 0
    table.loc[careless, statements] = rng.integers(1, 6, (careless.sum(), len(statements)))
    table.to_csv(folder / "large.csv", index=False)
    seconds, megabytes = _cost(*ANALYZE, folder / "large.csv", "--out", folder / "large.json")
    figures = [
        Figure(f"Memory at {large:,} responses", megabytes, "MB", at_most=1000, detail=f"{seconds:.1f} CPU-s")
    ]
    for name, work in (("Analysis", analyse), ("Screening with outlier removal", screen)):
        tenth, whole = (_best(lambda w=work, n=n: w(table.head(n), design)) for n in (large // 10, large))
        detail = _sides(whole, tenth)
        figures.append(
            Figure(f"{name}: {large:,} responses against a tenth", whole / tenth, at_most=12, detail=detail)
        )
    return figures


def _sides(first: float, second: float) -> str:
    return f"{first:.3g} against {second:.3g} CPU-s"


def _best(work: Callable[[], object], runs: int = 3) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(runs))


def _cost(*command: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a program."""
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    run(measure)
