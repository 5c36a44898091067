import hashlib

import pytest

from serendip.design.document import design_to_toml, revise
from serendip.design.paper import paper_design
from serendip.design.starters import STARTERS
from serendip.studies.study import load_study
from tests.support.participant import open_screen, take_survey
from tests.support.shop import small_dataset
from tests.support.study import draft_study, open_study

HOME = "/studies/study"


def create(api, slug="study", **body):
    return api.post("/studies", json={"slug": slug, "dataset": "shop", **body})


def refusal(response):
    return response.status_code, response.json()["error"]["message"]


def test_a_study_starts_from_the_paper_or_from_any_template_of_the_dashboard(site, api):
    small_dataset(site, build=False)
    made = create(api)
    assert (made.status_code, made.json()["state"]) == (201, "draft")
    assert made.json() == api.get(HOME).json()
    assert load_study(site, "study").design == paper_design()
    for key, starter in STARTERS.items():
        create(api, key, template=key, title="Mine")
        assert load_study(site, key).design == revise(starter.design(), title="Mine")
    assert [study["slug"] for study in api.get("/studies").json()["studies"]] == ["study", *STARTERS][::-1]


def test_a_design_comes_back_unchanged_through_json_and_through_toml(site, api):
    design = draft_study(site, paper_design('标题 "quoted"', tipi=True)).design
    create(api, "json", design=api.get(f"{HOME}/design").json())
    create(api, "toml", toml=api.get(f"{HOME}/design.toml").text)
    assert load_study(site, "json").design == load_study(site, "toml").design == design


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ({"slug": "study"}, 409, "is taken"),
        ({"slug": "My Study"}, 422, "body.slug"),
        ({"dataset": "none"}, 404, "no dataset 'none'"),
        ({"toml": "title ="}, 422, "not valid TOML"),
        ({"toml": ""}, 422, "title"),
        ({"toml": design_to_toml(paper_design()), "template": "own"}, 422, "body: give a `template` or"),
        ({"toml": "", "design": paper_design().model_dump(mode="json")}, 422, "not both"),
    ],
)
def test_a_bad_request_makes_no_study(site, api, body, status, said):
    small_dataset(site, build=False)
    create(api)
    found, message = refusal(create(api, **{"slug": "other"} | body))
    assert (found, said in message) == (status, True), message
    assert len(api.get("/studies").json()["studies"]) == 1


def test_an_instrument_is_added_once_and_worded_for_the_kind_of_item(site, api):
    small_dataset(site, build=False)
    create(api, template="own", domain="films")
    revisions = [
        api.put(f"{HOME}/design/instruments/{key}").json()["revision"] for key in ("resque", "tipi", "tipi")
    ]
    assert revisions == [2, 3, 3]
    design = load_study(site, "study").design
    assert design.questions["purchase_intention"].text["en"].startswith("I would watch the film")
    assert design.scale("openness")
    assert api.put(f"{HOME}/design/instruments/iq").status_code == 404


@pytest.mark.both_databases
def test_a_change_made_from_an_old_revision_is_refused(site, api):
    draft_study(site)
    design = api.get(f"{HOME}/design").json()
    first, second = (
        api.put(f"{HOME}/design", json={"design": design | {"title": title}, "revision": 1})
        for title in ("First", "Second")
    )
    assert (first.json()["revision"], second.status_code) == (2, 409)
    assert api.put(f"{HOME}/design", json={}).status_code == 422
    assert api.get(HOME).json()["title"] == "First"


def test_a_draft_is_checked_then_launched_once_and_frozen(site, api, worker):
    draft_study(site, revise(paper_design(), recommender={"neighbours": 20}, languages=["en", "de"]))
    small_dataset(site, "other", build=False)
    before = api.get(f"{HOME}/check").json()
    assert (before["check"], before["stock_consent"], list(before["untranslated"])) == (None, True, ["de"])
    assert refusal(api.post(f"{HOME}/launch")) == (
        409,
        f"The study cannot launch yet. {before['obstacles'][0]}",
    )
    assert api.get(f"{HOME}/plan.md").status_code == 409

    job = api.post(f"{HOME}/check").json()
    assert api.get(f"/jobs/{job['id']}?wait=60").json()["result"]["arms"]["eligible"] > 0
    launched = api.post(f"{HOME}/launch").json()
    assert api.post(f"{HOME}/launch").json() == launched
    assert hashlib.sha256(api.get(f"{HOME}/plan.md").content).hexdigest() == launched["plan_hash"]
    for path, body in {
        "design": {"toml": design_to_toml(paper_design())},
        "design/instruments/tipi": None,
        "dataset": {"dataset": "other"},
    }.items():
        assert api.put(f"{HOME}/{path}", json=body).status_code == 409
    assert api.get(HOME).json() == launched


def test_the_state_decides_who_may_start(site, api, client):
    study = draft_study(site)
    assert api.put(f"{HOME}/state", json={"state": "open"}).status_code == 409
    api.post(f"{HOME}/launch")
    for state, step in (
        ("paused", "paused"),
        ("closed", "closed"),
        ("closed", "closed"),
        ("open", "consent"),
    ):
        assert api.put(f"{HOME}/state", json={"state": state}).json()["state"] == state
        assert open_screen(client, study.path).step == step


@pytest.mark.both_databases
def test_a_schedule_is_replaced_whole_and_an_impossible_one_changes_nothing(site, api):
    open_study(site)
    api.put(f"{HOME}/schedule", json={"target_size": 5})
    api.put(f"{HOME}/schedule", json={"opens_at": "2090-07-01T09:00:00+02:00"})
    for bad in (
        {"target_size": 0},
        {"opens_at": "2090-07-01T09:00:00"},
        {"opens_at": "0001-01-01T00:00:00+14:00"},
        {"closes_at": "9999-12-31T23:00:00-12:00"},
        {"opens_at": "2090-01-01T00:00:00Z", "closes_at": "2089-01-01T00:00:00Z"},
    ):
        assert api.put(f"{HOME}/schedule", json=bad).status_code == 422, bad
    assert api.get(HOME).json()["schedule"] == {
        "target_size": None,
        "opens_at": "2090-07-01T07:00:00Z",
        "closes_at": None,
    }


def test_a_study_that_would_be_closed_at_once_does_not_launch(site, api):
    draft_study(site)
    api.put(f"{HOME}/schedule", json={"closes_at": "2020-01-01T00:00:00Z"})
    assert "closing time has passed" in refusal(api.post(f"{HOME}/launch"))[1]


def test_a_copy_moves_to_another_dataset_and_responses_go_only_by_name(site, api, client):
    study = open_study(site)
    small_dataset(site, "other", build=False)
    take_survey(client, study.path)
    copy = api.post(f"{HOME}/copies", json={"slug": "copy"}).json()
    assert (copy["state"], copy["plan_hash"], load_study(site, "copy").design) == (
        "draft",
        None,
        study.design,
    )
    assert api.put("/studies/copy/dataset", json={"dataset": "other"}).json()["dataset"] == "other"
    assert api.delete("/studies/copy").status_code == 204
    assert [api.delete(HOME + query).status_code for query in ("", "?confirm=copy", "?confirm=study")] == [
        422,
        422,
        204,
    ]
    assert api.get("/studies").json() == {"studies": []}


def test_a_mistyped_parameter_or_a_body_that_is_not_json_is_named(site, api):
    open_study(site)
    status, message = refusal(api.get(f"{HOME}/responses?algorithm=hot"))
    assert (status, "no parameter 'algorithm'" in message, " arm," in message) == (422, True, True)
    as_curl_sends = api.put(f"{HOME}/state", data={'{"state": "paused"}': ""})
    assert "Content-Type: application/json" in refusal(as_curl_sends)[1]
