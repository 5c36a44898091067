import pytest

from serendip.design.paper import paper_design
from serendip.stats.simulation import simulate
from tests.support.responses import stored_files

pytestmark = pytest.mark.both_databases

TABLE = simulate(paper_design(), 30).drop(columns="simulated")


def upload(api, table, separator=","):
    file = {"file": ("spring.csv", table.to_csv(index=False, sep=separator))}
    return api.post("/uploads", files=file, data={"kind": "responses"}).json()["id"]


def analyse(api, upload_id):
    api.get(f"/uploads/{upload_id}", params={"wait": 60})
    asked = api.post("/analyses", json={"upload_id": upload_id})
    return (
        api.get(f"/jobs/{asked.json()['id']}", params={"wait": 60}).json()["result"]
        if asked.is_success
        else asked
    )


def test_a_file_goes_from_upload_to_report_once(site, api, worker):
    made = analyse(api, upload(api, TABLE))
    report = api.get(f"/reports/{made['report_id']}/report.json").json()
    assert (report["facts"]["source"], report["simulated"]) == ("spring.csv", False)
    assert report["sample"]["received"] == 30

    assert analyse(api, upload(api, TABLE, ";")) == made
    [listed] = api.get("/analyses").json()["analyses"]
    here = f"/analyses/{listed['id']}"
    assert api.get(here).json()["rows"] == 30
    again = api.post(f"{here}/reports", json={"bootstrap": 0}).json()
    assert api.get(f"/reports/{again['id']}", params={"wait": 60}).json()["state"] == "ready"
    assert len(api.get(f"{here}/reports").json()["reports"]) == 2

    assert api.delete(here).status_code == 204
    assert api.get(f"/reports/{made['report_id']}").status_code == 404
    assert stored_files(site) == list(site.folder("uploads").iterdir()) == []


def test_a_value_off_the_scale_waits_for_an_answer(api, worker):
    table = TABLE.copy()
    table.loc[3, "novelty"] = -1
    upload_id = upload(api, table)
    assert analyse(api, upload_id).status_code == 409

    api.put(f"/uploads/{upload_id}/options", json={"missing": ["-1"]}).raise_for_status()
    report = api.get(f"/reports/{analyse(api, upload_id)['report_id']}/report.json").json()
    assert report["sample"]["excluded"]["incomplete"] == 1
