"""Which responses an analysis leaves out, and why. Rows are flagged, never deleted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from serendip.design.model_syntax import parse_model
from serendip.design.questionnaire import Likert
from serendip.design.study import CURIOSITY, StudyDesign
from serendip.stats.arrays import Flags, has_blank
from serendip.stats.cases import Cases
from serendip.stats.outliers import find_outliers
from serendip.stats.results.sample import Outliers, Reason
from serendip.stats.scoring import items_of

REASON_LABELS: dict[Reason, str] = {
    "incomplete": "Incomplete",
    "duplicate": "A later response of the same person",
    "straight_line": "The same answer to every statement",
    "attention_check": "Failed an attention check",
    "too_fast": "Faster than the minimum time",
    "manual": "Excluded by a researcher",
    "outlier": "Multivariate outlier",
}
FEWEST_FOR_STRAIGHT_LINE = 5
"""With fewer statements, giving one answer to all of them is ordinary."""


@dataclass(frozen=True)
class Screened:
    excluded: dict[Reason, Flags]
    """Each row is under the first rule that it breaks."""
    valid: Flags
    """Passed every rule before the search for outliers."""
    outlying: Flags
    outliers: Outliers | None

    @property
    def kept(self) -> Flags:
        return self.valid & ~self.outlying if "outlier" in self.excluded else self.valid


def screen(responses: pd.DataFrame, design: StudyDesign) -> pd.DataFrame:
    """The columns `exclusion` and `outlier` for responses in their order of submission."""
    screened = apply_rules(responses, Cases.of(responses, design))
    reasons = np.full(len(responses), None)
    for reason, rows in screened.excluded.items():
        reasons[rows] = reason
    outlier = np.where(screened.valid, screened.outlying, np.nan)
    return pd.DataFrame({"exclusion": pd.array(reasons, dtype="str"), "outlier": outlier}, responses.index)


def apply_rules(responses: pd.DataFrame, cases: Cases) -> Screened:
    rules = cases.design.analysis.screening
    incomplete = has_blank(cases.matrix(_needed_items(cases)))
    broken: dict[Reason, Flags] = {
        "incomplete": incomplete,
        "duplicate": _repeats(responses, ~incomplete) & rules.duplicates,
        "straight_line": _straight_lines(cases) & rules.straight_lines,
    }
    checks = {
        name: question.expected
        for name, question in cases.design.questions.items()
        if isinstance(question, Likert) and question.expected is not None and name in cases.numbers
    }
    if checks and rules.attention_checks:
        errors = abs(cases.matrix(list(checks)) - list(checks.values()))
        broken["attention_check"] = np.nansum(errors, axis=1) > 0
    if rules.minimum_seconds and "duration" in cases.numbers:
        broken["too_fast"] = cases.numbers["duration"] < rules.minimum_seconds
    if "manual_exclusion" in responses and (manual := _has_text(responses["manual_exclusion"])).any():
        broken["manual"] = manual

    valid = np.ones(cases.n, dtype=bool)
    for reason, rows in broken.items():
        broken[reason] = rows & valid
        valid &= ~rows
    outlying = np.zeros(cases.n, dtype=bool)
    found = cases.notes.attempt("outliers", find_outliers, cases.take(valid))
    if found:
        outlying[valid] = found[0]
    if rules.outliers != "keep":
        broken["outlier"] = outlying
    return Screened(broken, valid, outlying, found[1] if found else None)


def warn_of_rules_not_applied(responses: pd.DataFrame, cases: Cases, kept: Flags) -> None:
    rules, warn = cases.design.analysis.screening, cases.notes.warn
    if repeats := int(_repeats(responses, kept).sum()):
        warn(
            f"There are several rows per person: {repeats:,} of the analysed responses come from someone who "
            "had already answered. The tests treat all rows as independent, so p values are too small."
        )
    if rules.minimum_seconds and "duration" not in cases.numbers and kept.any():
        warn("The minimum time could not be applied, because the data have no duration column.")
    if rules.straight_lines and 1 < len(_statements(cases)) < FEWEST_FOR_STRAIGHT_LINE:
        warn(
            f"Nobody was excluded for giving one answer to all statements, because with fewer than "
            f"{FEWEST_FOR_STRAIGHT_LINE} statements that is ordinary."
        )


def _needed_items(cases: Cases) -> list[str]:
    """The required questions behind the perceptions, curiosity, the moderator and the model."""
    design, questions = cases.design, cases.design.questions
    plan = design.analysis
    variables = [*design.perceptions, CURIOSITY, plan.moderator or "", *parse_model(plan.model).observed]
    items = dict.fromkeys(item for name in variables for item in items_of(design, name))
    return [item for item in items if item in cases.numbers and questions[item].required]


def _repeats(responses: pd.DataFrame, among: Flags) -> Flags:
    repeats = np.zeros(len(responses), dtype=bool)
    if "participant" in responses:
        named = among & _has_text(responses["participant"])
        repeats[named] = responses["participant"][named].duplicated().to_numpy()
    return repeats


def _statements(cases: Cases) -> list[str]:
    return [statement.name for statement in cases.design.statements if statement.name in cases.numbers]


def _straight_lines(cases: Cases) -> Flags:
    names = _statements(cases)
    if len(names) < FEWEST_FOR_STRAIGHT_LINE:
        return np.zeros(cases.n, dtype=bool)
    return np.asarray(np.ptp(cases.matrix(names), axis=1) == 0)


def _has_text(column: "pd.Series[str]") -> Flags:
    return (column.astype("string").str.strip().fillna("") != "").to_numpy(dtype=bool)
