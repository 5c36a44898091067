from serendip.design.document import design_to_toml
from serendip.worker.loop import run_pending
from tests.support.researcher import researcher, text_of
from tests.support.responses import answered_study, export, quick_design, report_json
from tests.support.server import wait_until


def test_an_export_with_its_design_gives_its_studys_numbers(site, app, worker):
    study = answered_study(site, 40, quick_design(title="Spring"))
    me = researcher(site, app, "ada@example.org", admin=False)
    files = {
        "file": ("spring.xlsx", export(site, study, "xlsx")),
        "design": ("d.toml", design_to_toml(study.design)),
    }
    preview = me.submit("/admin/analyses", "Upload and preview", files=files)
    importing = me.submit(preview, "Confirm and analyse").url
    wait_until(lambda: "/reports/" in me.get(importing).url.path)

    report = me.get(importing).url.path
    numbers = me.get(f"{report}/report.json").json()
    assert (numbers["title"], numbers["path_model"]) == ("Spring", report_json(site, study)["path_model"])
    assert "Simulated data." in text_of(me.get(report))
    assert researcher(site, app, "bob@example.org", admin=False).get(report).status_code == 404

    reports = report.rpartition("/")[0]
    assert "No files yet" in text_of(me.submit(reports, "Delete the file and its reports"))


def test_a_bad_design_is_refused_before_anything_is_stored(site, app):
    me = researcher(site, app)
    files = {"file": ("spring.csv", "novelty\n3\n"), "design": ("d.toml", "title = ")}
    assert "not valid TOML" in text_of(me.submit("/admin/analyses", "Upload and preview", files=files))
    assert "Choose a file" in text_of(me.submit("/admin/analyses", "Upload and preview"))
    run_pending(site)
    assert list(site.folder("uploads").iterdir()) == []
