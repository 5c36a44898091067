"""Workers as processes: started by the server, restarted when they die, and gone when it is."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STOP_SECONDS = 5


def run_worker(*, supervised: bool) -> None:
    if hasattr(os, "nice"):
        os.nice(15)  # participants come first
    if supervised:
        threading.Thread(target=_stop_with_parent, daemon=True).start()
    # With no job in hand yet a signal may just end it; an exception raised amid imports can get lost.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from serendip.infra.logs import configure_logging
    from serendip.infra.site import open_site
    from serendip.worker.loop import work

    site = open_site()
    configure_logging(site.settings.log_level)
    with suppress(KeyboardInterrupt):
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        work(site, threading.Event())


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes, however it died
    os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def supervised_workers(count: int) -> Iterator[None]:
    stop = threading.Event()
    supervisors = [threading.Thread(target=_keep_one_running, args=(stop,)) for _ in range(count)]
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        stop.set()
        for supervisor in supervisors:
            supervisor.join()


def _keep_one_running(stop: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "serendip", "worker", "--supervised"]
    # The first wait lets the web server start before its workers compete for the processor.
    while not stop.wait(1):
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            while process.poll() is None and not stop.wait(0.5):
                pass
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            process.kill()
