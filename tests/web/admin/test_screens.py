"""Every screen of accounts and study set-up: drawn, safe from markup, accessible, and working."""

import pytest
from playwright.sync_api import expect

from serendip.accounts.sessions import end_all_sessions
from serendip.accounts.setup import setup_path
from serendip.accounts.tokens import list_tokens
from serendip.resources import TEMPLATES
from serendip.studies.study import load_study
from serendip.web.admin.pages import environment
from tests.support.browser import assert_accessible
from tests.support.researcher import account, researcher, sign_in
from tests.support.study import draft_study
from tests.web.admin.screens import furnish

MARKUP = '"><script>alert(1)</script>{{ 7*7 }}'
PHONE_IN_THE_DARK = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark"}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}


def test_every_template_is_drawn_and_keeps_markup_as_text(site, app, client, monkeypatch):
    pages, drawn = environment(), set()
    load = pages.get_template
    monkeypatch.setattr(pages, "get_template", lambda name, *rest: drawn.add(name) or load(name, *rest))

    responses = [client.get(setup_path(site))]
    paths = furnish(site, title=MARKUP)
    me = researcher(site, app)
    me.submit(paths["rating"], "Save question", text=MARKUP, label=MARKUP)
    me.submit(paths["arm"], "Save arm", label=MARKUP)
    me.submit(paths["page"], "Save page", title=MARKUP)
    me.submit(paths["scale"], "Save scale", label=MARKUP)
    responses += [
        me.submit(paths["people"], "Add colleague", email="<script>@example.org"),
        me.submit(paths["tokens"], "Create token", name=MARKUP),
        me.submit(paths["recruit"], "Show links", who="named", users=MARKUP),
        *map(me.get, paths.values()),
    ]
    assert {response.status_code for response in responses} == {200}
    responses += [me.get("/admin/nothing"), me.submit(paths["model"], "Save changes", model=MARKUP)]
    assert not [response.url for response in responses if "<script>" in response.text]

    folders = [TEMPLATES / "admin" / name for name in ("access", "editor", "studies")]
    assert {
        path.relative_to(TEMPLATES).as_posix() for folder in folders for path in folder.iterdir()
    } <= drawn


@pytest.mark.parametrize("device", [DESKTOP, PHONE_IN_THE_DARK], ids=["desktop", "phone in the dark"])
def test_every_screen_fits_and_is_accessible(site, live_url, browser, device):
    page, complaints = browser.new_context(**device).new_page(), []
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("console", lambda message: "Policy" in message.text and complaints.append(message.text))

    def inspect(path=None):
        page.goto(live_url + path) if path else page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
        assert_accessible(page)

    inspect(setup_path(site))
    inspect("/admin/sign-in")
    paths = furnish(site)
    sign_in(page, live_url, site)
    for path in (*paths.values(), "/admin/nothing"):
        inspect(path)
    for name, typed, button in [
        ("people", {"Email address": "new@example.org"}, "Add colleague"),
        ("tokens", {"Name": "Script"}, "Create token"),
        ("recruit", {}, "Show links"),
        ("choice", {"Options": "Only one"}, "Save question"),
    ]:
        page.goto(live_url + paths[name])
        for label, text in typed.items():
            page.get_by_label(label, exact=True).fill(text)
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        inspect()
    expect(page.get_by_role("alert")).to_be_focused()
    assert not complaints


def test_an_edit_survives_the_end_of_its_session(site, live_url, browser):
    draft_study(site)
    page = browser.new_context().new_page()
    sign_in(page, live_url, site)
    page.goto(f"{live_url}/admin/studies/study/design/consent")
    page.get_by_label("Consent text", exact=True).fill("An hour's work")
    holder = account(site)
    with site.db.write() as connection:
        end_all_sessions(connection, holder.id)

    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    sign_in(page.context.new_page(), live_url, site)
    with page.expect_navigation():
        page.get_by_role("button", name="Save changes").click()
    assert load_study(site, "study").design.ethics.consent == {"en": "An hour's work"}


def test_a_second_press_while_the_first_is_under_way_sends_nothing(site, live_url, browser):
    page = browser.new_context().new_page()
    sign_in(page, live_url, site)
    page.goto(f"{live_url}/admin/tokens")
    page.get_by_label("Name", exact=True).fill("Script")
    press_twice = """button => {
        const sent = [];
        addEventListener("submit", event => sent.push(!event.defaultPrevented));
        button.click();
        button.click();
        return sent;
    }"""
    with page.expect_navigation():
        assert page.get_by_role("button", name="Create token").evaluate(press_twice) == [True, False]
    assert len(list_tokens(site, account(site).actor)) == 1


def test_the_editor_works_without_javascript(site, live_url, browser):
    draft_study(site)
    page = browser.new_context(java_script_enabled=False).new_page()
    sign_in(page, live_url, site)
    page.goto(f"{live_url}/admin/studies/study/design/questions/edit?kind=choice&page=")
    page.get_by_label("Question", exact=True).fill("Where are you?")
    page.get_by_label("Options", exact=True).fill("At home\nAt work")
    page.get_by_label("Title of the new page", exact=True).fill("Right now")
    page.get_by_role("button", name="Save question").click()
    expect(page.get_by_role("heading", name="Right now")).to_be_visible()
