"""Fixtures for all tests. The database is SQLite; the mark `both_databases` adds Postgres."""

import os
import threading

import hypothesis
import pytest

from tests.support.outside import program

hypothesis.settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if (
        session.config.getoption("--fail-on-skip")
        and reporter
        and reporter.stats.keys() & {"skipped", "xfailed"}
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on Postgres as well as on SQLite")
    # A developer's own settings must never point a test at their real installation.
    for name in [name for name in os.environ if name.startswith("SERENDIP_")]:
        if not name.startswith("SERENDIP_TEST_"):
            del os.environ[name]


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["sqlite", "postgres"])


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture(scope="session")
def postgres_programs():
    from tests.support.postgres import postgres_binaries

    return postgres_binaries() or pytest.skip("Postgres is not installed")


@pytest.fixture(scope="session")
def postgres_server(request):
    from tests.support.postgres import running_cluster

    if url := os.environ.get("SERENDIP_TEST_POSTGRES_URL"):
        yield url
    else:
        with running_cluster(request.getfixturevalue("postgres_programs")) as cluster:
            yield cluster.url


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    from tests.support.postgres import new_database

    with new_database(postgres_server) as url:
        yield url


@pytest.fixture
def settings(backend, tmp_path, request):
    from serendip.infra.settings import Settings

    url = request.getfixturevalue("postgres_url") if backend == "postgres" else None
    return Settings(data_dir=tmp_path / "data", database_url=url)


@pytest.fixture
def site(settings):
    from serendip.infra.site import open_site

    site = open_site(settings)
    yield site
    site.db.close()


@pytest.fixture
def worker(site):
    """Runs queued jobs in a thread while the test lasts."""
    from serendip.worker.loop import work

    stop = threading.Event()
    thread = threading.Thread(target=work, args=(site, stop))
    thread.start()
    yield
    stop.set()
    thread.join()


@pytest.fixture
def app(site):
    from serendip.web.app import create_app

    return create_app(site)


@pytest.fixture
def client(app):
    from starlette.testclient import TestClient

    return TestClient(app)


@pytest.fixture
def api(app, site):
    """A client with the operator's token, whose paths start after /api/v1."""
    from starlette.testclient import TestClient

    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.tokens import create_token

    headers = {"authorization": f"Bearer {create_token(site, OPERATOR, 'tests')}"}
    return TestClient(app, base_url="http://testserver/api/v1", headers=headers)


@pytest.fixture
def live_url(app):
    """The application on a loopback port, from a thread: for browsers, and far cheaper than a process."""
    import uvicorn

    from tests.support.ports import free_port
    from tests.support.server import wait_until

    server = uvicorn.Server(
        uvicorn.Config(app, port=free_port(), log_config=None, timeout_graceful_shutdown=1)
    )
    thread = threading.Thread(target=server.run)
    thread.start()
    wait_until(lambda: server.started)
    yield f"http://127.0.0.1:{server.config.port}"
    server.should_exit = True
    thread.join()


@pytest.fixture(scope="session")
def chinese_font():
    import typst

    try:
        typst.compile("惊喜".encode(), format="pdf", pdf_standards=["a-2b"], timestamp=0)
    except typst.TypstError:
        pytest.skip("no font with Chinese is installed")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)
