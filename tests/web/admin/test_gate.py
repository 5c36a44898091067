import asyncio
import re

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy.exc import OperationalError
from starlette.testclient import TestClient

from serendip.web import admin
from serendip.web.common import routers_in
from tests.support.researcher import researcher, text_of

ROUTES = [
    (method, "/admin" + re.sub(r"{\w+(:\w+)?}", "1", route.path))
    for router in routers_in(admin)
    for route in iter_route_contexts(router.routes)
    for method in route.methods
]
PUBLIC = {"/admin/sign-in", "/admin/setup/1", "/admin/welcome/1"}


def test_every_route_sends_a_stranger_to_sign_in(client):
    let_in = {
        path
        for method, path in ROUTES
        if not client.request(method, path, follow_redirects=False)
        .headers.get("location", "")
        .startswith("/admin/sign-in")
    }
    assert let_in == PUBLIC


def test_every_post_needs_the_csrf_token_of_its_own_session(site, app):
    me, my_other_browser = researcher(site, app), researcher(site, app)
    posts = [path for method, path in ROUTES if method != "GET"]
    assert len(posts) > 30
    for path in posts:
        for form in ({}, {"csrf": my_other_browser.csrf}, {"csrf": "é"}):
            refused = me.request("POST", path, data=form)
            assert (refused.status_code, "out of date" in refused.text) == (403, True), path


def test_a_stranger_s_upload_is_not_read(app):
    sent = []

    async def receive():
        pytest.fail("the body was read")

    async def send(message):
        sent.append(message)

    headers = [(b"content-type", b"multipart/form-data; boundary=x"), (b"content-length", b"999999999")]
    scope = {
        "type": "http",
        "scheme": "http",
        "method": "POST",
        "path": "/admin/new-study",
        "query_string": b"",
    }
    asyncio.run(app(scope | {"headers": headers}, receive, send))
    assert sent[0]["status"] == 303


def test_only_an_upload_may_pass_the_usual_size_limit(site, app):
    me, large = researcher(site, app), "x" * 5 * 2**20
    assert me.post("/admin/tokens", {"name": large}).status_code == 413
    assert me.post("/admin/sign-out", files={"file": ("large.csv", large)}).status_code == 200


def test_a_page_that_refreshes_itself_learns_that_the_session_has_ended(client):
    assert client.get("/admin/jobs/1", headers={"x-background": "1"}).status_code == 401


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/admin/nothing", 404),
        ("/admin/jobs/x", 404),
        ("/admin/audit?before=x", 422),
        ("/admin/studies/a%00", 422),
    ],
)
def test_a_bad_address_gets_a_page_that_leads_back(site, app, path, status):
    page = researcher(site, app).get(path)
    assert (page.status_code, "Go to the dashboard" in text_of(page)) == (status, True)


@pytest.mark.parametrize(
    ("fault", "status", "heading"),
    [
        (OperationalError("inside", {}, OSError()), 503, "Back in a moment"),
        (KeyError("inside"), 500, "went wrong"),
    ],
)
def test_a_fault_gets_a_page_that_shows_no_internals(site, app, monkeypatch, fault, status, heading):
    me = researcher(site, app)

    def fail():
        raise fault

    monkeypatch.setattr(site.db, "read", fail)
    page = me.get("/admin")
    assert (page.status_code, heading in text_of(page), "inside" in page.text) == (status, True, False)


def test_over_https_the_cookie_is_bound_to_the_host(app):
    cookie = TestClient(app, base_url="https://testserver").get("/admin/sign-in").headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert {"HttpOnly", "Path=/", "SameSite=lax", "Secure"} == set(cookie.split("; ")[1:])
