import gzip

import pytest
from starlette.testclient import TestClient

from serendip.accounts.tokens import create_token
from serendip.datasets import uploads
from serendip.worker.loop import run_pending
from tests.support.pictures import picture, zipped
from tests.support.researcher import account
from tests.support.shop import ITEMS, USERS, small_dataset, write_shop

CATALOG = b"item_id,name,category\n1,Mug,Kitchen\n2,Tent,Outdoors\n"
EITHER_WAY_ROUND = b"user_id,item_id,timestamp\na,1,03/04/2026 10:00\nb,2,03/04/2026 11:00\n"


@pytest.fixture
def upload(api, site):
    def upload(kind, content, name="file.csv"):
        created = api.post("/uploads", data={"kind": kind}, files={"file": (name, content)})
        assert created.status_code == 201, created.text
        run_pending(site)
        return api.get(f"/uploads/{created.json()['id']}").json()

    return upload


@pytest.fixture
def finish(api, site):
    def finish(accepted):
        assert accepted.status_code == 202, accepted.text
        run_pending(site)
        return api.get(f"/jobs/{accepted.json()['id']}").json()

    return finish


@pytest.mark.both_databases
def test_from_files_to_a_built_model_and_back_to_nothing(api, site, upload, finish, tmp_path):
    catalog, clicks = (path.read_bytes() for path in write_shop(tmp_path))
    body = {
        "name": "shop",
        "catalog_upload_id": upload("catalog", catalog)["id"],
        "clicks_upload_id": upload("clicks", gzip.compress(clicks), "clicks.csv.gz")["id"],
        "pictures_upload_id": upload("pictures", zipped({"i000.png": picture()}), "pictures.zip")["id"],
    }
    accepted = api.post("/datasets", json=body)
    assert api.post("/datasets", json=body).json()["id"] == accepted.json()["id"]
    result = finish(accepted)["result"]
    assert api.get(f"/jobs/{result['pictures_job_id']}").json()["result"] == {"items": 1, "remarks": []}
    assert not list(site.folder("uploads").iterdir())

    [dataset], [model] = (
        api.get("/datasets").json()["datasets"],
        api.get("/datasets/shop/models").json()["models"],
    )
    assert (dataset["contents"]["items"], dataset["pictures"]) == (len(ITEMS), 1)
    assert (model["ready"], model["job_id"], model["record"]["users"]) == (
        True,
        result["model_job_id"],
        len(USERS),
    )
    assert api.post("/datasets/shop/models", json={}).json() == model
    [item] = api.get("/datasets/shop/items", params={"search": "classic teapot"}).json()["items"]
    assert api.get(item["picture_url"]).headers["content-type"] == "image/webp"

    assert api.delete("/datasets/shop").status_code == 204
    assert api.get("/datasets/shop").status_code == 404


@pytest.mark.both_databases
def test_an_open_question_stops_the_import_until_it_is_answered(api, site, upload, finish):
    catalog, clicks = upload("catalog", CATALOG), upload("clicks", EITHER_WAY_ROUND)
    assert [question["key"] for question in clicks["preview"]["questions"]] == ["date_order"]
    body = {"name": "shop", "catalog_upload_id": catalog["id"], "clicks_upload_id": clicks["id"]}
    assert api.post("/datasets", json=body).status_code == 422

    assert api.put(f"/uploads/{clicks['id']}/options", json={"date_order": "dmy"}).json()["pending"]
    assert finish(api.post("/datasets", json=body))["state"] == "done"
    assert api.get("/datasets/shop").json()["contents"]["first_time"] == "2026-04-03T10:00:00Z"


def test_a_question_that_only_the_full_read_finds_joins_the_preview(api, site, upload, finish):
    clicks = upload("clicks", b"user_id,item_id,timestamp\na,1,2026-04-03 10:00\n")
    uploads.path_of(site, uploads.load_upload(site, clicks["id"])).write_bytes(EITHER_WAY_ROUND)
    body = {
        "name": "shop",
        "catalog_upload_id": upload("catalog", CATALOG)["id"],
        "clicks_upload_id": clicks["id"],
    }
    assert finish(api.post("/datasets", json=body))["state"] == "failed"
    assert api.get(f"/uploads/{clicks['id']}").json()["preview"]["questions"][0]["key"] == "date_order"
    assert api.get("/datasets").json()["datasets"] == []


def test_a_file_that_is_no_table_says_so(api, upload):
    found = upload("orders", picture(), "C:\\photos\\cat.png")
    assert (found["ready"], found["pending"], found["filename"]) == (False, False, "cat.png")
    refused = api.post("/datasets", json={"name": "shop", "clicks_upload_id": found["id"]})
    assert (refused.status_code, refused.json()["error"]["message"]) == (422, found["problem"])
    assert "cat.png" in found["problem"]


def test_uploads_are_limited_in_number_and_never_empty(api, site, upload, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WAITING", 1)

    def send(content):
        return api.post("/uploads", data={"kind": "catalog"}, files={"file": ("a.csv", content)}).status_code

    assert send(b"") == 422
    first = upload("catalog", CATALOG)
    assert send(CATALOG) == 409
    assert api.delete(f"/uploads/{first['id']}").status_code == 204
    assert not list(site.folder("uploads").iterdir())
    assert send(CATALOG) == 201


def test_recommendations_are_added_listed_and_deleted(api, site, upload, finish):
    small_dataset(site, build=False)
    file = upload("recommendations", b"user,item,score\nu000,i001,0.5\nu000,i002,0.9\n")
    assert api.post("/datasets/shop/pictures", json={"upload_id": file["id"]}).status_code == 422
    finish(api.post("/datasets/shop/recommendations", json={"name": "bpr", "upload_id": file["id"]}))
    assert [
        (each["name"], each["rows"])
        for each in api.get("/datasets/shop/recommendations").json()["recommendations"]
    ] == [("bpr", 2)]
    assert api.delete("/datasets/shop/recommendations/bpr").status_code == 204
    assert api.get("/datasets/shop/recommendations").json()["recommendations"] == []


def test_nobody_reaches_anothers_upload_or_dataset(app, site, upload):
    small_dataset(site, build=False)
    theirs = upload("orders", EITHER_WAY_ROUND)["id"]
    token = create_token(site, account(site, "other@example.org", admin=False).actor, "tests")
    other = TestClient(app, "http://testserver/api/v1", headers={"authorization": f"Bearer {token}"})
    assert other.get("/datasets").json()["datasets"] == []
    for reply in (
        other.get(f"/uploads/{theirs}"),
        other.put(f"/uploads/{theirs}/options", json={}),
        other.delete(f"/uploads/{theirs}"),
        other.post("/datasets", json={"name": "mine", "clicks_upload_id": theirs}),
        other.get("/datasets/shop/items"),
        other.delete("/datasets/shop"),
    ):
        assert reply.status_code == 404
