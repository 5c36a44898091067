"""A researcher's first day, in a browser against the real server: from an empty install to a report."""

import re

import httpx
from lxml import html
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.outside import shared_file
from tests.support.participant import take_survey, take_survey_in_browser
from tests.support.researcher import EMAIL, PASSWORD
from tests.support.server import Server

PATIENCE = 400_000  # milliseconds, for an import or a model build on a busy machine
INVITED = 40


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def fill(page, typed):
    for label, text in typed.items():
        page.get_by_label(label, exact=True).fill(text)


def import_the_shop(page, folder):
    press(page, "Add a dataset", "link")
    page.get_by_label("Catalogue").set_input_files(folder / "catalog.csv.gz")
    page.get_by_label("Click log").set_input_files(folder / "clicks.csv.gz")
    press(page, "Upload and preview")
    page.get_by_role("table").nth(1).wait_for()
    fill(page, {"Import under the name": "grocer"})
    press(page, "Import")
    page.get_by_role("link", name="Create a study").wait_for()
    expect(page.get_by_role("main")).to_contain_text("67,872")


def design_the_study(page):
    press(page, "Create a study", "link")
    fill(page, {"Title": "Trust in groceries", "Short name": "spring"})
    press(page, "Create study")
    press(page, "Open the design", "link")
    press(page, "Scales", "link")
    press(page, "Write a scale", "link")
    statements = "I can rely on this suggestion.\nIt was made in my interest.\nIt is an advertisement. (R)"
    fill(page, {"What it measures": "Trust", "Statements": statements})
    press(page, "Add scale")

    press(page, "Path model", "link")
    model, verdict = page.get_by_label("Main model"), page.locator("#field-model-check")
    published = model.input_value()
    model.fill(f"{published}\nsatisfaction ~ trsut")
    expect(verdict).to_contain_text("did you mean 'trust'", timeout=PATIENCE)
    model.fill(f"{published}\nsatisfaction ~ trust")
    expect(verdict).to_contain_text("18 paths", timeout=PATIENCE)
    press(page, "Save changes")


def check_and_launch(page):
    press(page, "Launch", "link")
    press(page, "Run the check")
    page.get_by_role("heading", name="Side by side").wait_for()
    assert_accessible(page)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Launch the study")


def collect_responses(page):
    phone = page.context.browser.new_context(viewport={"width": 360, "height": 740}).new_page()
    take_survey_in_browser(phone, page.get_by_label("Link", exact=True).input_value(), seed=1)
    fill(page, {"How many": str(INVITED)})
    press(page, "Show links")
    with httpx.Client(timeout=60) as client:
        for seed, link in enumerate(page.get_by_role("cell").all_inner_texts()):
            take_survey(client, link, seed=seed)


def test_from_an_empty_install_to_a_report_on_an_own_scale(settings, browser):
    folder = shared_file("data/complete-journey")
    page = browser.new_context().new_page()
    page.set_default_timeout(PATIENCE)
    with Server(settings) as server:
        page.goto(re.search(r"http\S+/admin/setup/\S+", server.output)[0])
        fill(page, {"Email address": EMAIL, "Password": PASSWORD})
        press(page, "Create account")
        assert_accessible(page)
        import_the_shop(page, folder)
        design_the_study(page)
        check_and_launch(page)
        collect_responses(page)

        press(page, "Reports", "link")
        expect(page.get_by_role("main")).to_contain_text(f"{INVITED + 1} responses")
        report = page.request.get(page.locator("a[href$='report.html']").first.evaluate("link => link.href"))
        with page.expect_download() as download:
            page.locator("a[href$='report.pdf']").first.click()
        assert download.value.path().read_bytes().startswith(b"%PDF")
        rows = [
            " ".join(" ".join(row.itertext()).split()) for row in html.fromstring(report.text()).iter("tr")
        ]
    assert any("It is an advertisement." in row for row in rows)
    assert any(row.startswith(f"Trust {INVITED + 1} ") for row in rows)
    assert any(row.startswith("Trust → satisfaction") for row in rows)
