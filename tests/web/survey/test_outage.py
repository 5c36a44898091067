import sqlite3

import pytest
from starlette.testclient import TestClient

from serendip.infra.express import Express
from tests.support.fieldwork import design_with, people, tally_of
from tests.support.participant import open_screen
from tests.support.study import open_study


@pytest.mark.parametrize(
    ("error", "status"), [(sqlite3.OperationalError("internal"), 503), (KeyError("internal"), 500)]
)
def test_a_failure_at_any_statement_loses_and_doubles_nothing(site, app, error, status, monkeypatch):
    study = open_study(site, design_with(recruiting={"embed_origins": ["https://shop.example"]}))
    client, left = TestClient(app, raise_server_exceptions=False), [0]

    def fail_once(*arguments, execute=Express.execute):
        left[0] -= 1
        if left[0] == 0:
            raise error
        return execute(*arguments)

    monkeypatch.setattr(Express, "execute", fail_once)

    failures, given = 0, []
    for statement in range(1, 13):
        client.cookies.clear()
        page, answers = open_screen(client, study.path), {}
        for _ in ("consent", "picks", "perceptions", "background", "cei"):
            sent, left[0] = page.filled({"pick": ["i000", "i024", "i048"]}), statement
            page, left[0] = page.submit(**sent), 0
            answers |= {name: str(value) for name, value in sent.items() if name != "pick"}
            if page.status != 200:
                failures += 1
                assert page.status == status
                assert "internal" not in page.html
                assert page.response.headers["content-security-policy"].endswith("https://shop.example")
                page = page.submit() if page.forms else open_screen(client, page.url)
        given.append(answers)

    assert failures > 25
    assert [{name: str(value) for name, value in person.answers.items()} for person in people(site)] == given
    tally = tally_of(site, study)
    assert (tally.started, tally.finished, list(tally.assigned_by_arm.values())) == (12, 12, [3] * 4)
