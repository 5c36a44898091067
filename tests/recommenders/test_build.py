import json
import shutil
import signal
import subprocess
import sys

import pyarrow as pa
import pytest

from serendip.design.arms import ModelSettings
from serendip.errors import ConflictError, SerendipError
from serendip.recommenders.arms.base import Request
from serendip.recommenders.arms.ser_cf import SerCF
from serendip.recommenders.build import build_model, model_in_memory
from serendip.recommenders.model import Model
from tests.recommenders import logs
from tests.support.outside import ROOT

DIES_WHILE_SAVING = """
import os, signal, sys
from pathlib import Path
from serendip.recommenders.build import build_model
from tests.recommenders import logs

os.fsync = lambda descriptor: os.kill(os.getpid(), signal.SIGKILL)
build_model(*logs.tables(*logs.zipf_log(500, 20, 30)), Path(sys.argv[1]))
"""


def test_a_killed_build_leaves_the_earlier_model_and_finishes_after_a_restart(model, tmp_path):
    earlier = Model.open(shutil.copytree(model.folder, tmp_path / "earlier"))
    request = Request(earlier.history(earlier.users[0]), 3)
    picks = SerCF(earlier).recommend(request)

    killed = subprocess.run([sys.executable, "-c", DIES_WHILE_SAVING, tmp_path / "later"], cwd=ROOT)

    assert killed.returncode == -signal.SIGKILL
    assert len(list(tmp_path.glob(".later.*/arrays.bin"))) == 1
    with pytest.raises(SerendipError, match="missing"):
        Model.open(tmp_path / "later")
    assert SerCF(Model.open(earlier.folder)).recommend(request) == picks
    assert build_model(*logs.tables(*logs.zipf_log(500, 20, 30)), tmp_path / "later").record["clicks"] == 500
    assert sorted(path.name for path in tmp_path.iterdir()) == ["earlier", "later"]


def test_a_finished_model_can_be_built_again_but_not_replaced(model, shop_rows):
    assert build_model(*logs.tables(*shop_rows), model.folder).id == model.id
    with pytest.raises(ConflictError):
        build_model(*logs.tables(*shop_rows), model.folder, ModelSettings(neighbours=5))
    assert Model.open(model.folder).record == model.record


def test_the_record_and_progress_describe_the_build(shop_rows, tmp_path):
    (catalog, clicks), shares = shop_rows, []
    model = build_model(
        *logs.tables(*shop_rows), tmp_path / "model", progress=lambda share, _: shares.append(share)
    )

    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert list(model.users) == sorted({user for user, _, _ in clicks})
    assert list(model.items) == sorted(catalog)
    assert model.record["first_clicks"] == len({click[:2] for click in clicks})
    assert model.record["last_time"] == max(time for _, _, time in clicks).isoformat()
    assert (model.record["clicks"], model.record["categories"], model.record["domains"]) == (6000, 52, 4)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("arrays.bin", lambda content: content[:-100], "damaged"),
        ("record.json", lambda content: content[:-100], "damaged"),
        ("record.json", lambda content: json.dumps(json.loads(content) | {"format": 99}).encode(), "format"),
    ],
)
def test_a_spoilt_model_is_refused(model, tmp_path, name, spoil, message):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(SerendipError, match=message):
        Model.open(folder)


def test_bad_tables_are_refused_and_leave_nothing(shop_rows, tmp_path):
    catalog, clicks = logs.tables(*shop_rows)
    for tables, message in [
        ((catalog, clicks.slice(0, 0)), "no clicks"),
        ((catalog.slice(1), clicks), "item '0' is not in the catalogue"),
        ((pa.concat_tables([catalog, catalog.slice(0, 1)]), clicks), "more than once"),
    ]:
        with pytest.raises(SerendipError, match=message):
            build_model(*tables, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_how_a_table_is_chunked_or_encoded_changes_nothing(shop_rows, tmp_path):
    catalog, clicks = logs.tables(*shop_rows)
    catalog = catalog.drop_columns("domain")
    padded = logs.tables(shop_rows[0], [("gone", "1", logs.START), *shop_rows[1][:3000]])[1].slice(1)
    variants = [
        (catalog, clicks),
        (
            catalog.append_column("domain", pa.nulls(300, pa.string())),
            pa.concat_tables([padded, clicks.slice(3000)]),
        ),
        (catalog, clicks.set_column(0, "user_id", clicks["user_id"].cast(pa.string()))),
    ]

    assert len({build_model(*tables, tmp_path / str(n)).id for n, tables in enumerate(variants)}) == 1
    assert model_in_memory(catalog, clicks).record["domains"] == 1
