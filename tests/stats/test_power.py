import json

import numpy as np
import pytest
from statsmodels.stats.power import NormalIndPower

from serendip.cli import build_app
from serendip.design.document import design_to_data, design_to_toml, revise
from serendip.errors import SerendipError
from serendip.stats import planning
from serendip.stats.cases import Cases
from serendip.stats.comparison import compare_arms
from serendip.stats.power import Trial, participants_for, power_at
from serendip.stats.simulation import simulate
from tests.stats.studies import PAPER, only_model, planned
from tests.support.outside import run_serendip

TARGETS = [
    planning.arms_target(PAPER, "satisfaction", size=0.5),
    planning.path_target(PAPER, "novelty", "serendipity"),
    planning.interaction_target(PAPER, "timeliness", "unexpectedness", 0.15),
]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.kind)
def test_the_simulation_and_the_formula_agree(target):
    found = participants_for(PAPER, target, Trial(2000))
    assert found.participants == pytest.approx(planning.needed(PAPER, target), rel=0.15)
    assert found.power == pytest.approx(0.8, abs=0.04)


def test_the_formula_for_arms_is_a_two_sample_test_with_bonferronis_level():
    each = NormalIndPower().solve_power(0.2, alpha=0.05 / 6, power=0.8)
    check = planning.quick_power(PAPER, 2523)[0]
    assert check.needed == pytest.approx(4 * each / 0.96, abs=2)
    assert check.power == pytest.approx(0.8, abs=0.002)


def test_the_power_is_how_often_the_report_would_find_the_difference():
    target = planning.arms_target(PAPER, "satisfaction", ("ser_cf", "hot"), 0.5)
    table = simulate(PAPER, 400 * 240, population=target.population)[["algorithm", "satisfaction"]]
    pool = Cases.of(table, PAPER)
    tests = [
        compare_arms(pool.take(np.arange(pool.n) // 240 == study))["satisfaction"] for study in range(400)
    ]
    found = np.mean(["hot" in test["outperforms"]["ser_cf"] for test in tests])
    assert power_at(PAPER, target, 240, Trial(4000)).power == pytest.approx(found, abs=0.06)


def test_without_an_effect_the_power_is_the_level():
    target = planning.path_target(PAPER, "pur_diversity", "unexpectedness", 0)
    assert power_at(PAPER, target, 300, Trial(3000)).power == pytest.approx(0.05, abs=0.013)


@pytest.mark.parametrize(
    ("design", "kinds"),
    [
        (PAPER, ["arms", "path", "interaction", "interaction", "interaction"]),
        (only_model(""), ["arms"]),
        (only_model("novelty ~ serendipity + age; f =~ cei_1 + cei_2; relevance ~ f"), ["arms", "path"]),
        (planned(moderator="age"), ["arms", "path"]),
        (planned(moderator="relevance"), ["arms", "path", "interaction", "interaction", "interaction"]),
    ],
)
def test_the_quick_check_takes_any_design(design, kinds):
    checks = planning.quick_power(design)
    assert [check.kind for check in checks] == kinds
    assert all(check.power is None and 100 < check.needed < 10_000 for check in checks)


def test_the_command_reads_a_design_and_prints_json(tmp_path):
    two_arms = revise(PAPER, arms=design_to_data(PAPER)["arms"][:2])
    (tmp_path / "design.toml").write_text(design_to_toml(two_arms))
    done = run_serendip(
        "power", "--design", tmp_path / "design.toml", "--arms", "novelty", "--effect", 0.5, "--json"
    )
    [row] = json.loads(done.stdout)
    assert row["participants"] == pytest.approx(2 * 66, abs=12)


def test_the_command_prints_a_table():
    done = run_serendip("power", "--interaction", "curiosity x novelty -> serendipity", "--participants", 200)
    assert "0.048  Curiosity moderating the path from Novelty to Serendipity" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--path", "novelty"], "is not a path"),
        (["--path", "fun -> novelty"], "'fun' is not a Likert item"),
        (["--effect", 0.2], "exactly one of"),
        (["--arms", "novelty", "--between", "hot", "cold"], "two different arms"),
        (["--arms", "novelty", "--effect", 0.001], "at most 100,000 are simulated"),
        (["--path", "serendipity ~ novelty", "--effect", 0.9], "impossible together"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, message):
    with pytest.raises(SerendipError, match=message):
        build_app()(["power", *map(str, arguments)], standalone_mode=False)
