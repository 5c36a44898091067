import os
import re
import subprocess
import sys

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tokens import create_token
from tests.support.browser import assert_accessible
from tests.support.outside import ROOT
from tests.support.shop import write_shop


@pytest.mark.both_databases
def test_the_integration_example_runs_as_written(site, live_url, worker, tmp_path):
    write_shop(tmp_path)
    program = "\n".join(re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/api.md").read_text(), re.S | re.M))
    env = os.environ | {"SERENDIP_URL": live_url, "SERENDIP_TOKEN": create_token(site, OPERATOR, "example")}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert f"Show this link: {live_url}/s/spring/i/" in done.stdout
    assert re.search(r"^(hot|rel_cf|nov_cf|ser_cf) revisited: True$", done.stdout, re.M)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_reference_page_has_every_operation_and_loads_nothing_from_elsewhere(client, live_url, browser):
    page, requested = browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{live_url}/api/docs")
    paths = client.get("/openapi.json").json()["paths"]
    assert page.locator("details").count() == sum(map(len, paths.values()))
    assert all(url.startswith(live_url) for url in requested)
    page.locator("#create_invitations summary").click()
    assert '"user_id": "u042"' in page.locator("#create_invitations").inner_text()
    assert_accessible(page)
