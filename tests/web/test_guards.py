import json
import logging

import pytest

from serendip.infra.logs import JsonFormatter
from serendip.web.assets import static_url
from serendip.web.guards import BODY_LIMIT


@pytest.mark.parametrize(
    "path", ["/healthz", "/nowhere", "/admin/sign-in", "/api/v1/studies", "/api/docs", "/s/none"]
)
def test_every_response_has_the_security_headers(client, path):
    headers = client.get(path).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["referrer-policy"], headers["x-content-type-options"]) == ("no-referrer", "nosniff")


def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_size(api):
    declared = api.post("/studies", content=b" " * (BODY_LIMIT + 1))
    streamed = api.post("/studies", content=iter([b" " * BODY_LIMIT, b" "]))
    keyed = api.post("/studies", content=b" " * (BODY_LIMIT + 1), headers={"idempotency-key": "k"})
    for response in (declared, streamed, keyed):
        assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_static_files_are_compressed_and_cached_and_nothing_else_is_served(client):
    response = client.get(static_url("api/reference.css"))
    assert response.headers["content-encoding"] == "gzip"
    assert "immutable" in response.headers["cache-control"]
    for path in ("/static/%2e%2e/pyproject.toml", "/pictures/%2e%2e%2fsecret", "/pictures/secret"):
        assert client.get(path).status_code == 404


def test_a_crash_shows_no_internals_and_logs_no_message(api, monkeypatch, caplog):
    def crash(*_):
        raise KeyError("a private answer".upper())

    monkeypatch.setattr("serendip.web.api.deps.find_study", crash)
    response = api.get("/studies/study/responses?search=in-the-query")
    assert response.json() == {
        "error": {"code": "internal", "message": "Something went wrong on the server."}
    }
    [line] = [JsonFormatter().format(record) for record in caplog.records if record.levelno == logging.ERROR]
    assert json.loads(line)["error"] == "KeyError"
    assert "A PRIVATE ANSWER" not in line
    assert "in-the-query" not in line
