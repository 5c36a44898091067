import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.design.document import design_from_toml, revise
from serendip.design.fieldwork import Schedule
from serendip.design.paper import paper_design
from serendip.errors import ConflictError, SerendipError
from serendip.jobs.running import run_now
from serendip.studies import lifecycle, readiness
from serendip.studies.drafts import clone_study, create_study, save_design
from serendip.studies.plan import frozen_plan
from serendip.studies.study import load_study
from tests.support.study import draft_study, open_study

pytestmark = pytest.mark.both_databases


def test_a_launched_design_cannot_change_even_from_a_page_loaded_before(site):
    draft = draft_study(site)
    launched = lifecycle.launch(site, OPERATOR, draft)
    with pytest.raises(ConflictError, match="frozen"):
        save_design(site, OPERATOR, draft, revise(draft.design, title="Later"))
    assert load_study(site, draft.slug) == launched


def test_a_launch_does_not_freeze_a_design_that_changed_meanwhile(site):
    seen = draft_study(site)
    save_design(site, OPERATOR, seen, revise(seen.design, title="A colleague's change"))
    with pytest.raises(ConflictError, match="has changed"):
        lifecycle.launch(site, OPERATOR, seen)
    with pytest.raises(ConflictError, match="has changed"):
        save_design(site, OPERATOR, seen, revise(seen.design, title="Mine"))
    assert load_study(site, seen.id).design.title == "A colleague's change"


def test_launching_twice_at_once_gives_one_plan(site):
    draft = draft_study(site)
    with ThreadPoolExecutor(4) as pool:
        launched = list(pool.map(lambda _: lifecycle.launch(site, OPERATOR, draft), range(4)))
    assert len({(study.plan_hash, study.launched_at) for study in launched}) == 1


def test_the_plan_is_dated_hashed_and_holds_the_whole_design(site):
    ethics = {"consent": "Before\n```\n# <b>After</b>", "debriefing": "Thanks"}
    draft = draft_study(site, revise(paper_design(), ethics=ethics))
    study = lifecycle.launch(
        site, OPERATOR, lifecycle.set_schedule(site, OPERATOR, draft, Schedule(target_size=1200))
    )
    plan = frozen_plan(site, study)
    assert hashlib.sha256(plan.encode()).hexdigest() == study.plan_hash
    assert f"{study.launched_at:%Y-%m-%d}" in plan
    assert "Target size: 1,200" in plan
    assert design_from_toml(re.search(r"^````toml\n(.*)^````$", plan, re.S | re.M)[1]) == study.design


def test_new_model_settings_need_a_build_which_the_check_does(site):
    draft = draft_study(site, revise(paper_design(), recommender={"neighbours": 20}))
    with pytest.raises(ConflictError, match="not built yet"):
        lifecycle.launch(site, OPERATOR, draft)
    job_id = readiness.request_check(site, OPERATOR, draft)
    assert readiness.request_check(site, OPERATOR, draft) == job_id
    result = run_now(site, job_id, readiness.HANDLERS)
    assert [arm["name"] for arm in result["arms"]["arms"]] == ["hot", "rel_cf", "nov_cf", "ser_cf"]
    assert all(size["needed"] > 0 for size in result["sample_size"])
    assert readiness.study_model(site, lifecycle.launch(site, OPERATOR, draft)).settings.neighbours == 20


def test_states_and_the_schedule_change_after_launch_but_a_draft_cannot_skip_it(site):
    with pytest.raises(ConflictError, match="still a draft"):
        lifecycle.resume(site, OPERATOR, draft_study(site, slug="draft"))
    study = open_study(site)
    for move, state in [(lifecycle.pause, "paused"), (lifecycle.close, "closed"), (lifecycle.resume, "open")]:
        study = move(site, OPERATOR, study)
        assert study.state == state
    schedule = Schedule(closes_at=datetime(2040, 1, 1, tzinfo=UTC))
    assert lifecycle.set_schedule(site, OPERATOR, study, schedule).schedule == schedule


def test_a_clone_is_a_draft_that_can_take_real_people(site):
    original = open_study(site, simulated=True)
    clone = clone_study(site, OPERATOR, original, "again")
    assert (clone.state, clone.simulated, clone.plan_hash, clone.design) == (
        "draft",
        False,
        None,
        original.design,
    )


@pytest.mark.parametrize(
    ("slug", "message"), [("study", "is taken"), ("My study", "small letters"), ("a\n", "small")]
)
def test_a_bad_short_name_is_refused(site, slug, message):
    draft_study(site)
    with pytest.raises(SerendipError, match=message):
        create_study(site, OPERATOR, slug, "shop")
