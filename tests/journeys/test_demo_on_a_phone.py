import json
import re

import pytest

from tests.support.participant import take_survey_in_browser
from tests.support.researcher import EMAIL, PASSWORD
from tests.support.server import Server


@pytest.mark.both_databases
def test_from_the_link_to_thanks_and_from_sign_in_to_a_report(settings, browser):
    with Server(settings, command="demo") as server:
        page = browser.new_context(viewport={"width": 360, "height": 740}, is_mobile=True).new_page()
        page.set_default_timeout(120_000)
        take_survey_in_browser(page, re.search(r"http\S+/s/demo\b", server.output)[0])
        assert page.locator("#complete").is_visible()

        page.goto(re.search(r"http\S+/admin/setup/\S+", server.output)[0])
        page.get_by_label("Email address").fill(EMAIL)
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.wait_for_url(f"{server.url}/admin")
        page.context.clear_cookies()

        page.goto(f"{server.url}/admin/studies/demo/reports")
        page.get_by_label("Email address").fill(EMAIL)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.locator("main form button").first.click()
        with page.expect_download() as download:
            page.locator("a[href$='report.json']").first.click()
        report = json.loads(download.value.path().read_text())
    assert report["sample"]["received"] == 1
    assert "path_model" in report["unavailable"]
