import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.design.questionnaire import Page
from serendip.participation.answers import check_answers, draft_of
from tests.support.fieldwork import OWN_PAGE

PAGE = Page(**OWN_PAGE)
NAMES = [question.name for question in PAGE.questions]


def checked(**sent):
    return check_answers(PAGE, draft_of(PAGE, sent), "en")


@pytest.mark.parametrize(
    ("typed", "meant"), [(" 12 ", 12), ("１２．５", 12.5), (".5", 0.5), ("1e1", 10), ("0", 0)]
)
def test_a_number_is_read_as_people_type_it(typed, meant):
    assert checked(budget=typed).answers == {"budget": meant}


@pytest.mark.parametrize("typed", ["1,5", "1_0", "-1", "100", "inf", "1e999", "12 euros"])
def test_anything_else_is_asked_again(typed):
    assert checked(budget=typed).problems["budget"] == "Please enter a number from 0 to 99.5."


@given(
    st.dictionaries(st.sampled_from([*NAMES, "other"]), st.text(st.characters()) | st.integers(0, 9).map(str))
)
def test_whatever_is_sent_each_question_gets_a_storable_answer_or_a_problem(sent):
    result = checked(**sent)
    assert sorted([*result.answers, *result.problems]) == sorted(NAMES)
    assert result.answers.get("check", 1) in range(1, 8)
    assert b"\\u0000" not in json.dumps(result.answers, ensure_ascii=False, allow_nan=False).encode()
