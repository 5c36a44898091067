import pytest
from typer.testing import CliRunner

from serendip.accounts.actor import OPERATOR
from serendip.cli import build_app
from serendip.errors import SerendipError
from serendip.participation.invitations import Invitee, invite
from serendip.studies.drafts import create_study
from serendip.studies.lifecycle import launch
from tests.support.outside import run_serendip, shared_file
from tests.support.participant import take_survey
from tests.support.pictures import picture, zipped
from tests.support.server import environment_of
from tests.support.shop import write_shop


@pytest.fixture
def dataset(settings, monkeypatch):
    for name, value in environment_of(settings).items():
        monkeypatch.setenv(name, value)
    return lambda *words: CliRunner().invoke(
        build_app(), ["dataset", *map(str, words)], catch_exceptions=False
    )


def test_the_life_of_a_dataset(dataset, settings, tmp_path):
    catalog, clicks = write_shop(tmp_path)
    (pictures := tmp_path / "pictures.zip").write_bytes(zipped({"i000.png": picture()}))
    (own := tmp_path / "own.csv").write_text("user_id,item_id,rank\nu000,i001,1\n")
    command = ("import", "shop", "--catalog", catalog, "--clicks", clicks, "--pictures", pictures)
    first = dataset(*command).stdout
    assert first.startswith("shop: 96 items, 2,400 clicks by 120 users\nModel ")
    assert dataset(*command).stdout == first
    dataset("build", "shop", "--co-clickers", "5")
    dataset("recommendations", "shop", own, "--name", "bpr")
    [line] = dataset("list").stdout.splitlines()
    assert (line.count("model "), "1 pictures" in line, "'bpr'" in line) == (2, True, True)
    with pytest.raises(SerendipError, match="neighbours"):
        dataset("build", "shop", "--neighbours", "0")

    dataset("delete", "shop", "--recommendations", "bpr")
    assert "bpr" not in dataset("list").stdout
    dataset("delete", "shop")
    assert dataset("list").stdout == ""
    assert not [*settings.data_dir.glob("datasets/*"), *settings.data_dir.glob("pictures/*")]


def test_a_real_shop_serves_an_invited_household_and_a_visitor(site, settings, client):
    folder = shared_file("data/complete-journey")
    files = ("--catalog", folder / "catalog.csv.gz", "--clicks", folder / "clicks.csv.gz")
    done = run_serendip("dataset", "import", "journey", *files, env=environment_of(settings))
    assert "67,872 items, 1,458,111 clicks by 2,469 users" in done.stdout
    study = launch(site, OPERATOR, create_study(site, OPERATOR, "journey", "journey"))
    [invitation] = invite(site, OPERATOR, study, [Invitee("1")])
    assert take_survey(client, invitation.path).step == take_survey(client, study.path).step == "complete"
