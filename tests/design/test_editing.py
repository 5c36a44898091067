import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from serendip.design import editing
from serendip.design.columns import is_reserved
from serendip.design.instruments import LIBRARY
from serendip.design.paper import paper_design
from serendip.design.questionnaire import FreeText
from serendip.design.references import without
from serendip.design.starters import STARTERS
from serendip.design.untranslated import untranslated
from serendip.design.values import Name
from serendip.errors import SerendipError

PAPER = paper_design()


@given(st.text(max_size=80) | st.sampled_from(["Seconds", "Order of things", "Language", "2nd try", "惊喜"]))
def test_any_text_gives_valid_free_names(text):
    first = editing.name_from(text, [], "question")
    second = editing.name_from(text, [first], "question")
    assert first != second
    for name in (first, second):
        assert not is_reserved(TypeAdapter(Name).validate_python(name))


@pytest.mark.parametrize("key", STARTERS)
def test_every_starter_is_fully_translated(key):
    assert untranslated(STARTERS[key].design()) == {}


def test_an_own_question_counts_as_untranslated():
    design = editing.add_questions(PAPER, PAPER.pages[1], [FreeText(name="why", text="Why?")])
    assert untranslated(design) == {"zh-Hans": ["why"]}


def test_the_library_restores_an_instrument_with_its_scoring():
    design = editing.add_instrument(without(PAPER, ["cei_10"]).design, LIBRARY["cei_ii"])
    assert design == PAPER
    with pytest.raises(SerendipError, match="already has"):
        editing.add_instrument(design, LIBRARY["cei_ii"])


@pytest.mark.parametrize(("kind", "name"), [("arm", "hot"), ("page", "perceptions"), ("question", "cei_1")])
def test_moving_down_and_up_again_restores_the_order_and_the_top_is_a_stop(kind, name):
    moved = editing.move(PAPER, kind, name, 1)
    assert moved != PAPER
    assert editing.move(moved, kind, name, -1) == editing.move(PAPER, kind, name, -1) == PAPER


def test_a_page_cannot_grow_past_its_limit():
    many = [FreeText(name=f"q{number}", text="Why?") for number in range(100)]
    with pytest.raises(SerendipError, match="at most 100"):
        editing.add_questions(PAPER, PAPER.pages[0], many)


def test_a_path_that_leaves_the_model_is_no_longer_moderated():
    design = editing.with_models(PAPER, "satisfaction ~ serendipity", "")
    assert [(path.cause, path.effect) for path in design.analysis.moderated_paths] == [
        ("serendipity", "satisfaction")
    ]
