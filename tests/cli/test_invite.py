import pytest
from typer.testing import CliRunner

from serendip.cli import build_app
from serendip.errors import SerendipError
from tests.support.fieldwork import people
from tests.support.participant import take_survey
from tests.support.server import environment_of
from tests.support.shop import USERS
from tests.support.study import open_study


def test_it_prints_a_link_a_line_and_leaves_out_those_who_took_part(site, settings, client):
    def invite(*arguments):
        command = ["invite", "study", *arguments]
        return CliRunner().invoke(build_app(), command, env=environment_of(settings), catch_exceptions=False)

    open_study(site)
    links = invite("--user", "u009", "--count", "2").stdout.splitlines()
    for link in links:
        take_survey(client, link, stop_at="perceptions")
    started = [person.external_id for person in people(site)]
    assert (len(started), started[0]) == (3, "u009")

    rest = invite("--count", "500", "--ids")
    assert sorted([*started, *(line.split("\t")[0] for line in rest.stdout.splitlines())]) == USERS
    assert "only 117 users" in rest.stderr
    with pytest.raises(SerendipError, match="Say whom to invite"):
        invite()
