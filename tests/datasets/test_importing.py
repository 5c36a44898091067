from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from serendip.accounts.actor import OPERATOR, Actor
from serendip.datasets import importing, tidying
from serendip.datasets.dataset import find_dataset, list_datasets, load_dataset
from serendip.datasets.importing import import_dataset
from serendip.datasets.items import cards
from serendip.errors import ConflictError, ForbiddenError, NotFoundError, SerendipError
from serendip.tabular.options import Source
from serendip.worker.loop import run_pending
from tests.support.researcher import account
from tests.support.shop import (
    ITEMS,
    USERS,
    catalog_rows,
    click_rows,
    small_dataset,
    stored,
    write_csv,
    write_shop,
)
from tests.support.study import draft_study


def run(site, tmp_path, name="shop", catalog=None, clicks=None, **options):
    catalog = write_csv(tmp_path / "catalog.csv", catalog or catalog_rows())
    clicks = write_csv(tmp_path / "clicks.csv", clicks or click_rows())
    return import_dataset(site, OPERATOR, name, Source(clicks), Source(catalog), **options)


@pytest.mark.both_databases
def test_an_import_says_what_it_found_and_left_out(site, tmp_path):
    clicks = list(click_rows())
    found = run(site, tmp_path, clicks=[*clicks, clicks[0] | {"item_id": "unknown"}]).contents
    assert (found.items, found.users, found.clicks) == (len(ITEMS), len(USERS), len(clicks))
    assert (found.categories, set(found.domains.values())) == (16, {24})
    assert f"{found.last_time:%Y-%m-%dT%H:%M:%SZ}" == max(click["timestamp"] for click in clicks)
    assert list(found.left_out.values()) == [1]


@pytest.mark.both_databases
def test_the_same_files_twice_double_nothing(site, tmp_path):
    first, before = run(site, tmp_path), stored(site)
    assert run(site, tmp_path) == first
    assert stored(site) == before


@pytest.mark.both_databases
def test_two_imports_at_once_make_one_dataset(site, tmp_path):
    catalog, clicks = map(Source, write_shop(tmp_path))
    with ThreadPoolExecutor(3) as pool:
        made = set(pool.map(lambda _: import_dataset(site, OPERATOR, "shop", clicks, catalog).id, range(3)))
    assert len(made) == 1
    assert stored(site)[:2] == (1, len(ITEMS))


def test_other_data_never_replaces_a_dataset(site, tmp_path):
    first, before = run(site, tmp_path), stored(site)
    with pytest.raises(ConflictError, match="already called 'shop'"):
        run(site, tmp_path, clicks=list(click_rows())[1:])
    assert (load_dataset(site, "shop"), stored(site)) == (first, before)


def test_an_unreadable_time_is_named_and_stores_nothing(site, tmp_path):
    clicks = list(click_rows())
    clicks[2000]["timestamp"] = "the other day"
    with pytest.raises(SerendipError, match="the other day"):
        run(site, tmp_path, clicks=clicks)
    assert stored(site) == (0, 0, 0)


@pytest.mark.both_databases
def test_an_import_is_invisible_until_it_ends_and_a_failure_leaves_nothing(site, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 10)

    def fail_halfway(share, step):
        assert list_datasets(site, OPERATOR) == []
        if stored(site)[1] >= 50:
            raise OSError("The disk is full")

    with pytest.raises(OSError, match="full"):
        run(site, tmp_path, progress=fail_halfway)
    assert stored(site) == (0, 0, 0)


@pytest.mark.both_databases
def test_an_import_that_was_given_up_cannot_appear_with_items_missing(site, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 10)
    monkeypatch.setattr(tidying, "GRACE", timedelta(seconds=-1))

    def stall(share, step):
        if stored(site)[1] == 50:
            tidying.tidy(site)

    with pytest.raises(ConflictError, match="given up"):
        run(site, tmp_path, progress=stall)
    assert stored(site) == (0, 0, 0)


@pytest.mark.parametrize("name", ["", "new", "Shop", "../shop", "shop\n", "a" * 49])
def test_a_name_must_fit_in_an_address(site, tmp_path, name):
    with pytest.raises(SerendipError, match="name"):
        run(site, tmp_path, name)


def test_a_dataset_is_its_owners_and_the_admins(site):
    owner, other = (account(site, f"{name}@example.org", admin=False).actor for name in ("owner", "other"))
    dataset = small_dataset(site, actor=owner, build=False)
    assert find_dataset(site, owner, "shop") == find_dataset(site, OPERATOR, "shop") == dataset
    assert list_datasets(site, other) == []
    for stranger in (other, Actor("token", owner.account_id, only_study_id=1), Actor("nobody")):
        with pytest.raises(NotFoundError):
            find_dataset(site, stranger, "shop")
    with pytest.raises(ForbiddenError):
        find_dataset(site, Actor("token", owner.account_id, scopes=frozenset(["read"])), "shop", "write")
    with pytest.raises(ConflictError):  # not even by guessing its content
        small_dataset(site, actor=other, build=False)


@pytest.mark.both_databases
def test_deleting_removes_everything_of_that_dataset_alone(site):
    kept = small_dataset(site, "kept", pictures=True)
    before = stored(site)
    tidying.delete_dataset(site, OPERATOR, small_dataset(site, "gone", pictures=True))
    assert list_datasets(site, OPERATOR) == [kept]
    run_pending(site)
    assert stored(site) == before
    assert len(cards(site, kept.id, ITEMS)) == len(ITEMS)


@pytest.mark.both_databases
def test_a_dataset_that_a_study_uses_stays(site):
    dataset = load_dataset(site, draft_study(site).dataset_id)
    with pytest.raises(ConflictError, match="A study uses"):
        tidying.delete_dataset(site, OPERATOR, dataset)
    assert load_dataset(site, dataset.name) == dataset
