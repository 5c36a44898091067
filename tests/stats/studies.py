"""Designs, data and comparisons that the tests of the statistics share."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from serendip.design.document import design_to_data, revise
from serendip.design.paper import paper_design
from serendip.stats.analysis import analyse

FIXTURES = Path(__file__).parent / "fixtures"
PAPER = paper_design()
STATEMENTS = [statement.name for statement in PAPER.statements]
CEI = [f"cei_{number}" for number in range(1, 11)]


def planned(design=PAPER, **changes):
    """Without a bootstrap unless one is asked for."""
    return revise(design, analysis=design_to_data(design)["analysis"] | {"bootstrap": 0} | changes)


def only_model(syntax, **changes):
    rest = {"hypothesised_model": "", "moderator": None, "groups": [], "mediator": None}
    return planned(model=syntax, **rest | changes)


def responses():
    return pd.read_csv(FIXTURES / "responses.csv")


@cache
def from_r():
    return json.loads((FIXTURES / "expected.json").read_text())


def analysed(table, design=None):
    """The analysis, once it has proved to be strict JSON whose remarks are sentences."""
    analysis = analyse(table, design or planned())
    assert json.loads(json.dumps(analysis, allow_nan=False)) == analysis
    for sentence in (*analysis["unavailable"].values(), *warnings(analysis)):
        assert sentence.endswith("."), sentence
        assert not sentence[0].islower(), sentence
        assert "nan" not in sentence.lower().split(), sentence
    assert not set(analysis["unavailable"]) & set(analysis)
    return analysis


def warnings(analysis):
    return [warning["message"] for warning in analysis["warnings"]]


def warns(analysis, *phrases):
    return any(all(phrase in message for phrase in phrases) for message in warnings(analysis))


def mismatches(expected, found, relative=1e-4, absolute=2e-5, place=""):
    """Every value of `expected` that `found` lacks or has differently."""
    if isinstance(expected, list):
        if len(expected) != len(found):
            return [f"{place}: {expected} != {found}"]
        expected, found = dict(enumerate(expected)), dict(enumerate(found))
    if isinstance(expected, dict):
        return [f"{place}.{key} is missing" for key in expected if key not in found] + [
            line
            for key in expected
            if key in found
            for line in mismatches(expected[key], found[key], relative, absolute, f"{place}.{key}")
        ]
    if isinstance(expected, str):
        return [] if expected == found else [f"{place}: {expected} != {found}"]
    close = abs(expected - found) <= max(absolute, relative * abs(expected))
    return [] if close else [f"{place}: {expected} != {found}"]
