import csv

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tokens import create_token
from serendip.participation.invitations import Invitee, invite
from tests.support.participant import take_survey
from tests.support.responses import add_responses, answered_study, made_up
from tests.support.shop import USERS
from tests.support.study import open_study

pytestmark = pytest.mark.both_databases


def test_paging_while_people_answer_gives_the_rows_of_the_export(site, api, worker):
    study = answered_study(site, 9)
    listed, query = [], {"limit": 4}
    while True:
        page = api.get("/studies/study/responses", params=query).json()
        listed += [response["record"] for response in page["responses"]]
        if page["cursor"] is None:
            break
        query["cursor"] = page["cursor"]
        add_responses(site, study, made_up(study.design, 1))

    reply = api.get("/studies/study/responses.csv")
    exported = list(csv.DictReader(reply.content.decode("utf-8-sig").splitlines()))
    assert len(listed) == 11
    assert [(r["participant"], r["novelty"]) for r in listed] == [
        (row["participant"], int(row["novelty"])) for row in exported
    ]
    columns = {entry["name"]: entry for entry in api.get("/studies/study/codebook").json()["columns"]}
    assert columns.keys() >= exported[0].keys()
    assert columns["novelty"]["values"]["5"] == "Strongly agree"


def test_excluding_a_response_shows_in_the_summary(site, api, worker):
    answered_study(site, 5)
    code = api.get("/studies/study/responses").json()["responses"][0]["record"]["participant"]
    here = f"/studies/study/responses/{code}"

    def usable():
        monitor = api.get("/studies/study/summary", params={"wait": 60}).json()
        assert (monitor["current"], monitor["simulated"], monitor["finished"]) == (True, True, 5)
        return monitor["summary"]["usable"]

    assert api.put(f"{here}/exclusion", json={"reason": "Staff"}).json()["reason"] == "Staff"
    assert api.get(here).json()["record"]["manual_exclusion"] == "Staff"
    assert usable() == 4
    assert api.delete(f"{here}/exclusion").status_code == 204
    assert usable() == 5
    assert api.get("/studies/study/responses/%00").status_code == 404


def test_ids_need_their_scope(site, client, api, worker):
    study = open_study(site)
    code = take_survey(client, invite(site, OPERATOR, study, [Invitee(USERS[9])])[0].path).code
    reader = {"authorization": f"Bearer {create_token(site, OPERATOR, 'reader', scopes={'read'})}"}
    for path in ("responses", "responses.csv", f"responses/{code}"):
        url = f"/studies/study/{path}"
        assert USERS[9] in api.get(url, params={"identities": True}).text
        assert api.get(url, params={"identities": True}, headers=reader).status_code == 403
        plain = api.get(url, headers=reader).text
        assert code in plain
        assert USERS[9] not in plain
