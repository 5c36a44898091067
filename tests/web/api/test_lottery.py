import pytest

from tests.support.fieldwork import design_with, people, whole_database
from tests.support.participant import open_screen, take_survey
from tests.support.study import open_study


@pytest.mark.both_databases
def test_one_entry_each_a_recorded_draw_and_deletion(site, client, api):
    study = open_study(site, design_with(ethics={"lottery": "Win a teapot."}))
    assert "Win a teapot." in open_screen(client, study.path).html
    early = take_survey(client, study.path, stop_at="cei")
    early.submit(_step="complete", contact="early@example.org")
    for contact in ("a@example.org", " A@Example.org", "b@example.org"):
        end = take_survey(client, study.path)
        assert "Please enter an email" in end.submit(contact=" ").html
        end.submit(contact="typo@example.org")
        assert "You are in the draw" in end.submit(contact=contact).html
    assert api.get("/studies/study/lottery").json() == {"entries": 3, "closed": False, "draws": []}
    assert "example.org" not in str(people(site))
    entries = [line for line in whole_database(site).splitlines() if line.startswith("lottery_entries")]
    assert not any(person.code in line for person in people(site) for line in entries)

    def draw(winners):
        return api.post("/studies/study/lottery/draws", json={"winners": winners})

    assert draw(3).status_code == 409  # two people, whatever they entered
    assert [draw(1).json()["entrants"] for _ in range(2)] == [2, 1]
    winners = api.get("/studies/study/lottery/winners").json()["winners"]
    assert sorted(winner["contact"].lower() for winner in winners) == ["a@example.org", "b@example.org"]

    assert api.delete("/studies/study/lottery/contacts").status_code == 204
    assert "Prize draw" not in end.submit(contact="late@example.org").html
    assert "example.org" not in whole_database(site).lower()
    status = api.get("/studies/study/lottery").json()
    assert (status["entries"], status["closed"], len(status["draws"])) == (0, True, 2)
