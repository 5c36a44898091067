import pytest

from serendip.accounts.actor import OPERATOR
from serendip.datasets.dataset import list_datasets, load_dataset
from serendip.datasets.items import cards
from serendip.datasets.models import list_models
from serendip.datasets.precomputed import list_precomputed
from serendip.worker.loop import run_pending
from tests.support.browser import assert_accessible
from tests.support.pictures import picture, zipped
from tests.support.researcher import researcher, sign_in, text_of
from tests.support.server import wait_until
from tests.support.shop import small_dataset, write_shop
from tests.support.study import open_study

MARKUP = "<img src=x onerror=alert(1)>"
CATALOG = f"item_id;name;category;Langtext\n1;Mug;Kitchen;Big mug\n2;{MARKUP};Outdoors;Small tent\n"
CLICKS = "Wer;item_id;timestamp\na;1;03/04/2026 10:00\nb;2;03/04/2026 11:00\nb;9;03/04/2026 12:00\n"


@pytest.fixture
def me(site, app):
    return researcher(site, app)


def upload(me, catalog=CATALOG, clicks=CLICKS, name="shop"):
    files = {"catalog": ("catalog.csv", catalog), "clicks": ("clicks.csv", clicks)}
    return me.submit(
        me.submit("/admin/datasets/new", "Upload and preview", files), "Update the preview", name=name
    )


def answer(me, page):
    page = me.submit(page, "Update the preview", **{"clicks.columns.user_id": "Wer"})
    return me.submit(page, "Update the preview", **{"clicks.date_order": "mdy"})


@pytest.mark.both_databases
def test_questions_and_a_changed_column_decide_what_is_imported(site, me, worker):
    page = me.submit(upload(me), "Import")
    assert "question" in text_of(page)
    assert list_datasets(site, OPERATOR) == []

    progress = me.submit(answer(me, page), "Import", **{"catalog.columns.description": "#4"})
    page = wait_until(lambda: (page := me.get(progress.url)).url.path.endswith("/shop") and page)
    assert "not in the catalogue: 1." in text_of(page)
    assert MARKUP in text_of(page)
    assert MARKUP not in page.text
    dataset = load_dataset(site, "shop")
    assert (dataset.contents.first_time.month, cards(site, dataset.id, ["1"])[0].description) == (
        3,
        "Big mug",
    )


def test_a_choice_can_be_corrected_or_forgotten(me, worker):
    page = answer(me, upload(me))
    assert "question" not in text_of(page)
    refused = me.submit(page, "Update the preview", **{"clicks.time_zone": "Mars/Olympus"})
    assert (refused.status_code, "not a time zone" in text_of(refused)) == (422, True)
    assert "question" in text_of(me.submit(page, "Update the preview", **{"clicks.start_over": "on"}))
    page = answer(me, me.get(page.url))
    assert "1 question" in text_of(me.submit(page, "Update the preview", **{"clicks.date_order": ""}))


def test_the_chosen_behaviours_are_the_clicks(site, me, worker):
    rows = (f"a,{item},{kind},2026-04-03T10:00:00Z\n" for item, kind in ((1, "x"), (2, "y"), (2, "z")))
    page = upload(me, clicks="user_id,item_id,behavior,timestamp\n" + "".join(rows))
    page = me.submit(page, "Update the preview", **{"clicks.behaviours": ["x", "z"]})
    assert "Counted as clicks x, z" in text_of(page)
    me.submit(page, "Import")
    assert wait_until(lambda: list_datasets(site, OPERATOR))[0].contents.clicks == 2


def test_a_failed_import_says_why_and_leads_back_to_the_files(site, me, worker):
    small_dataset(site, build=False)
    progress = me.submit(answer(me, upload(me)), "Import")
    page = wait_until(lambda: "was not imported" in (page := me.get(progress.url)).text and page)
    assert "already called 'shop'" in text_of(page)
    review = page.text.split('href="/admin/datasets/new/review')[1].split('"')[0].replace("&amp;", "&")
    me.submit(f"/admin/datasets/new/review{review}", "Discard")
    assert not list(site.folder("uploads").iterdir())


def test_a_missing_file_stores_nothing(site, me):
    assert "Choose a file" in text_of(me.submit("/admin/datasets/new", "Upload and preview"))
    assert not list(site.folder("uploads").iterdir())


@pytest.mark.parametrize(("name", "said"), [("My Shop", "small letters"), ("new", "Choose another")])
def test_a_bad_name_is_mended_without_uploading_again(site, me, worker, name, said):
    refused = me.submit(answer(me, upload(me)), "Import", name=name)
    assert (refused.status_code, said in text_of(refused)) == (422, True)
    me.submit(refused, "Import", name="my-shop")
    assert wait_until(lambda: list_datasets(site, OPERATOR))[0].name == "my-shop"


def test_a_dataset_gets_models_pictures_and_recommendations_and_is_deleted(site, me, worker):
    dataset, path = small_dataset(site, build=False), "/admin/datasets/shop"
    assert me.submit(path, "Build", neighbours="0").status_code == 422
    me.submit(path, "Build", neighbours="20")
    me.submit(
        path, "Upload pictures", {"pictures": ("p.zip", zipped({"i000.png": picture(), "x.png": b"x"}))}
    )
    file = {"recommendations": ("bpr.csv", "user_id,item_id,rank\nu000,i001,1\n")}
    me.submit(me.submit(path, "Upload and preview", file, name="bpr"), "Import")
    wait_until(lambda: list_precomputed(site, dataset.id))
    assert [(model.ready, model.settings.neighbours) for model in list_models(site, dataset.id)] == [
        (True, 20)
    ]
    shown = text_of(me.get(path, params={"search": "teapot"}))
    for fact in ("1 of 96 items have", "matches no item: 'x.png'", "1 row for 1 user", "Nordic Teapot"):
        assert fact in shown
    assert "Skillet" not in shown

    me.submit(path, "Delete bpr")
    assert list_precomputed(site, dataset.id) == []
    assert "No datasets yet" in text_of(me.submit(path, "Delete the dataset"))


def test_a_launched_study_keeps_its_dataset(site, app, me):
    open_study(site)
    assert "can no longer change" in text_of(me.get("/admin/datasets/shop"))
    assert me.post("/admin/datasets/shop/delete").status_code == 409
    files = {"pictures": ("p.zip", zipped({"i000.png": picture()}))}
    assert me.post("/admin/datasets/shop/pictures", files=files).status_code == 409
    run_pending(site)
    assert load_dataset(site, "shop").pictures == 0
    assert (
        researcher(site, app, "other@example.org", admin=False).get("/admin/datasets/shop").status_code == 404
    )


def test_in_a_browser_from_two_files_to_a_built_model(site, live_url, browser, worker, tmp_path):
    catalog, clicks = write_shop(tmp_path)
    (tmp_path / "pictures.zip").write_bytes(zipped({"i000.png": picture()}))
    page = browser.new_page()
    sign_in(page, live_url, site)
    page.get_by_role("link", name="Datasets", exact=True).click()
    page.get_by_role("link", name="Import a dataset").click()
    assert_accessible(page)
    for label, file in (
        ("Catalogue", catalog),
        ("Click log", clicks),
        ("Pictures", tmp_path / "pictures.zip"),
    ):
        page.get_by_label(label).set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_text("Change which column is which").first.click()
    page.get_by_text("Change how the file is read").first.click()
    assert_accessible(page)
    page.get_by_label("Import under the name").fill("shop")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("1 of 96 items have a stored picture").wait_for()
    page.get_by_text("Ready", exact=True).wait_for()
    assert_accessible(page)
    page.get_by_role("link", name="Create a study").click()
    assert page.url.endswith("/admin/new-study?dataset=shop")
