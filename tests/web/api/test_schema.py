"""Schemathesis against the running API. SERENDIP_TEST_EXAMPLES raises the cases per operation."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tokens import create_token
from tests.support.study import draft_study
from tests.support.world import build_world

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.both_databases
@pytest.mark.timeout(1800)
def test_no_server_error_and_no_breach_of_the_schema(site, app, live_url, tmp_path, request):
    world = build_world(site, app)
    request.getfixturevalue("worker")  # only now, or it would take the jobs that the world waits for
    draft_study(site, slug="draft")
    del world.ids["token_id"]
    parameters = "\n".join(f"{name} = {value!r}" for name, value in world.ids.items())
    on_a_draft = '[[operations]]\ninclude-operation-id = "replace_design"\nparameters = { study = "draft" }'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{parameters}\n{on_a_draft}\n")
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{live_url}/openapi.json"),
        *("--header", f"Authorization: Bearer {create_token(site, OPERATOR, 'schemathesis')}"),
        *("--checks", CHECKS, "--phases", "examples,fuzzing", "--seed", "1", "--no-shrink"),
        *("--max-examples", os.environ.get("SERENDIP_TEST_EXAMPLES", "5"), "--generation-database", "none"),
        *("--suppress-health-check", "all", "--request-timeout", "120", "--continue-on-failure"),
    ]
    # Deletions come last, or the rest would only meet "not found". Revoking could end the run's own token.
    for selection in (
        ["--exclude-method", "DELETE"],
        ["--include-method", "DELETE", "--exclude-operation-id", "revoke_token"],
    ):
        done = subprocess.run([*command, *selection], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
        assert "Test cases:" in done.stdout
