import pytest
from playwright.sync_api import expect

from serendip.results.summarising import refresh_summary
from serendip.results.table import response_table
from serendip.web.admin import responses
from tests.support.browser import assert_accessible
from tests.support.researcher import sign_in
from tests.support.responses import add_responses, answered_study, made_up

SLOW = 120_000


@pytest.fixture
def page(browser, site, live_url):
    context = browser.new_context(viewport={"width": 360, "height": 740}, base_url=live_url)
    page = context.new_page()
    sign_in(page, live_url, site)
    yield page
    context.close()


def check(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def test_from_the_overview_to_a_downloaded_report(site, page, worker):
    study = answered_study(site, 40)
    refresh_summary(site, study.id)
    page.goto("/admin/studies/study")
    check(page)
    add_responses(site, study, made_up(study.design, 2))
    expect(page.locator(".stat strong").first).to_have_text("42", timeout=SLOW)
    page.get_by_label("Live updates").uncheck()
    page.wait_for_timeout(1000)  # an update may be on its way
    add_responses(site, study, made_up(study.design, 1))
    page.wait_for_timeout(4000)
    expect(page.locator(".stat strong").first).to_have_text("42")

    page.get_by_role("link", name="Get the report").click()
    page.get_by_role("link", name="Run with other settings").click()
    check(page)
    page.get_by_label("Bootstrap samples").fill("0")
    page.get_by_role("button", name="Run the report").click()
    expect(page.get_by_role("heading", name="Findings")).to_be_visible(timeout=SLOW)
    check(page)
    with page.expect_download(timeout=SLOW) as download:
        page.get_by_role("link", name="JSON").click()
    assert download.value.suggested_filename == "study-simulated-report.json"
    page.goto("/admin/studies/study/reports")
    check(page)


def test_a_search_goes_on_until_its_page_is_full(site, page, monkeypatch):
    monkeypatch.setattr(responses, "SEARCHED_AT_ONCE", 10)
    study = answered_study(site, 70)
    finished = response_table(site, study).query("finished == 1")["participant"].str[:8].tolist()[::-1]
    page.emulate_media(color_scheme="dark")
    page.goto("/admin/studies/study/responses?status=finished")
    expect(page.locator("tbody th")).to_have_text(finished[:50], timeout=SLOW)
    page.get_by_role("link", name="Older").click()
    expect(page.locator("tbody th")).to_have_text(finished[50:], timeout=SLOW)
    check(page)
    page.get_by_role("link", name=finished[-1]).click()
    check(page)

    page.goto("/admin/studies/study/responses?search=zebra")
    expect(page.get_by_role("status")).to_contain_text("No response matches", timeout=SLOW)
