"""`serendip serve` as a real process on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import httpx

from tests.support.ports import free_port


def environment_of(settings):
    """Makes another process use the same installation."""
    url = settings.database_url
    return {
        "SERENDIP_DATA_DIR": str(settings.data_dir),
        "SERENDIP_DATABASE_URL": url.get_secret_value() if url else "",
    }


def wait_until(condition, seconds=120, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return outcome


class Server:
    def __init__(self, settings, *, workers=1, env=None, command="serve"):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._log = settings.data_dir.parent / f"server-{port}.log"
        self._command = [sys.executable, "-m", "serendip", command, "--port", str(port)]
        self._command += ["--workers", str(workers)] if workers > 1 else []
        self._env = os.environ | environment_of(settings) | (env or {})

    def launch(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, env=self._env, stdout=log, stderr=log, start_new_session=True
            )

    def start(self):
        self.launch()
        wait_until(self.is_ready, what="the server")
        return self

    def is_ready(self):
        assert self.process.poll() is None, self.output
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", verify=False).status_code == 200
        return False

    @property
    def output(self):
        return self._log.read_text()

    def kill(self):
        """The server and all its children, with no chance to tidy up."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()
