from pathlib import Path

import pytest
from lxml import html

from serendip.design.document import design_from_toml, revise
from serendip.design.paper import paper_design
from serendip.participation.panels import prolific
from serendip.studies.drafts import save_design
from serendip.studies.study import load_study
from tests.support.researcher import researcher, text_of
from tests.support.study import draft_study, open_study

EDITOR = "/admin/studies/study/design"

EVERYTHING = Path(__file__).with_name("every_setting.toml").read_text(encoding="utf-8")


@pytest.fixture
def me(site, app):
    me = researcher(site, app)
    draft_study(site, actor=me.actor)
    return me


def stored(site):
    return load_study(site, "study").design


def every_form(design):
    sections = ("", "/arms", "/card", "/model", "/analysis", "/consent", "/recruiting")
    yield from ((section, "Save changes") for section in sections)
    yield from ((f"/arms/edit?name={arm.name}", "Save arm") for arm in design.arms)
    yield from ((f"/questions/page?name={page.name}", "Save page") for page in design.pages)
    yield from ((f"/questions/edit?name={name}", "Save question") for name in design.questions)
    yield from ((f"/scales/edit?name={scale.name}", "Save scale") for scale in design.scales)


@pytest.mark.parametrize(
    "design",
    [design_from_toml(EVERYTHING), revise(paper_design(), recruiting={"panel": prolific("A&1", "B")})],
    ids=["everything", "paper"],
)
def test_saving_any_form_untouched_changes_nothing(site, me, design):
    save_design(site, me.actor, load_study(site, "study"), design)
    for path, button in every_form(design):
        assert "Saved." in text_of(me.submit(EDITOR + path, button)), path
        assert stored(site) == design, path


@pytest.mark.parametrize(
    ("path", "button", "field", "typed", "said"),
    [
        ("", "Save changes", "time_zone", "Mars", "Time zone : 'Mars' is not a time zone"),
        ("", "Save changes", "more_languages", "German", "'German' will not do: write a language tag"),
        ("/card", "Save changes", "list_length", "11", "Items recommended : Enter 10 or less."),
        ("/card", "Save changes", "picture_origins", "a b", "Sites : 'a b' will not do"),
        ("/arms", "Save changes", "neighbours", "many", "Neighbours : Enter a whole number."),
        ("/arms/edit", "Save arm", "name", "hot", "Name in the data : Another arm"),
        ("/arms/edit", "Save arm", "algorithm", "http", "Address of the service : This kind of arm needs it"),
        ("/model", "Save changes", "model", "\nnovelty ~ relevence", "Main model : Line 2: the model names"),
        ("/recruiting", "Save changes", "panel", "prolific", "Completion code : Fill this in."),
        ("/consent", "Save changes", "consent", " ", "Consent text : Fill this in."),
        (
            "/questions/edit?name=age",
            "Save question",
            "name",
            "My age",
            "Name in the data : 'My age' will not",
        ),
        (
            "/questions/edit?name=age",
            "Save question",
            "name",
            "gender",
            "Another question or scale is called",
        ),
        ("/questions/edit?name=age", "Save question", "minimum", "500", "minimum of 'age' is above"),
        ("/questions/edit?name=gender", "Save question", "options", "One", "Options : At least 2 needed."),
        ("/scales/edit", "Save scale", "label", "Nothing", "Items : At least 1 needed."),
    ],
)
def test_a_failed_save_names_the_field_and_keeps_what_was_typed(site, me, path, button, field, typed, said):
    page = me.submit(EDITOR + path, button, **{field: typed})
    assert page.status_code == 422
    assert said in text_of(page, "//*[@role='alert']")
    assert stored(site) == paper_design()
    if field != "time_zone":  # a list cannot show what it does not offer
        assert html.fromstring(page.text).forms[-1].fields[field].strip() == typed.strip()


def test_a_stale_form_saves_nothing_until_it_is_sent_again(site, me):
    opened_earlier = me.get(f"{EDITOR}/consent")
    me.submit(f"{EDITOR}/consent", "Save changes", consent="Theirs")
    refused = me.submit(opened_earlier, "Save changes", consent="Mine")
    assert (refused.status_code, stored(site).ethics.consent) == (409, {"en": "Theirs"})
    me.submit(refused, "Save changes")
    assert stored(site).ethics.consent == {"en": "Mine"}


def test_a_launched_design_is_read_only(site, app):
    me = researcher(site, app)
    study = open_study(site, actor=me.actor)
    assert "Save changes" not in text_of(me.get(EDITOR))
    refused = me.post(f"{EDITOR}/move?kind=arm&name=hot", {"revision": study.revision})
    assert (refused.status_code, stored(site)) == (409, study.design)


def test_arms_are_added_changed_moved_and_removed(site, me):
    me.submit(
        f"{EDITOR}/arms/edit", "Save arm", algorithm="http", url="https://a.example/", label="Our engine"
    )
    me.submit(f"{EDITOR}/arms/edit?name=hot", "Save arm", algorithm="random")
    me.submit(f"{EDITOR}/arms", "Move up: Our engine")
    for name in ("rel_cf", "nov_cf", "ser_cf"):
        me.submit(f"{EDITOR}/remove?kind=arm&name={name}", "Remove")
    assert [(arm.name, arm.algorithm) for arm in stored(site).arms] == [
        ("random", "random"),
        ("our_engine", "http"),
    ]
    assert "at least two arms" in text_of(me.get(f"{EDITOR}/remove?kind=arm&name=random"))


def test_another_domain_rewords_the_statements_and_the_card(site, me):
    me.submit(
        f"{EDITOR}/card", "Save changes", domain="films", picture_origins="https://img.example.com/a.jpg"
    )
    design = stored(site)
    assert "watch the film" in design.questions["purchase_intention"].text["en"]
    assert "price" not in design.presentation.card
    assert design.presentation.picture_origins == ("https://img.example.com",)


def test_prolific_takes_a_code_or_its_whole_link(site, me):
    link = "https://app.prolific.com/submissions/complete?cc=DONE"
    me.submit(
        f"{EDITOR}/recruiting", "Save changes", panel="prolific", complete_code=link, screen_out_code="OUT"
    )
    assert stored(site).recruiting.panel == prolific("DONE", "", "OUT")
    refused = me.submit(f"{EDITOR}/recruiting", "Save changes", no_consent_code="https://app.prolific.com/")
    assert "No-consent code : Copy the code" in text_of(refused)


def test_the_model_is_checked_without_being_saved(site, me):
    def verdict(syntax):
        return text_of(me.post(f"{EDITOR}/model/check", {"text": syntax}), "//div")

    assert "did you mean 'novelty'" in verdict("satisfaction ~ novelti")
    assert "17 paths among 9 variables, with 9 degrees of freedom" in verdict(paper_design().analysis.model)


def test_a_design_goes_out_and_comes_back_as_a_file(site, me):
    def upload(content):
        return me.submit(f"{EDITOR}/file", "Import and replace", files={"file": ("design.toml", content)})

    upload(EVERYTHING.replace("\n", "\r\n").encode("utf-8-sig"))
    assert design_from_toml(me.get(f"{EDITOR}.toml").text) == design_from_toml(EVERYTHING)
    assert "not valid TOML" in text_of(upload(b"title = "))
    assert "UTF-8" in text_of(upload(EVERYTHING.encode("utf-16")))
