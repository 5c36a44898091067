import pytest

from serendip.participation.previews import preview_path
from serendip.web.survey import answering
from tests.support.browser import assert_accessible
from tests.support.fieldwork import OWN_PAGE, design_with, invitation, people, tally_of
from tests.support.participant import (
    fill_in_browser,
    press_first_button,
    step_in_browser,
    take_survey_in_browser,
)
from tests.support.shop import small_dataset
from tests.support.study import open_study

FULL_DESIGN = design_with(more_pages=[OWN_PAGE], ethics={"lottery": "Win a teapot."})


@pytest.fixture
def phone(browser, live_url):
    contexts = []

    def new_page(width=390, **options):
        viewport = {"width": width, "height": 740}
        contexts.append(
            browser.new_context(base_url=live_url, viewport=viewport, reduced_motion="reduce", **options)
        )
        return contexts[-1].new_page()

    yield new_page
    for context in contexts:
        context.close()


@pytest.fixture
def app(app, request):
    """With the fixture `no_cookies`, none reaches the browser, as in an app that blocks them."""

    async def without_cookies(scope, receive, send):
        async def send_without(message):
            headers = [header for header in message.get("headers", ()) if header[0] != b"set-cookie"]
            await send(message | {"headers": headers})

        await app(scope, receive, send_without)

    return without_cookies if "no_cookies" in request.fixturenames else app


@pytest.fixture
def no_cookies():
    pass


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), step_in_browser(page)


def assert_sound(page):
    assert_fits(page)
    assert_accessible(page)


@pytest.mark.parametrize(("width", "locale", "scheme"), [(320, "zh-CN", "light"), (390, "en-GB", "dark")])
def test_every_screen_fits_and_axe_finds_nothing(site, phone, width, locale, scheme):
    small_dataset(site, pictures=scheme == "light")
    study = open_study(site, FULL_DESIGN)
    page = phone(width, locale=locale, color_scheme=scheme)
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))

    def check_with_and_without_problems(page):
        assert_sound(page)
        if step_in_browser(page) in ("picks", "own"):
            press_first_button(page)
            page.wait_for_function("() => document.activeElement.matches('.summary')")
            assert_sound(page)

    take_survey_in_browser(page, study.path, at_each_step=check_with_and_without_problems)
    assert people(site)[0].language == ("zh-Hans" if locale == "zh-CN" else "en")
    page.click("footer a")
    assert_sound(page)
    press_first_button(page)
    assert_sound(page)
    page.goto(preview_path(site, study))
    assert_sound(page)
    assert complaints == []


@pytest.mark.parametrize(("width", "locale"), [(320, "en-US"), (390, "zh-CN")])
def test_it_needs_neither_scripts_nor_cookies(site, phone, no_cookies, width, locale):
    page = phone(width, locale=locale, java_script_enabled=False)
    take_survey_in_browser(page, open_study(site).path, at_each_step=assert_fits)
    assert page.is_visible("#complete")
    assert page.context.cookies() == []
    assert len(people(site)[0].answers) == 21


def test_the_keyboard_alone_is_enough_and_focus_is_never_covered(site, phone):
    page = phone(320)
    page.goto(open_study(site).path)
    covered = """() => {
        const field = document.activeElement, box = field.getBoundingClientRect();
        return !field.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }"""

    def tab_to(selector, key="Tab"):
        for _ in range(30):
            page.keyboard.press(key)
            if page.locator(f"{selector}:focus").count():
                assert not page.evaluate(covered)
                return
        raise AssertionError(f"the keyboard does not reach {selector}")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    tab_to("button")
    enter()
    tab_to("[type=search]")
    page.keyboard.type("nordic")
    enter()
    assert page.locator(".shelf .name", has_not_text="Nordic").count() == 0
    while step_in_browser(page) != "complete":
        for _ in range(page.locator("fieldset.question").count() or 3):
            tab_to(":is([type=radio], [type=checkbox])")
            page.keyboard.press("Space")
        if step_in_browser(page) == "perceptions":
            assert page.locator(".reminder").bounding_box()["y"] == 0  # the item is still in sight
            for _ in range(8):
                tab_to("[type=radio]", "Shift+Tab")
        tab_to("button")
        enter()
    assert len(people(site)[0].answers) == 20


def test_back_reload_a_double_tap_and_two_tabs_make_one_response(site, phone, no_cookies):
    study, page = open_study(site), phone()
    page.goto(study.path)
    press_first_button(page)
    page.go_back()
    assert step_in_browser(page) == "consent"
    take_survey_in_browser(page, stop_at="perceptions")
    item = page.inner_text("h3")
    page.reload()
    assert page.inner_text("h3") == item

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    fill_in_browser(other_tab)
    other_tab.check("[name=novelty][value='1']")
    page.bring_to_front()  # a tab behind another draws one frame a second
    fill_in_browser(page)
    page.check("[name=novelty][value='5']")
    page.evaluate(
        "() => { const form = document.forms[0]; form.submit(); setTimeout(() => form.submit(), 5) }"
    )
    page.wait_for_selector("[data-step=background]")
    press_first_button(other_tab)
    assert step_in_browser(other_tab) == "background"
    other_tab.close()
    page.go_back()
    take_survey_in_browser(page)
    page.go_back()
    page.reload()

    (person,) = people(site)
    assert step_in_browser(page) == "complete"
    assert (person.answers["novelty"], person.item_names) == (5, [item])
    assert tally_of(site, study).finished == 1


def test_a_list_on_a_desktop_and_the_page_that_sends_answers_again(site, phone, monkeypatch):
    look = {"list_length": 4, "domain": "news", "card": ["category", "description"]}
    study, page = open_study(site, design_with(presentation=look)), phone(1280)
    take_survey_in_browser(page, invitation(site, study), stop_at="perceptions")
    assert_sound(page)
    assert (page.locator("article .category").count(), page.locator(".picture, .price").count()) == (4, 0)

    def full_disk(*_):
        raise OSError

    fill_in_browser(page)
    with monkeypatch.context() as patch:
        patch.setattr(answering, "record", full_disk)
        press_first_button(page)
    assert step_in_browser(page) == "outage"
    assert_sound(page)
    press_first_button(page)
    assert len(people(site)[0].answers) == 9
