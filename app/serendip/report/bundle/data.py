"""The responses as they may be published. A column is here only if it is named below."""

import numpy as np
import pandas as pd

from serendip.design.model_syntax import parse_model
from serendip.design.questionnaire import Choice, Likert, Number
from serendip.design.study import StudyDesign
from serendip.stats.screening import screen

AGE, AGE_BAND = "age", "age_band"
_BAND_EDGES = (-np.inf, 20, 30, 40, 50, 60, np.inf)
AGE_BANDS = ("under 20", "20 to 29", "30 to 39", "40 to 49", "50 to 59", "60 or over")
_FLAGS = ("finished", "fallback", "revisited", "purchased", "opened_item")
_HISTORY_SOURCES = ("log", "invitation", "picks")


def publishable(responses: pd.DataFrame, design: StudyDesign, simulated: bool) -> pd.DataFrame:
    """Rows keep their order, on which the duplicate rule and the bootstrap depend."""
    rows = responses.reset_index(drop=True)
    table = {"participant": _fresh_ids(rows)}
    if "algorithm" in rows:
        table["algorithm"] = rows["algorithm"]
    table |= _answers(rows, design)
    table |= {name: rows[name] for name in _FLAGS if name in rows}
    if "history_source" in rows:
        table["history_source"] = _only(rows["history_source"], _HISTORY_SOURCES)
    flags = screen(rows, design)
    # Neither times nor a researcher's own words are published, so these verdicts travel as a fixed word.
    if (unrepeatable := _only(flags["exclusion"], ("too_fast", "manual"))).notna().any():
        table["manual_exclusion"] = unrepeatable
    table |= {"exclusion": flags["exclusion"], "outlier": flags["outlier"]}
    return pd.DataFrame(table).assign(**({"simulated": 1.0} if simulated else {}))


def _answers(rows: pd.DataFrame, design: StudyDesign) -> "dict[str, pd.Series]":
    """Closed questions. A free number can single a person out, so it is here only if the plan needs it."""
    plan = design.analysis
    needed = {plan.moderator, plan.mediator, plan.outcome, *plan.groups}
    needed |= {*parse_model(plan.model).observed, *parse_model(plan.hypothesised_model).observed}
    answers = {}
    for name, question in design.questions.items():
        if name not in rows:
            continue
        if isinstance(question, Choice):
            answers[name] = _only(rows[name], tuple(option.value for option in question.options))
        elif isinstance(question, Number) and name == AGE:
            bands = pd.cut(rows[name].astype(float), _BAND_EDGES, right=False, labels=AGE_BANDS)
            answers[AGE_BAND] = bands.astype(object)
        elif isinstance(question, Likert) or (isinstance(question, Number) and name in needed):
            answers[name] = rows[name]
    return answers


def _only(column: "pd.Series[str]", allowed: tuple[str, ...]) -> "pd.Series[str]":
    return column.where(column.isin(allowed))


def _fresh_ids(rows: pd.DataFrame) -> "pd.Series[str]":
    """Numbered in order of first appearance. Rows of one person share a number; blank ids never match."""
    given = rows["participant"] if "participant" in rows else pd.Series("", rows.index)
    named = given.astype("string").str.strip().fillna("") != ""
    people = pd.factorize(np.where(named, pd.factorize(given)[0], -1 - np.arange(len(rows))))[0]
    return pd.Series([f"p{number + 1}" for number in people], dtype="str")
