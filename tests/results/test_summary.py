from collections import Counter
from statistics import median

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.accounts.actor import OPERATOR
from serendip.design.questionnaire import Number
from serendip.results import summary as summary_module
from serendip.results.summarising import distribution
from serendip.results.summary import watch
from serendip.worker.loop import run_pending
from tests.support.responses import add_responses, answered_study, made_up
from tests.support.study import open_study


@pytest.mark.both_databases
def test_the_summary_agrees_with_a_plain_count(site):
    study = answered_study(site, 100)
    rows = made_up(study.design, 100).to_dict("records")
    finished = [row for row in rows if row["last_step"] == "complete"]
    watch(site, OPERATOR, study)
    run_pending(site)
    monitor = watch(site, OPERATOR, study).monitor
    summary = monitor.summary

    assert (monitor.started, monitor.finished, summary.usable) == (100, 95, 90)
    assert {arm.name: arm.finished for arm in monitor.arms} == Counter(row["algorithm"] for row in finished)
    assert [(step.name, step.passed, step.waiting) for step in summary.funnel] == [
        ("picks", 100, 0),
        ("perceptions", 100, 0),
        ("background", 100, 0),
        ("cei", 95, 5),
    ]
    assert summary.median_seconds == median((r["finished_at"] - r["started_at"]).seconds for r in finished)
    assert [(flag.name, flag.count) for flag in summary.flags] == [("straight_line", 5)]
    for point in summary.recruitment:
        assert point.started == sum(row["started_at"] <= point.at for row in rows)
        assert point.finished == sum(row["finished_at"] <= point.at for row in finished)
    assert (summary.recruitment[-1].started, summary.recruitment[-1].finished) == (100, 95)
    counted = {
        row.question: {a.name: a.count for a in row.answers if a.count} for row in summary.distributions
    }
    assert counted["cei_2"] == Counter(str(int(row["cei_2"])) for row in finished)
    assert counted["gender"] == Counter(row["gender"] for row in rows)


@pytest.mark.both_databases
def test_a_stale_summary_says_so_and_rests_before_the_next(site, monkeypatch):
    study = open_study(site, simulated=True)
    empty = watch(site, OPERATOR, study)
    assert (empty.monitor.current, empty.job_id) == (True, None)

    add_responses(site, study, made_up(study.design, 1))
    first, second = watch(site, OPERATOR, study), watch(site, OPERATOR, study)
    assert (first.monitor.current, first.monitor.summary) == (False, None)
    assert first.job_id == second.job_id
    run_pending(site)
    assert watch(site, OPERATOR, study).monitor.current

    add_responses(site, study, made_up(study.design, 2))
    monkeypatch.setattr(summary_module, "REST_FACTOR", 10**6)
    resting = watch(site, OPERATOR, study)
    assert (resting.monitor.started, resting.monitor.summary.started) == (3, 1)
    assert (resting.monitor.current, resting.job_id) == (False, None)
    assert watch(site, OPERATOR, study, at_once=True).job_id
    run_pending(site)
    assert watch(site, OPERATOR, study).monitor.summary.started == 3


@given(st.lists(st.floats(-1e15, 1e15), min_size=1), st.booleans())
def test_a_histogram_counts_every_answer_in_a_few_bins(answers, whole):
    question = Number(name="amount", text="How much?", minimum=-1e15, maximum=1e15, whole=whole)
    values = pd.Series(answers).round() if whole else pd.Series(answers)
    bins = distribution(values, question).answers
    assert sum(bin.count for bin in bins) == len(answers)
    assert len(bins) <= 9
