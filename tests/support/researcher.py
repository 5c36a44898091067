"""A signed-in researcher: as a test client that fills in real forms, or in a browser."""

from functools import cache
from urllib.parse import urljoin

from lxml import html
from starlette.testclient import TestClient

from serendip.accounts.actor import OPERATOR
from serendip.accounts.passwords import hash_password
from serendip.accounts.people import create_account, find_account
from serendip.accounts.sessions import start_session
from serendip.errors import NotFoundError

EMAIL = "researcher@example.org"
PASSWORD = "plum kettle orbit sandal"


@cache
def _password_hash():
    return hash_password(PASSWORD, EMAIL)


def account(site, email=EMAIL, admin=True):
    """Found or made, with `PASSWORD`. The first account of a site is always an administrator."""
    try:
        return find_account(site, email)
    except NotFoundError:
        if not admin:
            account(site)
        return create_account(site, OPERATOR, email, is_admin=admin, password_hash=_password_hash())


def text_of(response, selector="//main"):
    """What a reader sees, with white space collapsed."""
    found = html.fromstring(response.text).xpath(selector)
    return " ".join(" ".join(" ".join(element.itertext()) for element in found).split())


class Visitor(TestClient):
    def submit(self, page, button, /, files=None, **changes):
        """Posts the form that has this button as a browser would. A change to None unticks a box."""
        page = self.get(page) if isinstance(page, str) else page
        pressed = html.fromstring(page.text).xpath(
            "//form//button[normalize-space() = $label or @aria-label = $label]", label=button
        )
        assert pressed, f"no button '{button}' in: {text_of(page)}"
        form = next(pressed[0].iterancestors("form"))
        unknown = set(changes) - set(form.inputs.keys())
        assert not unknown, f"the form has no field {unknown}"
        values = {}
        for name, value in form.form_values():
            values.setdefault(name, []).append(value.removeprefix("\n"))
        if pressed[0].get("name"):
            values[pressed[0].get("name")] = pressed[0].get("value", "")
        values = {name: value for name, value in (values | changes).items() if value is not None}
        url = urljoin(str(page.url), pressed[0].get("formaction") or form.get("action", ""))
        if form.method == "GET":
            return self.get(url, params=values)
        return self.request("POST", url, data=values, files=files)


class Researcher(Visitor):
    def post(self, url, data=None, **options):
        return super().post(url, data={"csrf": self.csrf, **(data or {})}, **options)


def researcher(site, app, email=EMAIL, admin=True):
    """Starts the session directly, which spares every test a password hash."""
    client = Researcher(app)
    client.account = account(site, email, admin)
    client.actor = client.account.actor
    client.get("/admin/sign-in")
    with site.db.write() as connection:
        next(iter(client.cookies.jar)).value = start_session(connection, client.account.id)
    client.csrf = html.fromstring(client.get("/admin/account").text).xpath("//*[@name='csrf']/@value")[0]
    return client


def sign_in(page, url, site, email=EMAIL):
    account(site, email)
    page.goto(f"{url}/admin/sign-in")
    page.get_by_label("Email address").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{url}/admin")
