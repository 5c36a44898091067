import tomllib

import pytest

from serendip.recommenders.build import build_model
from tests.recommenders import logs, service
from tests.support.outside import ROOT

EXAMPLE = ROOT / "examples" / "als_plugin"


@pytest.fixture(scope="session")
def shop_rows():
    return logs.zipf_log(6000, users=200, items=300)


@pytest.fixture(scope="session")
def model(shop_rows, tmp_path_factory):
    return build_model(*logs.tables(*shop_rows), tmp_path_factory.mktemp("models") / "model")


@pytest.fixture
def remote(model):
    with service.running(list(model.items)) as running:
        yield running


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """Registers the ALS example and the moody plug-in as installing them would. Gives their search path."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    points = project["entry-points"]["serendip.recommenders"] | {
        "moody": "tests.recommenders.moody_plugin:Moody"
    }
    info = tmp_path / "site" / "test_plugins-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: test-plugins\nVersion: 1\n")
    lines = (f"{name} = {target}\n" for name, target in points.items())
    (info / "entry_points.txt").write_text("[serendip.recommenders]\n" + "".join(lines))
    for path in (info.parent, EXAMPLE):
        monkeypatch.syspath_prepend(path)
    return info.parent, EXAMPLE, ROOT
