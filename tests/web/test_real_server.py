"""What only a real server process shows: its logs, and what it believes of proxies."""

import json
import re

import httpx
import pytest

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tokens import create_token
from tests.support.participant import open_screen, take_survey
from tests.support.server import Server
from tests.support.study import open_study

LEAN = {"SERENDIP_JOB_WORKERS": "0"}


def test_even_the_fullest_log_holds_no_secret_id_or_address(site):
    study, token = open_study(site), create_token(site, OPERATOR, "shop")
    env = LEAN | {"SERENDIP_LOG_LEVEL": "debug", "SERENDIP_TRUSTED_PROXIES": "127.0.0.1"}
    headers = {"authorization": f"Bearer {token}", "x-forwarded-for": "203.0.113.77"}
    with (
        Server(site.settings, env=env) as server,
        httpx.Client(base_url=server.url, headers=headers) as client,
    ):
        reply = client.post("/api/v1/studies/study/invitations", json={"users": [{"user_id": "u042"}]})
        link = reply.json()["invitations"][0]["url"]
        secret = take_survey(client, link).url.rpartition("/")[2]
        client.get(f"{study.path}?PROLIFIC_PID=panel-id-77")
        client.get(f"/nowhere/{secret}")
        client.get("/healthz")
    banner, *lines = server.output.splitlines()
    assert re.search(r"/admin/setup/\S+$", banner)
    assert {"POST", "GET"} <= {json.loads(line).get("method") for line in lines}
    for private in (token, link.rpartition("/")[2], secret, "u042", "panel-id-77", "203.0.113.77"):
        assert private not in server.output


@pytest.mark.parametrize(("proxies", "last_status"), [("", 429), ("127.0.0.1", 200)])
def test_forwarded_addresses_count_only_from_a_trusted_proxy(site, proxies, last_status):
    study = open_study(site)
    env = LEAN | {"SERENDIP_STARTS_PER_MINUTE": "2", "SERENDIP_TRUSTED_PROXIES": proxies}
    statuses = []
    with Server(site.settings, env=env) as server:
        for number in range(3):
            with httpx.Client(
                base_url=server.url, headers={"x-forwarded-for": f"203.0.113.{number}"}
            ) as client:
                statuses.append(open_screen(client, study.path).submit().status)
    assert statuses == [200, 200, last_status]
