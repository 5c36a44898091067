from lxml import html

from serendip.accounts.tokens import actor_for_token
from tests.support.researcher import PASSWORD, Visitor, researcher, text_of
from tests.support.study import draft_study

COLLEAGUE = "colleague@example.org"


def shown(page, field):
    return html.fromstring(page.text).get_element_by_id(field).value


def test_a_colleague_joins_by_link_gets_a_role_and_is_removed(site, app):
    admin, colleague = researcher(site, app), Visitor(app)
    draft_study(site, actor=admin.actor)
    link = shown(admin.submit("/admin/people", "Add colleague", email=COLLEAGUE), "link")
    colleague.submit(link, "Set password and sign in", password=PASSWORD)
    assert {colleague.get(path).status_code for path in ("/admin/people", "/admin/audit")} == {403}
    assert colleague.get("/admin/studies/study/design").status_code == 404

    team = admin.submit("/admin/studies/study/team", "Add member", email=COLLEAGUE)
    assert "Save changes" not in text_of(colleague.get("/admin/studies/study/design"))
    admin.submit(team, f"Editor: {COLLEAGUE}")
    assert "Saved." in text_of(colleague.submit("/admin/studies/study/design", "Save changes", title="Ours"))
    assert f"Study: design title {COLLEAGUE}" in text_of(admin.get("/admin/studies/study/team/audit"))

    admin.submit(team, f"Remove {COLLEAGUE}")
    assert colleague.get("/admin/studies/study/design").status_code == 404
    admin.submit("/admin/people", "Remove")
    assert colleague.get("/admin").url.path == "/admin/sign-in"


def test_the_last_administrator_and_the_last_owner_are_told_why_they_stay(site, app):
    me = researcher(site, app)
    draft_study(site, actor=me.actor)
    assert "last administrator" in text_of(me.submit("/admin/people", "Make member"))
    assert "needs an owner" in text_of(me.submit("/admin/studies/study/team", f"Remove {me.actor.name}"))


def test_a_token_is_shown_once_and_revoked(site, app):
    me = researcher(site, app)
    study = draft_study(site, actor=me.actor)
    refused = me.submit("/admin/tokens", "Create token", name="Shop", scopes=None, study="study")
    assert "Scopes : Choose at least one" in text_of(refused)
    token = shown(me.submit(refused, "Create token", scopes=["fieldwork"]), "token")
    actor = actor_for_token(site, token)
    assert (actor.scopes, actor.only_study_id) == ({"fieldwork"}, study.id)
    assert token not in me.submit("/admin/tokens", "Revoke Shop").text
    assert actor_for_token(site, token) is None
