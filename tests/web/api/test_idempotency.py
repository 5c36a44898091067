from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from serendip.infra.tables import idempotency_keys
from tests.support.shop import small_dataset

pytestmark = pytest.mark.both_databases
KEY = {"idempotency-key": "one"}
STUDY = {"slug": "spring", "dataset": "shop"}


def test_a_repeat_gets_the_first_reply_and_another_request_is_refused(site, api):
    small_dataset(site)
    first, again = (api.post("/studies", json=STUDY, headers=KEY) for _ in range(2))
    assert (first.status_code, again.status_code, again.json()) == (201, 201, first.json())
    assert api.post("/studies", json={**STUDY, "slug": "other"}, headers=KEY).status_code == 422
    assert len(api.get("/studies").json()["studies"]) == 1


def test_a_failure_does_not_use_up_the_key(site, api):
    assert api.post("/studies", json=STUDY, headers=KEY).status_code == 404
    small_dataset(site)
    assert api.post("/studies", json=STUDY, headers=KEY).status_code == 201


def test_racing_repeats_make_one_token_and_it_is_not_stored(site, api):
    def create(_):
        return api.post("/tokens", json={"name": "shop", "scopes": ["fieldwork"]}, headers=KEY).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(create, range(4))) == [201, 409, 409, 409]
    with site.db.read() as connection:
        assert connection.scalars(select(idempotency_keys.c.body)).all() == [None]
