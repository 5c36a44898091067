"""Every route of the API and the dashboard, as found in their routers, against every kind of caller."""

import re
from collections import defaultdict

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select
from starlette.testclient import TestClient

from serendip.accounts.actor import ALL_SCOPES, OPERATOR
from serendip.accounts.tables import audit_log
from serendip.accounts.tokens import create_token
from serendip.results.table import response_table
from serendip.studies.drafts import clone_study
from serendip.studies.lifecycle import launch
from serendip.studies.team import set_member
from serendip.web.admin.app import create_admin
from serendip.web.api.app import create_api
from tests.support.researcher import researcher
from tests.support.world import build_world

PUBLIC = r"/openapi.json|/api/docs|/admin/(sign-in|setup/.*|welcome/.*)"
ADMINISTRATORS_ONLY = r"/api/v1/(accounts.*|audit)|/admin/(people.*|audit)"
NAMES_SOMETHING = r".*\{(study|dataset|\w+_id)\}.*"
OWNERS_ONLY = (
    r"DELETE /api/v1/studies/\{study\}|(PUT|DELETE) .*/members.*|POST .*/team.*|POST .*/settings/delete"
    r"|.*/lottery/(draws?|winners|contacts|delete)|GET .*/settings/lottery"
)
# Posts that only compute something from what is sent, or ask for the planned report.
VIEWERS_MAY_POST = r"POST /admin/studies/\{study\}/(reports|design/model/check)"
FORMATS = {"report": "json", "responses": "csv", "qr": "svg", "{exhibit}": "csv"}


def routes_of(create):
    found = [
        (method, route.path) for route in iter_route_contexts(create(None).routes) for method in route.methods
    ]
    return [(method, path) for method, path in found if method != "HEAD" and not re.fullmatch(PUBLIC, path)]


API, DASHBOARD = routes_of(create_api), routes_of(create_admin)
ALL = API + DASHBOARD
OF_A_STUDY = [route for route in ALL if "{study}" in route[1] or route[1].startswith("/api/v1/reports")]


@pytest.fixture
def world(site, app):
    return build_world(site, app)


class Caller:
    def __init__(self, site, app, world, email, role=None, scopes=ALL_SCOPES, only_study_id=None):
        self.pages = researcher(site, app, email, admin=False)
        if role:
            set_member(site, OPERATOR, world.study, email, role)
        token = create_token(site, self.pages.actor, "matrix", frozenset(scopes), only_study_id)
        self.api = TestClient(app, headers={"authorization": f"Bearer {token}"})
        self.ids = dict(world.ids)

    def status(self, method, path):
        url = url_of(path, self.ids)
        if path.startswith("/api"):
            return self.api.request(method, url, json=None if method == "GET" else {}).status_code
        form = None if method == "GET" else {"csrf": self.pages.csrf}
        return self.pages.request(method, url, data=form, follow_redirects=False).status_code

    def not_answered_with(self, statuses, routes):
        assert routes
        return {route: status for route in routes if (status := self.status(*route)) not in statuses}


def url_of(path, ids):
    known = defaultdict(lambda: "1", ids, format=FORMATS.get(path.rpartition("/")[2].partition(".")[0]))
    return path.format_map(known)


def matching(pattern, routes, *, but=""):
    return [r for r in routes if re.fullmatch(pattern, " ".join(r)) and not re.fullmatch(but, " ".join(r))]


def audit_entries(site):
    with site.db.read() as connection:
        return connection.execute(select(audit_log)).all()


def test_nothing_answers_a_stranger_and_the_two_kinds_of_credential_do_not_mix(site, app, world):
    admin = researcher(site, app)
    for client in (TestClient(app), TestClient(app, headers={"authorization": "Bearer srd_guess"}), admin):
        assert {client.request(method, url_of(path, world.ids)).status_code for method, path in API} == {401}
    with_token = TestClient(
        app, headers={"authorization": f"Bearer {create_token(site, OPERATOR, 'matrix')}"}
    )
    for method, path in DASHBOARD:
        response = with_token.request(method, url_of(path, world.ids), follow_redirects=False)
        assert response.headers["location"].startswith("/admin/sign-in"), path


def test_no_dashboard_post_works_without_its_csrf_token(site, app, world):
    admin, other = researcher(site, app), researcher(site, app, "other@example.org")
    for method, path in matching("POST .*", DASHBOARD):
        for form in ({}, {"csrf": other.csrf}):
            assert admin.request(method, url_of(path, world.ids), data=form).status_code == 403, path


def test_an_outsider_reaches_nothing_of_anothers(site, app, world):
    outsider = Caller(site, app, world, "outsider@example.org")
    before = audit_entries(site)
    # Where a body is checked before the thing is looked up, 422 comes first and gives nothing away.
    with_body = matching(
        r"POST /api/v1/analyses/.*|PUT /api/v1/(uploads|accounts)/.*|POST /api/v1/accounts", ALL
    )
    named = [
        r for r in matching(NAMES_SOMETHING, ALL, but=rf"\w+ ({ADMINISTRATORS_ONLY})") if r not in with_body
    ]
    assert outsider.not_answered_with({404}, named) == {}
    restricted = [r for r in matching(rf"\w+ ({ADMINISTRATORS_ONLY})", ALL) if r not in with_body]
    assert outsider.not_answered_with({403}, restricted) == {}
    assert outsider.not_answered_with({403, 404, 422}, with_body) == {}
    assert outsider.api.post("/api/v1/accounts", json={"email": "new@example.org"}).status_code == 403
    assert audit_entries(site) == before
    for collection in ("studies", "datasets", "analyses"):
        assert outsider.api.get(f"/api/v1/{collection}").json() == {collection: []}


def test_ones_own_study_is_no_way_to_anothers_responses_or_reports(site, app, world):
    outsider = Caller(site, app, world, "outsider@example.org")
    own = launch(site, OPERATOR, clone_study(site, outsider.pages.actor, world.study, "own"))
    outsider.ids["study"] = own.slug
    routes = matching(r".*\{study\}.*\{(response|report)_id\}.*", ALL, but="PUT .*|.*/erase")
    assert outsider.not_answered_with({404}, routes) == {}
    # Erasing is safe to repeat, so it does not complain of a response that is not there.
    outsider.status("POST", "/admin/studies/{study}/responses/{response_id}/erase")
    assert len(response_table(site, world.study)) == 3
    exclusion = url_of("/api/v1/studies/{study}/responses/{response_id}/exclusion", outsider.ids)
    assert outsider.api.put(exclusion, json={"reason": "not mine"}).status_code == 404


def test_a_viewer_changes_nothing_and_an_editor_is_no_owner(site, app, world):
    viewer = Caller(site, app, world, "viewer@example.org", "viewer")
    editor = Caller(site, app, world, "editor@example.org", "editor")
    before = audit_entries(site)
    assert viewer.not_answered_with({403}, matching("(?!GET).*", OF_A_STUDY, but=VIEWERS_MAY_POST)) == {}
    for caller in (viewer, editor):
        assert caller.not_answered_with({403}, matching(OWNERS_ONLY, OF_A_STUDY)) == {}
        assert caller.api.get("/api/v1/studies/study/responses.csv?identities=true").status_code == 403
    assert audit_entries(site) == before


def test_a_token_does_no_more_than_its_scopes_and_its_study(site, app, world):
    other = clone_study(site, world.owner, world.study, "other")
    limited = Caller(site, app, world, world.owner.name, only_study_id=other.id)
    reader = Caller(site, app, world, world.owner.name, scopes={"read"})
    shop = Caller(site, app, world, world.owner.name, scopes={"fieldwork"})
    before = audit_entries(site)
    assert (
        limited.not_answered_with({403, 404}, matching(NAMES_SOMETHING, API, but="PUT .*/(role|options)"))
        == {}
    )
    assert reader.not_answered_with({403}, matching("(?!GET).*/api/.*", OF_A_STUDY)) == {}
    assert reader.not_answered_with({403, 422}, matching("(?!GET).*", API)) == {}
    assert shop.not_answered_with({403}, matching("GET .*", API, but=".*/survey/.*")) == {}
    assert audit_entries(site) == before


def test_the_owner_does_reach_what_the_others_were_refused(site, app, world, worker):
    owner = Caller(site, app, world, world.owner.name)
    unknown = r".*(\{exhibit\}|analyses/.*\{report_id\}|/datasets/new/imports|/review|/edit|/page|/remove).*"
    reads = matching(f"GET {NAMES_SOMETHING}", ALL, but=unknown)
    assert owner.not_answered_with({200, 303, 409, 422}, reads) == {}
