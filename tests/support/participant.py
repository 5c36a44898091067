"""A participant who fills in each page's form and presses its first button."""

import random
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    action: str
    values: dict = field(default_factory=dict)
    """What a browser would send untouched."""
    radios: dict = field(default_factory=dict)
    boxes: list = field(default_factory=list)
    numbers: dict = field(default_factory=dict)
    texts: list = field(default_factory=list)


class _Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.forms = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form":
            self.forms.append(Form(given["action"]))
        elif tag == "textarea":
            self.forms[-1].texts.append(given["name"])
        elif tag == "input":
            self._add(self.forms[-1], given["type"], given["name"], given.get("value", ""), given)

    def _add(self, form, kind, name, value, given):
        if kind == "radio":
            form.radios.setdefault(name, []).extend([value] if value else [])
        elif kind == "checkbox":
            form.boxes.append(value)
            form.values.setdefault(name, []).extend([value] if "checked" in given else [])
        elif kind == "number":
            form.numbers[name] = (float(given["min"]), float(given["max"]))
        if kind == "hidden" and name == "pick":  # on the page that sends a form again
            form.values.setdefault(name, []).append(value)
        elif kind != "checkbox" and (kind != "radio" or "checked" in given):
            form.values[name] = value


class Screen:
    def __init__(self, client, response):
        self.client, self.response = client, response
        self.url, self.status, self.html = str(response.url), response.status_code, response.text
        self.step = re.search(r'data-step="(\w+)"', self.html)[1]
        self.forms = _Forms(self.html).forms

    @property
    def code(self):
        return re.search(r"<code>(\w+)</code>", self.html)[1]

    def submit(self, **fields):
        """The first form as it stands, with these fields changed."""
        form = self.forms[0]
        url = self.response.url.join(form.action)
        return Screen(self.client, self.client.post(url, data=form.values | fields, follow_redirects=True))

    def filled(self, answers=None, rng=random):
        """An answer to everything on the page: the given one, else one at random."""
        form = self.forms[0]
        fields = {name: rng.choice(values) for name, values in form.radios.items()}
        for name, (low, high) in form.numbers.items():
            fields[name] = rng.randint(int(low + 0.999), int(min(high, low + 60)))
        fields |= dict.fromkeys(form.texts, "Some words.")
        if form.boxes:
            fresh = [box for box in form.boxes if box not in form.values["pick"]]
            minimum = re.search(r"(\d+)", re.search(r'class="(?:lead|summary)"[^>]*>(.*?)</p>', self.html)[1])
            fields["pick"] = form.values["pick"] + rng.sample(fresh, int(minimum[1]) if minimum else 3)
        return fields | {name: value for name, value in (answers or {}).items() if name in fields}


def open_screen(client, path, **options):
    return Screen(client, client.get(path, follow_redirects=True, **options))


def go_on(screen, answers=None, *, stop_at=None, seed=None):
    rng = random.Random(seed)
    for _ in range(30):
        if screen.step in (stop_at, "complete"):
            return screen
        assert screen.status == 200, f"{screen.status} at {screen.step}"
        assert screen.forms, f"no way on from {screen.step}"
        screen = screen.submit(**screen.filled(answers, rng))
    raise AssertionError(f"stuck at {screen.step}")


def take_survey(client, path, answers=None, *, stop_at=None, seed=None):
    """As a new visitor. `answers` is by question name; `pick` takes a list of item ids."""
    client.cookies.clear()
    return go_on(open_screen(client, path), answers, stop_at=stop_at, seed=seed)


def step_in_browser(page):
    return page.get_attribute("main", "data-step")


def fill_in_browser(page, rng=random):
    form = page.locator("form").first
    for box in form.locator("[type=checkbox]:not(:checked)").all()[:3]:
        box.check()
    for group in form.locator("fieldset.question .options:first-of-type").all():
        group.locator("label").nth(rng.randrange(group.locator("label").count())).click()
    for number in form.locator("[type=number]").all():
        low, high = (float(number.get_attribute(limit)) for limit in ("min", "max"))
        number.fill(str(int(min(max(rng.randint(18, 70), low), high))))
    for text in form.locator("textarea").all():
        text.fill("Some words.")


def press_first_button(page):
    with page.expect_navigation():
        page.locator("form [type=submit]").first.click()


def take_survey_in_browser(page, url=None, *, stop_at=None, at_each_step=lambda page: None, seed=None):
    """With Playwright, from the link or else from where the page stands."""
    rng = random.Random(seed)
    if url:
        page.goto(url)
    for _ in range(30):
        at_each_step(page)
        if step_in_browser(page) in (stop_at, "complete"):
            return
        fill_in_browser(page, rng)
        press_first_button(page)
    raise AssertionError(f"stuck at {step_in_browser(page)}")
