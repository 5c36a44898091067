import subprocess
import sys

import pytest

from serendip.report.media import HTML_POLICY, MEDIA_TYPES
from serendip.web import delivery
from tests.support.responses import answered_study
from tests.support.study import draft_study

STARTS = {"json": b"{", "html": b"<!doctype", "pdf": b"%PDF", "docx": b"PK", "xlsx": b"PK", "zip": b"PK"}


def test_the_report_comes_in_every_format_from_one_analysis(site, api, worker):
    answered_study(site, 4)
    for format, start in STARTS.items():
        reply = api.get(f"/studies/study/report.{format}")
        assert (reply.status_code, reply.headers["content-type"]) == (200, MEDIA_TYPES[format])
        assert reply.content.lstrip().startswith(start)
        assert reply.headers["content-disposition"].endswith(f"study-simulated-report.{format}")
    assert api.get("/studies/study/report.html").headers["content-security-policy"].startswith(HTML_POLICY)
    [report] = api.get("/studies/study/reports").json()["reports"]
    assert (report["state"], report["kept"], report["departures"]) == ("ready", False, [])


@pytest.mark.both_databases
def test_running_with_other_settings(site, api, worker):
    answered_study(site, 60)
    settings = {"model": "satisfaction ~ serendipity + novelty", "screening": {"outliers": "p001"}}
    asked = api.post("/studies/study/reports", json=settings)
    assert asked.status_code == 202
    here = f"/reports/{asked.json()['id']}"

    report = api.get(here, params={"wait": 60}).json()
    assert (report["state"], report["settings"]["bootstrap"], len(report["departures"])) == ("ready", 20, 2)
    assert report["findings"]
    numbers = api.get(f"{here}/report.json").json()
    assert set(numbers["path_model"]["paths"]) == {"serendipity -> satisfaction", "novelty -> satisfaction"}
    assert numbers["facts"]["departures"] == report["departures"]

    keys = {exhibit["kind"]: exhibit["key"] for exhibit in report["exhibits"]}
    assert b"<svg" in api.get(f"{here}/exhibits/{keys['figure']}.svg").content
    assert "\\begin{" in api.get(f"{here}/exhibits/{keys['table']}.tex").text
    assert api.get(f"{here}/exhibits/{keys['table']}.png").status_code == 404
    assert api.delete(here).status_code == 204
    assert api.get(here).status_code == 404


def test_what_cannot_be_done_says_why(site, api, monkeypatch):
    answered_study(site, 1)
    draft_study(site, slug="draft")
    wrong = api.post("/studies/study/reports", json={"moderator": "height"})
    assert (wrong.status_code, "height" in wrong.json()["error"]["message"]) == (422, True)
    assert api.get("/studies/study/reports").json() == {"reports": []}
    assert api.get("/studies/draft/report.json").status_code == 409

    monkeypatch.setattr(delivery, "PATIENCE_SECONDS", 0)
    no_worker = api.get("/studies/study/report.json")
    assert (no_worker.status_code, no_worker.headers["retry-after"]) == (503, "30")


def test_serving_results_loads_no_heavy_library(site, settings, api, worker):
    answered_study(site, 4)
    paths = ["summary?wait=60", "report.html", "responses.csv", "responses", "codebook", "reports"]
    for path in paths:
        api.get(f"/studies/study/{path}").raise_for_status()
    script = f"""
import sys
from starlette.testclient import TestClient
from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from serendip.web.app import create_app

client = TestClient(create_app(open_site(Settings(data_dir={str(settings.data_dir)!r}))))
client.headers["authorization"] = {api.headers["authorization"]!r}
for path in {paths}:
    client.get("/api/v1/studies/study/" + path).raise_for_status()
print(*{{"pandas", "matplotlib", "typst", "scipy"}} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
