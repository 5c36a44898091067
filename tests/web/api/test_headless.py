import pytest

from tests.support.fieldwork import OWN_PAGE, design_with, invitation, people, tally_of
from tests.support.participant import open_screen
from tests.support.study import open_study

VISIT = "0b9d6c1e-52a7-4c38-9f10-7d3e8a45b2c6"


def post(api, name, slug="study", **body):
    return api.post(f"/studies/{slug}/survey/{name}", json=body)


def start(api, language="en", **who):
    consent = api.get("/studies/study/survey/consent", params={"language": language}).json()
    return post(api, "start", consent_version=consent["version"], language=language, **who)


def answer(question):
    if question["options"]:
        return question["options"][-1]["value"]
    return question["minimum"] if question["kind"] == "number" else "好"


@pytest.mark.both_databases
def test_an_app_draws_the_whole_survey_and_may_retry_every_call(site, api):
    open_study(site, design_with(more_pages=[OWN_PAGE], ethics={"lottery": "A prize."}))
    step = start(api, "zh-Hans", visit_id=VISIT).json()
    assert start(api, "zh-Hans", visit_id=VISIT).json() == step
    found = api.get("/studies/study/survey/items", params={"search": "tent"}).json()
    assert {item["name"].split()[1] for item in found["items"]} == {"Tent"}
    seen, key = [], step["key"]
    while step["kind"] != "complete":
        seen.append(step)
        picks = [item["item_id"] for item in step["items"][: step["minimum_picks"] or 0]]
        body = {
            "key": key,
            "step": step["step"],
            "picks": picks,
            "answers": {q["name"]: answer(q) for q in step["questions"]},
        }
        step = post(api, "answers", **body).json()
        assert post(api, "answers", **body).json() == post(api, "current", key=key).json() == step

    assert [(s["number"], s["count"]) for s in seen] == [(n, 5) for n in range(1, 6)]
    assert "惊喜" in seen[1]["questions"][5]["text"]
    assert (
        post(api, "opened", key=key).status_code
        == post(api, "lottery", key=key, contact="a@b.c").status_code
        == 204
    )
    (person,) = people(site)
    assert f"'{person.arm}'" not in str([*seen, step])
    assert (person.code, person.language, person.opened_item) == (step["participant"], "zh-Hans", True)
    assert (person.answers["relevance"], person.answers["age"], person.answers["remark"]) == (5, 10, "好")
    assert [post(api, "withdrawal", key=key).status_code for _ in range(2)] == [204, 204]
    assert post(api, "current", key=key).status_code == 404


def test_mistakes_are_named_and_the_browser_can_take_over(site, client, api):
    study, _ = open_study(site, design_with(recruiting={"open_link": False})), open_study(site, slug="other")
    assert start(api).status_code == 422
    assert start(api, visit_id=VISIT).status_code == 409
    assert post(api, "start", user_id="u001", consent_version="outdated").status_code == 409
    assert [post(api, "decline", visit_id=VISIT).status_code for _ in range(2)] == [204, 204]
    assert (people(site), tally_of(site, study).declined) == ([], 1)

    key = start(api, user_id="u001").json()["key"]
    assert post(api, "current", "other", key=key).status_code == 404
    assert "no step 'percept'" in post(api, "answers", key=key, step="percept").text
    assert (
        "no question 'relevnce'"
        in post(api, "answers", key=key, step="perceptions", answers={"relevnce": 1}).text
    )
    step = post(api, "answers", key=key, step="perceptions", answers={"relevance": 4.0, "novelty": 9}).json()
    assert [(q["sent"], q["problem"]) for q in step["questions"][:3]] == [
        ("4", None),
        ("9", "Please choose one of the answers shown."),
        (None, "Please answer this question."),
    ]
    assert open_screen(client, invitation(site, study, "u001")).forms[0].values["relevance"] == "4"
