import pytest

from serendip.design.paper import paper_design
from serendip.design.plan import AnalysisPlan, Screening
from serendip.errors import SerendipError
from serendip.results.plans import departures, with_changes

DESIGN = paper_design(tipi=True)
OTHER_SCREENING = {
    "duplicates": False,
    "straight_lines": False,
    "attention_checks": False,
    "minimum_seconds": 45,
    "outliers": "p001",
}
OTHER_PLAN = {
    "model": "satisfaction ~ serendipity",
    "hypothesised_model": "",
    "moderator": "age",
    "moderated_paths": [],
    "groups": ["gender"],
    "mediator": "novelty",
    "outcome": "purchase_intention",
    "pairwise_test": "dunn",
    "correction": "holm",
    "cfa": ["curiosity"],
    "bootstrap": 50,
    "seed": 2,
}


def said(changes):
    return departures(DESIGN, with_changes(DESIGN, changes).analysis)


@pytest.mark.parametrize("field", [name for name in AnalysisPlan.model_fields if name != "screening"])
def test_every_setting_that_changes_is_a_departure(field):
    assert len(said({field: OTHER_PLAN[field]})) == 1


@pytest.mark.parametrize("field", Screening.model_fields)
def test_every_screening_rule_that_changes_is_a_departure(field):
    assert len(said({"screening": {field: OTHER_SCREENING[field]}})) == 1


def test_departures_give_both_values():
    assert said({"bootstrap": 2000, "moderator": "openness", "screening": {"straight_lines": False}}) == (
        "The analysis kept responses with the same answer to every statement, which the plan leaves out.",
        "The moderator changed from Curiosity to Openness.",
        "The grouping variables changed from Age, Curiosity, Gender to Age, Curiosity, Gender, Openness.",
        "The number of bootstrap samples changed from 500 to 2000.",
    )


def test_retyping_the_model_is_no_departure():
    retyped = "\r\n\r\n".join(f"  {line}  " for line in DESIGN.analysis.model.splitlines())
    assert with_changes(DESIGN, {"model": retyped}) == DESIGN


def test_a_model_with_an_unknown_variable_is_refused():
    with pytest.raises(SerendipError, match="surprize"):
        with_changes(DESIGN, {"model": "satisfaction ~ surprize"})
