"""A panel and a shop, each a real server on loopback, from their own page and back."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tokens import create_token
from serendip.datasets.importing import import_dataset
from serendip.infra.schema import now
from serendip.tabular.options import Source
from tests.support.fieldwork import design_with, invitation, people
from tests.support.participant import take_survey, take_survey_in_browser
from tests.support.shop import USERS, catalog_rows, click_rows, write_csv
from tests.support.study import open_study


@contextmanager
def mock_site(page_at):
    """Serves `page_at(path)`, and yields its origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(f'<link rel="icon" href="data:,">{page_at(self.path)}'.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_panel_gets_its_members_back_with_the_right_outcome(site, browser, live_url):
    def panel_page(path):
        return f'<a href="{live_url}/s/study?member={path[1:]}">Start</a>'

    with mock_site(panel_page) as panel, browser.new_context() as context:
        urls = {"complete_url": f"{panel}/done?who={{id}}", "no_consent_url": f"{panel}/refused?who={{id}}"}
        open_study(site, design_with(recruiting={"panel": {"id_parameter": "member", **urls}}))
        page = context.new_page()
        page.goto(f"{panel}/m%261")
        page.click("text=Start")
        take_survey_in_browser(page)
        page.click("text=Return to the site")
        page.wait_for_url(f"{panel}/done?who=m%261")
        page.goto(f"{panel}/m2")
        page.click("text=Start")
        page.click("text=No, thank you")
        page.click("text=Return to the site")
        page.wait_for_url(f"{panel}/refused?who=m2")
    assert [person.external_id for person in people(site)] == ["m&1"]


def test_a_shop_embeds_the_survey_and_its_events_reach_the_report(
    site, browser, live_url, client, worker, tmp_path
):
    headers = {"authorization": f"Bearer {create_token(site, OPERATOR, 'shop')}"}
    api = httpx.Client(base_url=f"{live_url}/api/v1/studies/study", headers=headers, timeout=120)

    def report_click(user_id, item_id):
        event = {"user_id": user_id, "item_id": item_id, "kind": "click", "timestamp": now().isoformat()}
        api.post("/events", json={"events": [event]}).raise_for_status()

    def shop_page(path):
        if path.startswith("/items/"):
            report_click("u000", path.removeprefix("/items/"))
            return "<h1>In stock</h1>"
        link = api.post("/invitations", json={"users": [{"user_id": "u000"}]}).json()["invitations"][0]["url"]
        return f'<iframe src="{link}" width="390" height="700"></iframe>'

    with (
        api,
        mock_site(shop_page) as shop,
        mock_site(shop_page) as unlisted,
        browser.new_context() as context,
    ):
        catalog = [row | {"url": f"{shop}/items/{row['item_id']}"} for row in catalog_rows()]
        files = write_csv(tmp_path / "clicks.csv", click_rows()), write_csv(tmp_path / "catalog.csv", catalog)
        import_dataset(site, OPERATOR, "shop", *map(Source, files))
        zone = f"Etc/GMT{now().hour - 12:+}"  # where it is about noon, so that the day does not end meanwhile
        design = design_with(recruiting={"embed_origins": [shop]}, analysis={"bootstrap": 0}, time_zone=zone)
        study, page = open_study(site, design), context.new_page()

        page.goto(unlisted)
        assert page.frames[1].locator("form").count() == 0
        page.goto(shop)
        frame = page.frames[1]
        take_survey_in_browser(frame)
        with context.expect_page() as opened:
            frame.click("text=See this product")
        opened.value.wait_for_selector("text=In stock")

        for user in USERS[1:24]:
            take_survey(client, invitation(site, study, user), seed=user)
        for person in people(site)[1:]:
            if person.arm == "ser_cf":
                report_click(person.external_id, person.item_ids[0])
        revisits = api.get("/report.json").raise_for_status().json()["revisit"]["arms"]

    first = people(site)[0]
    expected = {"hot": 0, "rel_cf": 0, "nov_cf": 0, "ser_cf": 6} | (
        {} if first.arm == "ser_cf" else {first.arm: 1}
    )
    assert first.opened_item
    assert {arm: (rate["count"], rate["n"]) for arm, rate in revisits.items()} == {
        arm: (count, 6) for arm, count in expected.items()
    }
