from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from serendip.participation.tables import participants
from serendip.results.table import response_table
from tests.support.fieldwork import design_with, invitation, people, tally_of, whole_database
from tests.support.participant import take_survey
from tests.support.study import open_study


@pytest.mark.both_databases
def test_a_revisit_is_a_click_after_finishing_on_that_day_in_the_studys_zone(site, client, api):
    study = open_study(site, design_with(time_zone="Asia/Shanghai"))
    times = ["03-01T23:00:00", "03-01T23:59:59", "03-02T00:00:00", "03-01T22:59:00", "02-01T12:00:00"]
    for number in range(len(times)):
        take_survey(client, invitation(site, study, f"u00{number}"))
    take_survey(client, study.path)
    with site.db.write() as connection:
        end = datetime(2026, 3, 1, 15, 0, 0, 400_000, tzinfo=UTC)
        connection.execute(update(participants).values(started_at=end.replace(hour=14), finished_at=end))
    assert response_table(site, study)["revisited"].isna().all()

    events = [
        {
            "user_id": person.external_id,
            "item_id": person.item_ids[0],
            "kind": "click",
            "timestamp": f"2026-{time}+08:00",
        }
        for person, time in zip(people(site), times, strict=False)
    ]
    events += [events[0], events[0] | {"user_id": "stranger"}, events[0] | {"item_id": "other-item"}]

    def post(events):
        return api.post("/studies/study/events", json={"events": events})

    assert post(events).json() == {"received": 8, "matched": 5, "new": 4}
    version = tally_of(site, study).version
    assert (post(events).json()["new"], tally_of(site, study).version) == (0, version)
    table = response_table(site, study).select_dtypes("number").fillna(-1)
    assert table["revisited"].tolist() == [1, 1, 0, 0, 0, -1]
    assert table["purchased"].tolist() == [-1] * 6
    assert "stranger" not in whole_database(site)

    assert post([events[2] | {"kind": "purchase"}]).json()["new"] == 1
    assert response_table(site, study)["purchased"].fillna(-1).tolist() == [0, 0, 1, 0, 0, -1]
    for time in ("2026-03-01T23:00:00", "0001-01-01T00:00:00+08:00"):
        assert post([events[0] | {"timestamp": time}]).status_code == 422


def test_a_withdrawal_can_be_passed_on_by_id_but_not_across_studies(site, client, api):
    study, _ = open_study(site), open_study(site, slug="other")
    take_survey(client, invitation(site, study, "u005"))
    code = take_survey(client, study.path).code

    def erased(slug, kind, id):
        return api.post(f"/studies/{slug}/withdrawals", json={"kind": kind, "id": id}).json()["erased"]

    assert not erased("other", "participant", code)
    assert not erased("study", "panel_id", "u005")
    assert [erased("study", "user_id", "u005") for _ in range(2)] == [True, False]
    assert erased("study", "participant", code)
    assert (people(site), tally_of(site, study).withdrawn) == ([], 2)
