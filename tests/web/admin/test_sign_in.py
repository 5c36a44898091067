import pytest

from serendip.accounts import throttle
from serendip.accounts.setup import setup_path
from serendip.accounts.tokens import actor_for_token, create_token
from tests.support.researcher import EMAIL, PASSWORD, Visitor, account, researcher, text_of


def test_set_up_refuses_a_weak_password_then_signs_in_and_is_spent(site, app):
    visitor, link = Visitor(app), setup_path(site)
    assert "set-up link" in text_of(visitor.get("/admin"))
    weak = visitor.submit(link, "Create account", email=EMAIL, password="password1234")
    assert "Password : This password is too easy" in text_of(weak)
    assert "password1234" not in weak.text
    assert "Bring your data" in text_of(visitor.submit(weak, "Create account", password=PASSWORD))
    assert visitor.get(link).status_code == 404


def test_sign_in_changes_the_cookie_and_returns_to_the_page_that_was_wanted(site, app):
    account(site)
    visitor = Visitor(app)
    form = visitor.get("/admin/audit?before=9")
    before = dict(visitor.cookies)
    page = visitor.submit(form, "Sign in", email=EMAIL, password=PASSWORD)
    assert page.url.raw_path == b"/admin/audit?before=9"
    assert Visitor(app, cookies=before).get("/admin").url.path == "/admin/sign-in"


@pytest.mark.parametrize(
    "wanted", ["//example.com", "https://example.com/admin", "/admin/..//example.com", "/admin\\@x"]
)
def test_sign_in_leads_nowhere_but_the_dashboard(site, app, wanted):
    page = researcher(site, app).get("/admin/sign-in", params={"next": wanted}, follow_redirects=False)
    assert page.headers["location"] == "/admin"


def test_wrong_passwords_are_answered_alike_whether_or_not_the_account_exists(site, app, monkeypatch):
    monkeypatch.setattr(throttle, "PER_EMAIL_AND_ADDRESS", 1)
    account(site)

    def answers(email):
        pages = [
            Visitor(app).submit("/admin/sign-in", "Sign in", email=email, password=p)
            for p in ("wrong", PASSWORD)
        ]
        return [(page.status_code, text_of(page)) for page in pages]

    known = answers(EMAIL)
    assert known == answers("nobody@example.org")
    assert [status for status, _ in known] == [422, 429]


def test_sign_out_ends_the_session_on_the_server(site, app):
    me = researcher(site, app)
    copied = dict(me.cookies)
    assert "You are signed out" in text_of(me.submit("/admin", "Sign out"))
    assert Visitor(app, cookies=copied).get("/admin").url.path == "/admin/sign-in"


def test_changing_the_password_needs_the_current_one_and_signs_other_browsers_out(site, app):
    me, elsewhere, new = researcher(site, app), researcher(site, app), "otter vinyl cabbage lamp"
    refused = me.submit("/admin/account", "Change password", current="wrong", password=new)
    assert "not your current password" in text_of(refused)
    assert "is changed" in text_of(me.submit(refused, "Change password", current=PASSWORD, password=new))
    assert elsewhere.get("/admin").url.path == "/admin/sign-in"


def test_changing_the_password_revokes_one_s_tokens_unless_the_box_is_ticked(site, app):
    me, new = researcher(site, app), "otter vinyl cabbage lamp"
    token = create_token(site, me.actor, "shop")
    me.submit("/admin/account", "Change password", current=PASSWORD, password=new, keep_tokens="on")
    assert actor_for_token(site, token)
    me.submit("/admin/account", "Change password", current=new, password=PASSWORD)
    assert actor_for_token(site, token) is None
