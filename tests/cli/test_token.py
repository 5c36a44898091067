from serendip.accounts.actor import ALL_SCOPES
from serendip.accounts.tokens import actor_for_token
from tests.support.outside import run_serendip
from tests.support.server import environment_of


def test_a_token_is_made_before_any_account_and_can_be_listed_and_revoked(site, settings):
    env = environment_of(settings)
    [token] = run_serendip("token", "create", env=env).stdout.splitlines()
    assert actor_for_token(site, token).scopes == ALL_SCOPES

    listed = run_serendip("token", "list", env=env).stdout
    assert token not in listed
    run_serendip("token", "revoke", listed.split("\t")[0], env=env)
    assert actor_for_token(site, token) is None


def test_an_unknown_scope_is_refused_with_the_known_ones(settings):
    done = run_serendip("token", "create", "--scope", "all", env=environment_of(settings), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "fieldwork" in done.stderr
