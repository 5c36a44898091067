"""Starts the web server with its job workers, and says where to go."""

import signal
import socket
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from serendip.errors import SerendipError

if TYPE_CHECKING:
    from serendip.infra.site import Site

_SHUTDOWN_SECONDS = 20


def run_server(
    site: "Site", host: str, port: int, workers: int = 1, links: Mapping[str, str] | None = None
) -> None:
    """`links` are labelled paths to print above the dashboard's."""
    import uvicorn

    from serendip.infra.logs import configure_logging
    from serendip.worker.process import supervised_workers

    _require_free(host, port)
    configure_logging(site.settings.log_level)
    origin = site.settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    for label, path in {**(links or {}), **_ways_in(site)}.items():
        print(f"{label}: {origin}{path}", flush=True)
    site.db.close()

    # uvicorn raises the signal again after its own shutdown; leaving by an exception stops the workers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with supervised_workers(site.settings.job_workers):
        uvicorn.run(
            "serendip.web.app:serving_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(site.settings.trusted_proxies),
            forwarded_allow_ips=list(site.settings.trusted_proxies),
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            timeout_keep_alive=75,  # in a rush, the request after a redirect can miss the default of 5
            timeout_worker_healthcheck=60,
        )


def _ways_in(site: "Site") -> dict[str, str]:
    from serendip.accounts.setup import setup_path

    path = setup_path(site)
    return {"Create the first account (this link works once)": path} if path else {"Dashboard": "/admin"}


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise SerendipError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port.") from error
