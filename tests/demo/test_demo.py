import random
from collections import Counter

import httpx
import pytest

from serendip.accounts.actor import OPERATOR
from serendip.datasets.arms import open_lineup
from serendip.datasets.dataset import list_datasets
from serendip.datasets.items import popular_items
from serendip.demo import PARTICIPANTS, setup
from serendip.demo.setup import create_demo
from serendip.design import paper
from serendip.errors import ConflictError
from serendip.infra.settings import Settings
from serendip.infra.site import open_site
from serendip.participation import simulated
from serendip.recommenders.check import check_arms
from serendip.results.table import response_table
from serendip.stats.analysis import analyse
from serendip.studies.access import list_studies
from serendip.studies.study import load_study
from tests.support.participant import take_survey
from tests.support.server import Server
from tests.support.shop import small_dataset
from tests.support.study import draft_study


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    site = open_site(Settings(data_dir=tmp_path_factory.mktemp("demo") / "data"))
    create_demo(site)
    yield site
    site.db.close()


@pytest.fixture(scope="module")
def responses(demo):
    return response_table(demo, load_study(demo, "demo-simulated"))


def test_every_product_has_its_own_name_and_picture(demo):
    cards = popular_items(demo, load_study(demo, "demo").dataset_id, limit=1000)
    assert len({card.name for card in cards}) == len({card.picture for card in cards}) == len(cards) > 200
    assert all(card.price and card.description and card.domain for card in cards)


def test_any_three_picks_will_do_and_the_arms_mostly_differ(demo):
    study, rng = load_study(demo, "demo"), random.Random(5)
    lineup = open_lineup(demo, study.model_id, study.design)
    histories = [lineup.model.history(picks=rng.sample(list(lineup.model.items), 3)) for _ in range(200)]
    assert all(map(lineup.can_serve, histories))
    check = check_arms(lineup)
    assert check["eligible"] > 0.97
    assert max(pair["share"] for pair in check["agreement"]) < 0.3


def test_the_simulated_study_gives_back_the_papers_findings(demo, responses):
    study = load_study(demo, "demo-simulated")
    assert (study.state, study.simulated, set(responses["simulated"])) == ("closed", True, {1})
    assert 2300 < responses["finished"].sum() < len(responses) == PARTICIPANTS
    assert set(Counter(responses["algorithm"]).values()) == {PARTICIPANTS // 4}
    assert study.launched_at < responses["started_at"].min()
    assert responses["started_at"].dt.date.nunique() > 20

    analysis = analyse(responses, study.design)
    for effect, causes in paper.COEFFICIENTS.items():
        for cause, beta in causes.items():
            found = analysis["path_model"]["paths"][f"{cause} -> {effect}"]["standardized"]
            assert found == pytest.approx(beta, abs=0.08)
    means = responses.groupby("algorithm")[["serendipity", "revisited"]].mean()
    assert (set(means.idxmax()), set(means.idxmin())) == ({"ser_cf"}, {"hot"})


@pytest.mark.both_databases
def test_a_demo_that_was_cut_off_is_completed_and_not_doubled(site, responses, monkeypatch):
    monkeypatch.setattr(setup, "_draw_pictures", lambda *_: None)  # the slowest step, and seen to above
    store = simulated.store_simulated

    def store_some(site, study, records):
        store(site, study, records[:700])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(simulated, "store_simulated", store_some)
        with pytest.raises(KeyboardInterrupt):
            create_demo(site)
    create_demo(site)
    create_demo(site)
    columns = ["algorithm", "serendipity", "item_id", "last_step"]
    assert response_table(site, load_study(site, "demo-simulated"))[columns].equals(responses[columns])


@pytest.mark.parametrize(
    "make", [lambda site: draft_study(site, slug="demo"), lambda site: small_dataset(site, "demo-shop")]
)
def test_someones_own_work_of_the_same_name_is_left_alone(site, make):
    make(site)
    before = list_studies(site, OPERATOR), list_datasets(site, OPERATOR)
    with pytest.raises(ConflictError, match="of its own"):
        create_demo(site)
    assert (list_studies(site, OPERATOR), list_datasets(site, OPERATOR)) == before


def test_the_command_serves_the_demo_and_says_where_to_go(demo):
    with Server(demo.settings, command="demo") as server, httpx.Client(base_url=server.url) as client:
        assert f"{server.url}/s/demo\n" in server.output
        assert f"{server.url}/admin/" in server.output
        assert take_survey(client, "/s/demo").step == "complete"
