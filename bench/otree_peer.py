"""Runs `bench/otree_study` in production mode, from an environment of its own: oTree pins old libraries."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from serendip.design.paper import paper_design
from serendip.design.values import in_language
from tests.support.ports import free_port
from tests.support.server import wait_until

_STUDY = Path(__file__).parent / "otree_study"
_ENVIRONMENT = Path(__file__).parents[1] / ".venv-otree"


@contextmanager
def otree_server(folder: Path, database_url: str | None, people: int) -> Iterator[tuple[int, list[str]]]:
    """The server's process id and one link for each participant."""
    programs = _install()
    shutil.copytree(_STUDY, folder)
    (folder / "_static").mkdir()
    (folder / "pages.json").write_text(json.dumps(_pages()))
    env = os.environ | {"OTREE_PRODUCTION": "1", "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    env.pop("DATABASE_URL", None)
    env |= {"DATABASE_URL": database_url} if database_url else {}
    address = f"127.0.0.1:{free_port()}"
    with (folder / "log").open("w") as log:
        command = [programs / "otree", "prodserver1of2", address]
        server = subprocess.Popen(
            command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        with httpx.Client(base_url=f"http://{address}", timeout=120) as client:
            wait_until(lambda: _answers(client), 60, f"oTree; see {folder / 'log'}")
            session = {"session_config_name": "survey", "num_participants": people}
            code = client.post("/api/sessions", json=session).json()["code"]
            codes = [
                person["code"]
                for person in client.post(f"/api/get_session/{code}", json={}).json()["participants"]
            ]
        yield server.pid, [f"http://{address}/InitializeParticipant/{code}" for code in codes]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _install() -> Path:
    uv = Path(sys.executable).with_name("uv")
    subprocess.run(
        [uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, _ENVIRONMENT], check=True
    )
    requirements = _STUDY / "requirements.txt"
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--python", _ENVIRONMENT, "-r", requirements], check=True
    )
    return _ENVIRONMENT / "bin"


def _answers(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/api/otree_version").is_success
    return False


def _pages() -> dict[str, dict[str, dict[str, object]]]:
    return {
        page.name: {
            question.name: {
                "text": in_language(question.text),
                "anchors": [in_language(anchor) for anchor in getattr(question, "anchors", ())],
            }
            for question in page.questions
        }
        for page in paper_design().pages
    }
