import pytest
from sqlalchemy import select

from serendip.accounts import tables
from serendip.accounts.tokens import create_token
from tests.support.researcher import PASSWORD, Visitor, account
from tests.support.study import draft_study


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.mark.both_databases
def test_an_account_s_whole_life_is_in_the_audit_log(api, site, app):
    account(site)
    made = api.post("/accounts", json={"email": "New@example.org"}).json()
    link = api.post(f"/accounts/{made['id']}/password-link").json()["url"]
    assert Visitor(app).submit(link, "Set password and sign in", password=PASSWORD).url.path == "/admin"
    changed = api.put(f"/accounts/{made['id']}/role", json={"is_admin": True}).json()
    assert changed == made | {"is_admin": True, "has_password": True}
    assert api.delete(f"/accounts/{made['id']}").status_code == 204
    assert len(api.get("/accounts").json()["accounts"]) == 1

    first = api.get("/audit?limit=3").json()
    rest = api.get(f"/audit?before={first['next_before']}").json()
    actions = [e["action"] for e in first["entries"] + rest["entries"] if e["detail"] == "new@example.org"]
    assert actions[::-1] == [
        f"account.{a}" for a in ("create", "issue_link", "set_password", "promote", "delete")
    ]
    assert rest["next_before"] is None


@pytest.mark.both_databases
def test_a_token_is_shown_once_limited_as_asked_and_revocable(api, site):
    draft_study(site, slug="mine"), draft_study(site, slug="other")
    made = api.post("/tokens", json={"name": "shop", "scopes": ["read"], "study": "mine"}).json()
    headers = bearer(made["token"])
    assert api.get("/studies/mine/audit", headers=headers).json()["entries"][0]["action"] == "token.create"
    assert api.get("/studies/other/audit", headers=headers).status_code == 404
    assert api.get("/tokens", headers=headers).status_code == 403

    listed = api.get("/tokens")
    assert listed.json()["tokens"][0]["used_at"]
    with site.db.read() as connection:
        assert made["token"] not in listed.text + repr(connection.execute(select(tables.tokens)).all())
    assert api.delete(f"/tokens/{made['id']}").status_code == 204
    assert api.get("/studies/mine", headers=headers).status_code == 401


def test_a_token_cannot_make_a_stronger_one(api, site):
    headers = bearer(create_token(site, account(site).actor, "weak", frozenset(["accounts", "read"])))
    assert api.post("/tokens", json={"name": "x", "scopes": ["write"]}, headers=headers).status_code == 403


def test_a_member_reaches_only_their_own_tokens_and_no_accounts(api, site):
    [operators] = api.get("/tokens").json()["tokens"]
    headers = bearer(create_token(site, account(site, "member@example.org", admin=False).actor, "own"))
    assert [token["name"] for token in api.get("/tokens", headers=headers).json()["tokens"]] == ["own"]
    assert api.delete(f"/tokens/{operators['id']}", headers=headers).status_code == 404
    assert {api.get(path, headers=headers).status_code for path in ("/accounts", "/audit")} == {403}
