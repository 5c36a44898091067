import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from serendip.cli import build_app
from serendip.design.document import design_to_toml
from serendip.design.paper import paper_design
from serendip.errors import SerendipError
from serendip.report.media import FORMATS
from serendip.stats.simulation import simulate
from tests.report.reading import all_text
from tests.report.studies import own_design
from tests.support.outside import run_serendip, shared_file


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = simulate(paper_design(tipi=True), 200, seed=8).drop(columns="simulated")
    rows.to_csv("answers.csv", index=False)
    return tmp_path


def analyze(*arguments):
    return CliRunner().invoke(build_app(), ["analyze", *map(str, arguments)], catch_exceptions=False)


def report_of(*arguments):
    assert analyze(*arguments, "--out", "report.json").exit_code == 0
    return json.loads(Path("report.json").read_bytes())


def assert_agrees(found, expected, place=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_agrees(found[key], value, f"{place}/{key}")
    elif place == "/trimmed_model/removed":
        assert found == expected
    else:
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-4), place


@pytest.mark.parametrize(
    ("data", "reference"), [("umap2020_TSD_Wang.csv", "taobao"), ("four-arm-study.csv", "four-arm-study")]
)
def test_the_untouched_public_files_match_the_reference(data, reference):
    report = report_of(shared_file(f"data/taobao-serendipity/{data}"))
    assert_agrees(report, json.loads(shared_file(f"reference/{reference}.expected.json").read_bytes()))
    assert all(
        path["ci"][0] < path["estimate"] < path["ci"][1] for path in report["path_model"]["paths"].values()
    )


def test_one_run_writes_every_format_and_prints_the_findings(folder, chinese_font):
    outs = [word for format in FORMATS for word in ("--out", f"report.{format.upper()}")]
    done = run_serendip("analyze", "answers.csv", "--title", "惊喜 $x$", *outs)
    assert "- Serendipity " in done.stdout
    assert {path.name for path in folder.iterdir()} == {"answers.csv", *outs[1::2]}
    for format in ("html", "pdf", "docx", "xlsx"):
        assert "惊喜 $x$" in all_text(format, (folder / f"report.{format.upper()}").read_bytes())


def test_options_reach_the_analysis(folder):
    (folder / "model.lav").write_bytes("\ufeff# mine\r\nsatisfaction ~ serendipity + novelty\r\n".encode())
    options = (
        "--bootstrap 50 --seed 7 --outliers p001 --moderator openness --pairwise-test dunn --correction holm"
    )
    report = report_of("answers.csv", "--model", "model.lav", "--cfa", "curiosity", *options.split())
    assert list(report["path_model"]["paths"]) == ["serendipity -> satisfaction", "novelty -> satisfaction"]
    assert report["path_model"]["bootstrap"]["samples"] == 50
    assert report["moderation"]["moderator"] == "openness"
    assert "openness" in report["multi_group"]
    assert "curiosity" in report["cfa"]
    assert report["outliers"]["rule"] == "p001"
    assert [report["settings"][key] for key in ("seed", "pairwise_test", "correction")] == [7, "dunn", "holm"]


def test_a_design_file_sets_the_plan_and_changes_to_it_are_departures(folder):
    case = own_design()
    (folder / "design.toml").write_text(design_to_toml(case.design), "utf-8")
    case.responses.rename(columns={"fun": "Q7"}).to_csv("own.csv", index=False)
    report = report_of("own.csv", "--design", "design.toml", "--read", "columns.fun=Q7", "--seed", 3)
    assert report["path_model"]["fit"] == case.analysis["path_model"]["fit"]
    assert report["facts"]["departures"] == ["The bootstrap seed changed from 1 to 3."]
    assert report["simulated"] is True


def test_three_responses_get_a_report(folder):
    (folder / "few.csv").write_text("".join((folder / "answers.csv").read_text().splitlines(True)[:4]))
    assert "There are no findings yet" in analyze("few.csv", "--out", "few.html").stdout
    assert b"Too few responses" in (folder / "few.html").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("answers.csv --out good.json --out report.txt", "must end in one of .json, .html"),
        ("answers.csv --out nowhere/report.html", "folder nowhere does not exist"),
        ("old.xlsx --out old.xlsx", "would replace old.xlsx"),
        ("answers.csv --out r.json --model bad.lav", "'happiness'"),
        ("answers.csv --out r.json --model empty.lav", "empty.lav is empty"),
        ("answers.csv --out r.json --model wide.lav", "not UTF-8"),
        ("answers.csv --out r.json --design bad.lav", "not valid TOML"),
        ("answers.csv --out r.json --moderator mood", "moderator 'mood'"),
        ("answers.csv --out r.json --bootstrap 999999", "bootstrap"),
        ("off.csv --out old.xlsx", "9"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(folder, arguments, message):
    (folder / "old.xlsx").write_text("an earlier file")
    (folder / "bad.lav").write_text("happiness ~ novelty")
    (folder / "empty.lav").write_text("\n")
    (folder / "wide.lav").write_text("satisfaction ~ novelty", "utf-16")
    simulate(paper_design(), 30).assign(novelty=9).to_csv("off.csv", index=False)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(SerendipError, match=message):
        analyze(*arguments.split())
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_format_that_fails_leaves_no_file_at_all(folder):
    done = run_serendip(
        "analyze", "answers.csv", "--title", "\U0010fff0", "--out", "a.json", "--out", "a.pdf", check=False
    )
    assert done.returncode == 1
    assert "No font on this machine" in done.stderr
    assert [path.name for path in folder.iterdir()] == ["answers.csv"]
