import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from serendip.cli import build_app
from serendip.errors import SerendipError
from tests.support.responses import answered_study


@pytest.fixture
def serendip(site, settings, tmp_path, monkeypatch):
    answered_study(site, 20)
    monkeypatch.setenv("SERENDIP_DATA_DIR", str(settings.data_dir))
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(build_app(), line, catch_exceptions=False)


def test_export_writes_responses_and_codebook(serendip):
    done = serendip("export study --out responses.parquet --identities --codebook codebook.csv")
    assert "simulated" in done.stderr
    responses = pd.read_parquet("responses.parquet")
    assert len(responses) == 20
    assert pd.read_csv("codebook.csv").iloc[:, 0].unique().tolist() == responses.columns.tolist()


def test_report_lists_its_options_as_departures(serendip, tmp_path):
    done = serendip("report study --out report.json --out report.html --bootstrap 0 --minimum-seconds 100")
    assert done.stdout.startswith("- ")
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert report["sample"]["excluded"]["too_fast"] > 0
    assert report["facts"]["departures"] == [
        "The minimum time changed from none to 100 seconds.",
        "The number of bootstrap samples changed from 20 to 0.",
    ]
    assert report["facts"]["departures"][0] in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("export study --out responses.txt", r"\.csv, \.xlsx"),
        ("export study --out same.csv --codebook same.csv", "different names"),
        ("export spring --out responses.csv", "no study 'spring'"),
        ("report study --out missing/report.pdf", "folder missing"),
        ("report study --out report.pdf --moderator height", "height"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(serendip, tmp_path, line, cause):
    with pytest.raises(SerendipError, match=cause):
        serendip(line)
    assert [path for path in tmp_path.iterdir() if path.is_file()] == []
