import io
import subprocess
import sys
from datetime import timedelta

import pytest
from PIL import Image

from serendip.accounts.actor import OPERATOR
from serendip.datasets import tidying
from serendip.datasets.dataset import list_datasets
from serendip.datasets.models import ensure_model
from serendip.datasets.pictures import store_picture
from serendip.datasets.store import store_of
from serendip.datasets.uploads import load_upload, store_upload
from serendip.design.arms import ModelSettings
from serendip.errors import NotFoundError
from tests.support.server import environment_of
from tests.support.shop import small_dataset, stored, write_shop

KILLED_IMPORT = """
import os, signal
from serendip.cli import main
from serendip.datasets import importing

importing._describe = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def a_day_later(site):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tidying, "GRACE", timedelta(seconds=-1))
        tidying.tidy(site)


def test_a_killed_import_is_never_seen_and_is_cleared_later(site, settings, tmp_path, monkeypatch):
    catalog, clicks = write_shop(tmp_path)
    for name, value in environment_of(settings).items():
        monkeypatch.setenv(name, value)
    command = ["dataset", "import", "shop", "--catalog", catalog, "--clicks", clicks]
    assert (
        subprocess.run([sys.executable, "-c", KILLED_IMPORT, *command], capture_output=True).returncode == -9
    )
    left = stored(site)
    assert (list_datasets(site, OPERATOR), all(left)) == ([], True)
    tidying.tidy(site)
    assert stored(site) == left
    a_day_later(site)
    assert stored(site) == (0, 0, 0)


@pytest.mark.both_databases
def test_tidying_takes_old_leftovers_and_nothing_that_is_in_use(site):
    dataset = small_dataset(site, pictures=True)
    in_use = stored(site)
    upload = store_upload(site, OPERATOR, io.BytesIO(b"a,b"), "answers.csv", "responses")
    store_picture(site, dataset, Image.new("RGB", (9, 9)))
    unfinished = store_of(site, dataset.id).models / ".unfinished"
    unfinished.mkdir()
    (unfinished / "arrays.bin").touch()
    with_leftovers = stored(site)

    tidying.tidy(site)
    assert (stored(site), load_upload(site, upload.id)) == (with_leftovers, upload)
    a_day_later(site)
    assert (stored(site), list(site.folder("uploads").iterdir())) == (in_use, [])
    with pytest.raises(NotFoundError):
        load_upload(site, upload.id)


def test_a_dataset_that_is_deleted_during_its_build_leaves_nothing(site):
    dataset = small_dataset(site, build=False)

    def delete_meanwhile(share, step):
        if share > 0 and list_datasets(site, OPERATOR):
            tidying.delete_dataset(site, OPERATOR, dataset)
            tidying.tidy(site)

    with pytest.raises(NotFoundError):
        ensure_model(site, dataset.id, ModelSettings(), delete_meanwhile)
    tidying.tidy(site)
    assert stored(site) == (0, 0, 0)
