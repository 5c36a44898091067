from serendip.accounts.sessions import actor_for_session
from serendip.accounts.sign_in import sign_in
from serendip.accounts.tokens import actor_for_token, create_token
from tests.support.outside import run_serendip
from tests.support.researcher import EMAIL, PASSWORD, Visitor
from tests.support.server import environment_of


def test_an_account_is_created_and_its_password_reset(site, settings, app):
    env = environment_of(settings)
    run_serendip("account", "create", EMAIL, "--password-stdin", input=f"{PASSWORD}\r\n", env=env)
    session = sign_in(site, EMAIL, PASSWORD, "")
    assert run_serendip("account", "list", env=env).stdout == f"{EMAIL}\tadministrator\tactive\n"

    token = create_token(site, actor_for_session(site, session), "shop")
    run_serendip("account", "reset-password", EMAIL, "--keep-tokens", env=env)
    assert actor_for_token(site, token)
    [link] = run_serendip("account", "reset-password", EMAIL, env=env).stdout.splitlines()
    assert actor_for_session(site, session) is None
    assert actor_for_token(site, token) is None
    page = Visitor(app).submit(link, "Set password and sign in", password="otter vinyl cabbage lamp")
    assert page.url.path == "/admin"
