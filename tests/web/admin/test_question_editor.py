import pytest

from serendip.design.document import with_translations
from serendip.design.instruments import AGREEMENT_7
from serendip.design.paper import paper_design
from serendip.design.values import in_language
from serendip.studies.study import load_study
from tests.support.researcher import researcher, text_of
from tests.support.study import draft_study

EDITOR = "/admin/studies/study/design"


@pytest.fixture
def me(site, app):
    me = researcher(site, app)
    draft_study(site, with_translations(paper_design()), actor=me.actor)
    return me


def stored(site):
    return load_study(site, "study").design


def test_a_scale_is_written_with_own_labels_a_reversed_item_and_a_translation(site, me):
    typed = {"items": "I rely on it.\r\n\r\nI doubt it. (r)", "anchors": "No\nMaybe\nYes", "title": "Trust"}
    form = me.submit(
        f"{EDITOR}/scales/new",
        "Add scale",
        label="Trust",
        answer_set="own",
        page="",
        **typed,
        **{"items.zh-Hans": "我信任它。"},
    )
    assert "This needs 2 lines" in text_of(form)
    me.submit(form, "Add scale", **{"items.zh-Hans": "我信任它。\n我怀疑它。（R）"})
    design = stored(site)
    assert (design.scale("trust").items, design.scale("trust").reversed) == (
        ("trust_1", "trust_2"),
        ("trust_2",),
    )
    doubt = design.pages[-1].questions[1]
    assert (doubt.text, doubt.points) == ({"en": "I doubt it.", "zh-Hans": "我怀疑它。"}, 3)


@pytest.mark.parametrize(
    ("kind", "typed", "expected"),
    [
        ("likert", {"answer_set": "agreement_7"}, {"anchors": AGREEMENT_7, "required": True}),
        ("attention", {"expected": "2"}, {"expected": 2, "name": "attention_check"}),
        ("number", {"maximum": "7.5", "whole": None}, {"maximum": 7.5, "whole": False}),
        ("text", {"label": "Your reason"}, {"name": "your_reason", "required": False}),
    ],
)
def test_a_question_of_each_kind_is_added(site, me, kind, typed, expected):
    me.submit(f"{EDITOR}/questions/edit?kind={kind}&page=background", "Save question", text="Well?", **typed)
    question = stored(site).pages[1].questions[-1]
    assert {field: getattr(question, field) for field in expected} == expected


def test_options_keep_their_stored_values_when_one_is_inserted(site, me):
    options = "Female\nI'd rather not say\nMale\nAnother gender [other]"
    me.submit(f"{EDITOR}/questions/edit?name=gender", "Save question", options=options)
    values = [option.value for option in stored(site).questions["gender"].options]
    assert values == ["female", "i_d_rather_not", "male", "other"]


def test_new_english_does_not_keep_the_translation_of_the_old(site, me):
    me.submit(f"{EDITOR}/questions/edit?name=novelty", "Save question", text="It is old hat.")
    assert in_language(stored(site).questions["novelty"].text, "zh-Hans") == "It is old hat."
    assert "No Chinese (Simplified) wording for novelty" in text_of(me.get("/admin/studies/study/launch"))


def test_a_question_is_renamed_and_moved_to_a_new_page(site, me):
    me.submit(
        f"{EDITOR}/questions/edit?name=novelty", "Save question", name="fresh", page="", title="Complete"
    )
    design = stored(site)
    assert (design.pages[-1].name, design.pages[-1].questions[0].name) == ("complete_2", "fresh")
    assert "fresh" in design.analysis.model
    assert len(design.pages[0].questions) == 8


def test_the_points_of_a_scale_change_for_all_its_items_or_none(site, me):
    refused = me.submit(f"{EDITOR}/questions/edit?name=cei_3", "Save question", answer_set="agreement_7")
    assert "need the same number of points" in text_of(refused)
    me.submit(refused, "Save question", whole_scale="on")
    assert {question.points for question in stored(site).pages[2].questions} == {7}


def test_existing_questions_are_combined_into_a_scale(site, me):
    scoring = {"item.novelty": "plain", "item.relevance": "reversed"}
    me.submit(f"{EDITOR}/scales/edit", "Save scale", label="Newness", **scoring)
    scale = stored(site).scale("newness")
    assert (scale.items, scale.reversed) == (("relevance", "novelty"), ("relevance",))


def test_a_removal_first_says_what_else_will_change(site, me):
    page = me.get(f"{EDITOR}/remove?kind=question&name=rec_similarity")
    assert "The scale Recommendation diversity goes" in text_of(page)
    assert "without unexpectedness ~ rec_diversity" in text_of(page)
    me.submit(page, "Remove")
    assert "rec_diversity" not in stored(site).analysis.model
    assert "must show the recommendation" in text_of(me.get(f"{EDITOR}/remove?kind=page&name=perceptions"))


def test_an_instrument_comes_from_the_library(site, me):
    page = me.submit(f"{EDITOR}/questions", "Add Big Five personality (TIPI)")
    assert stored(site).scales == paper_design(tipi=True).scales
    assert "From the library" not in text_of(page)
