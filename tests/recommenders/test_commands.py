import json
import os
import subprocess
import sys
from math import log2

import pytest

from serendip.recommenders.build import PAPER_ALGORITHMS
from tests.recommenders import logs
from tests.support.outside import run_serendip, shared_file


@pytest.fixture
def files(tmp_path, shop_rows):
    return logs.write_csv(tmp_path, *shop_rows)


@pytest.mark.parametrize("algorithm", PAPER_ALGORITHMS)
def test_recommend_prints_what_the_reference_program_prints(tmp_path, algorithm):
    files, users = logs.write_csv(tmp_path, *logs.zipf_log(2500, 130, 200)), [f"u{n}" for n in range(1, 7)]
    reference = [sys.executable, shared_file("reference/recommenders.py"), *files[1::2], algorithm, *users]
    expected = json.loads(subprocess.run(reference, capture_output=True, check=True).stdout)
    asked = [f"--user={user}" for user in users]

    done = run_serendip(
        "recommend", *files, "--algorithm", algorithm, *asked, "--top=5", "--unfiltered", "--json"
    )

    assert json.loads(done.stdout) == {
        user: [pick | {"score": pytest.approx(pick["score"], rel=1e-6)} for pick in picks]
        for user, picks in expected.items()
    }


def test_recommend_prints_a_table_and_says_when_it_sampled(files):
    done = run_serendip(
        "recommend", *files, "--algorithm=ser_cf", "--user=u1", "--top=2", "--set=co_clickers=8"
    )

    header, *rows = (line.split() for line in done.stdout.splitlines())
    assert header == ["user", "item_id", "score", "name"]
    assert [(row[0], row[3:]) for row in rows] == [("u1", ["Item", row[1]]) for row in rows[:2]]
    assert "Ser-CF sampled 8 co-clickers" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recommend", "--algorithm=hot", "--user=nobody"], "The user 'nobody' has no clicks"),
        (["recommend", "--algorithm=best", "--user=u1"], "'best' is not one of"),
        (["recommend", "--algorithm=hot", "--user=u1", "--set=neighbours=0"], "--set neighbours"),
        (["evaluate", "--split-at=2020-01-01"], "no clicks before 2020-01-01"),
        (["evaluate", "--url=http://127.0.0.1:port"], "not a valid URL"),
    ],
)
def test_bad_input_gets_a_message(files, arguments, message):
    done = run_serendip(*arguments, *files, check=False)

    assert done.returncode != 0
    assert message in done.stderr
    assert done.stdout == ""


def test_evaluate_worked_on_paper(tmp_path):
    """Before the split HOT's order is a, b, c, d. Afterwards d is the most clicked, which must not leak."""
    early = ["pa", "pb", "pc", "pd", "qa", "qb", "qc", "ra", "rb", "sa", "td"]
    late = ["sc", "sd", "sd", "sd", "sa", "re", "qa", "nd"]
    clicks = [(*pair, logs.at(day)) for day, pairs in ((0, early), (5, late)) for pair in pairs]
    files = logs.write_csv(tmp_path, {item: ("d", item) for item in "abcde"}, clicks)

    done = run_serendip("evaluate", *files, "--algorithm=hot", "--top=2", "--hold-out=0.3", "--json")

    result = json.loads(done.stdout)
    assert (result["training_clicks"], result["held_out_clicks"], result["users"]) == (11, 8, 2)
    hot = result["arms"]["hot"]
    assert (hot["hit_rate"], hot["user_coverage"], hot["item_coverage"]) == (0.5, 1, 0.6)
    assert hot["ndcg"] == pytest.approx((1 / log2(3)) / (1 + 1 / log2(3)) / 2)


def test_evaluate_takes_every_kind_of_arm(files, tmp_path, shop_rows, plugins, remote):
    future = [f"{user},{item}\n" for user, item, time in shop_rows[1] if time >= logs.at(45)]
    (tmp_path / "oracle.csv").write_text("user_id,item_id\n" + "".join(future))
    outside = ["--plugin=als,factors=8", "--plugin=moody,mood=unknown", f"--url={remote.url}"]
    outside += ["--precomputed", tmp_path / "oracle.csv"]
    path = {"PYTHONPATH": os.pathsep.join(map(str, plugins))}

    done = run_serendip("evaluate", *files, *outside, "--split-at=2024-02-15", "--users=100", env=path)

    header, *rows = (line.split() for line in done.stdout.splitlines()[2:])
    arms = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    hits = {name: float(arm["hit_rate"]) for name, arm in arms.items()}
    assert list(arms)[6:] == ["als,factors=8", "moody,mood=unknown", "file", "http"]
    assert arms["file"]["ndcg"] == arms["http"]["user_coverage"] == "1.0000"
    assert min(hits["hot"], hits["rel_cf"], hits["ser_cf"], hits["als,factors=8"]) > hits["random"]
    assert (hits["moody,mood=unknown"], arms["moody,mood=unknown"]["novelty"]) == (0, "-")
    assert "failed for 100 users (unknown_item)" in done.stderr
