from datetime import timedelta

import pytest
from PIL import Image

from serendip.infra.schema import now
from serendip.participation import invitations
from tests.support.fieldwork import people, whole_database
from tests.support.participant import open_screen, take_survey
from tests.support.shop import USERS
from tests.support.study import open_study


def mint(api, *users, **options):
    return api.post("/studies/study/invitations", json={"users": list(users), **options})


@pytest.mark.both_databases
def test_a_shop_mints_links_and_learns_whom_not_to_ask_again(site, client, api):
    open_study(site)
    for items in (["i001"], ["i000", "i024", "i048"]):  # the latest clicks count
        clicks = [{"item_id": item, "timestamp": "2026-04-01T10:00:00Z"} for item in items]
        made = mint(api, {"user_id": "张三", "clicks": clicks}, {"user_id": "u002"}).json()["invitations"]
    take_survey(client, made[0]["url"])
    take_survey(client, made[1]["url"], stop_at="cei")
    assert [(person.external_id, person.history_source) for person in people(site)] == [
        ("张三", "invitation"),
        ("u002", "log"),
    ]
    assert people(site)[0].history_size == 3
    again = mint(api, {"user_id": "张三"}, {"user_id": "u002"}).json()["invitations"]
    assert [invitation["spent"] for invitation in again] == [True, False]
    assert mint(api, {"user_id": " "}).status_code == mint(api, {"user_id": "a"}, days=0).status_code == 422


def test_a_random_sample_of_the_log_leaves_out_those_who_have_started(site, client, api):
    open_study(site)
    first, _ = mint(api, sample=2).json()["invitations"]
    take_survey(client, first["url"], stop_at="cei")
    rest = mint(api, sample=10_000).json()["invitations"]
    assert {invitation["user_id"] for invitation in rest} == set(USERS) - {first["user_id"]}
    assert mint(api).status_code == mint(api, {"user_id": "a"}, sample=1).status_code == 422


def test_clicks_go_when_their_invitation_expires(site, api, monkeypatch):
    open_study(site)
    for item, days in (("soon-gone", 1), ("still-due", 3)):
        mint(api, {"user_id": item, "clicks": [{"item_id": item, "timestamp": now().isoformat()}]}, days=days)
    monkeypatch.setattr(invitations, "now", lambda: now() + timedelta(days=2))
    invitations.forget_expired_clicks(site)
    assert "soon-gone" not in whole_database(site)
    assert whole_database(site).count("still-due") == 1  # the item, and not the user


def test_links_qr_code_and_preview(site, client, api, tmp_path):
    open_study(site)
    assert api.get("/studies/study/links").json() == {"open": "http://testserver/s/study", "panel": None}
    assert b"<svg" in api.get("/studies/study/qr.svg").content
    (tmp_path / "qr.png").write_bytes(api.get("/studies/study/qr.png").content)
    assert Image.open(tmp_path / "qr.png").convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    link = api.get("/studies/study/preview", params={"arm": "nov_cf", "user_id": "u001"}).json()["url"]
    assert "Preview · Nov-CF" in open_screen(client, link).html
