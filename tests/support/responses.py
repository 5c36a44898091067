"""Studies that already have responses, and their files without a web server."""

import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from serendip.accounts.actor import OPERATOR
from serendip.design.document import design_to_data, revise
from serendip.design.paper import paper_design
from serendip.jobs.running import run_now
from serendip.participation.simulated import store_simulated
from serendip.results.downloads import exported_responses, latest_report
from serendip.results.storage import Pending
from serendip.results.tasks import HANDLERS
from serendip.stats.simulation import simulate
from tests.support.shop import ITEMS
from tests.support.study import open_study

FIRST_DAY = datetime(2026, 3, 2, 9, tzinfo=UTC)


def quick_design(**changes):
    """The paper's, with a text question and a small bootstrap."""
    data = design_to_data(paper_design())
    comment = {"kind": "text", "name": "comment", "text": "Anything else?", "required": False}
    data["pages"][1]["questions"].append(comment)
    return revise(
        paper_design(), **{"pages": data["pages"], "analysis": data["analysis"] | {"bootstrap": 20}} | changes
    )


def made_up(design, count, seed=1):
    """Of every 20 responses, one stops at the last page and one is a straight line."""
    rng, rows = np.random.default_rng(seed), np.arange(count)
    table = simulate(design, count, seed=seed).drop(columns="comment", errors="ignore")
    table["item_id"] = rng.choice(ITEMS, count)
    table["item_name"] = "Item " + table["item_id"]
    table["history_source"], table["history_size"], table["last_step"] = (
        "log",
        rng.integers(3, 40, count),
        "complete",
    )
    steps = [f"seconds_{page.name}" for page in design.pages]
    table[steps] = rng.lognormal(3.6, 0.4, (count, len(steps))).round(1)
    table["started_at"] = FIRST_DAY + pd.to_timedelta(np.sort(rng.gamma(2, 86_400, count)).round(), "s")
    table["finished_at"] = table["started_at"] + pd.to_timedelta(table[steps].sum(axis=1).round(), "s")

    last = design.page_order[-1]
    table.loc[rows % 20 == 7, "last_step"] = last.name
    table.loc[rows % 20 == 7, [*(question.name for question in last.questions), f"seconds_{last.name}"]] = (
        np.nan
    )
    table.loc[rows % 20 == 11, [statement.name for statement in design.statements]] = 4.0
    return table


def add_responses(site, study, table):
    store_simulated(site, study, table.to_dict("records"))


def answered_study(site, count=120, design=None, slug="study", *, actor=OPERATOR):
    study = open_study(site, design or quick_design(), slug, actor=actor, simulated=True)
    add_responses(site, study, made_up(study.design, count))
    return study


def obtain(site, attempt):
    """Runs the jobs that a download waits for, and returns its bytes."""
    while isinstance(outcome := attempt(), Pending):
        run_now(site, outcome.job_id, HANDLERS)
    with outcome.file as file:
        return file.read()


def report_json(site, study):
    attempt = latest_report(site, OPERATOR, study, study.design.analysis, "json", keep=False)
    return json.loads(obtain(site, attempt))


def export(site, study, format="csv", identify=False):
    return obtain(site, exported_responses(site, OPERATOR, study, format, identify=identify))


def stored_files(site):
    return [
        path for name in ("reports", "scratch") for path in site.folder(name).rglob("*") if path.is_file()
    ]
