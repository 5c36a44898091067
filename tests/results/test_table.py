from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from sqlalchemy import update

from serendip.accounts.actor import OPERATOR
from serendip.datasets.items import cards
from serendip.participation.events import Event, record_events
from serendip.participation.invitations import Invitee, invite
from serendip.participation.previews import preview_path
from serendip.participation.tables import participants
from serendip.results import table
from serendip.results.table import response_chunks, response_table
from tests.support.participant import take_survey
from tests.support.responses import add_responses, answered_study, made_up, quick_design
from tests.support.shop import USERS
from tests.support.study import open_study

pytestmark = pytest.mark.both_databases


def invited(site, study, user):
    return invite(site, OPERATOR, study, [Invitee(user)])[0].path


def test_a_row_holds_what_was_answered_and_shown(site, client):
    study = open_study(site, quick_design())
    answers = {"novelty": 2, "rec_similarity": 5, "age": 41, "gender": "female", "comment": "惊喜 =1+1"}
    code = take_survey(client, invited(site, study, USERS[0]), answers).code
    take_survey(client, study.path, stop_at="background")
    take_survey(client, study.path, stop_at="picks")
    take_survey(client, preview_path(site, study, user_id=USERS[1]))

    responses = response_table(site, study)
    finished, halfway, picking = (row for _, row in responses.iterrows())
    assert finished[list(answers)].to_dict() == answers
    assert finished[["participant", "finished", "entry", "history_source"]].tolist() == [
        code,
        1,
        "invitation",
        "log",
    ]
    assert finished["item_name"] == cards(site, study.dataset_id, [finished["item_id"]])[0].name
    assert finished["duration"] >= finished["seconds_cei"] > 0
    assert halfway[["finished", "last_step", "history_source", "fallback"]].tolist() == [
        0,
        "background",
        "picks",
        0,
    ]
    assert halfway[["cei_1", "duration"]].isna().all()
    assert picking[["algorithm", "item_id", "fallback", "novelty"]].isna().all()
    assert "measure_serendipity" in responses
    assert not responses.isin([USERS[0]]).any(axis=None)
    assert response_table(site, study, identify=True)["external_id"][0] == USERS[0]


def test_revisits_are_counted_on_the_day_of_finishing_in_the_studys_zone(site, client):
    study = open_study(site, quick_design(time_zone="Asia/Shanghai"))
    for user in USERS[:5]:
        take_survey(client, invited(site, study, user))
    take_survey(client, invited(site, study, USERS[5]), stop_at="cei")
    take_survey(client, study.path)
    end = datetime(2026, 3, 2, 15, 30, 0, 600_000, tzinfo=UTC)  # 23:30 in Shanghai
    with site.db.write() as connection:
        connection.execute(update(participants).values(started_at=end - timedelta(minutes=3)))
        connection.execute(
            update(participants).where(participants.c.step == "complete").values(finished_at=end)
        )
    before = response_table(site, study)
    assert before[["revisited", "purchased"]].isna().all(axis=None)

    def send(kind, *minutes_after):
        events = [
            Event(user, item, kind, end.replace(microsecond=0) + timedelta(minutes=minutes))
            for user, item, minutes in zip(USERS, before["item_id"], minutes_after, strict=False)
        ]
        record_events(site, study, events)
        return response_table(site, study).fillna({"revisited": -1, "purchased": -1})

    clicked = send("click", 29, 31, -1, 0)
    assert clicked["revisited"].tolist() == [1, 0, 0, 1, 0, -1, -1]
    assert set(clicked["purchased"]) == {-1}
    bought = send("purchase", -1, 5000)
    assert bought["purchased"].tolist() == [0, 1, 0, 0, 0, -1, -1]
    assert bought["revisited"].equals(clicked["revisited"])


def test_chunks_come_in_order_from_one_moment(site, monkeypatch):
    study = answered_study(site, 30)
    answered_study(site, 5, slug="other")
    whole = response_table(site, study)
    given = made_up(study.design, 30)
    pd.testing.assert_frame_equal(whole[["novelty", "cei_3"]], given[["novelty", "cei_3"]])

    monkeypatch.setattr(table, "CHUNK_ROWS", 10)
    with site.db.snapshot() as snapshot:
        chunks = response_chunks(snapshot, study)
        first = next(chunks)
        add_responses(site, study, given)
        rest = list(chunks)
    assert len(rest) == 2
    pd.testing.assert_frame_equal(pd.concat([first, *rest], ignore_index=True), whole)
