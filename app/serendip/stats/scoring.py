"""From raw answers to the variables of the analysis."""

import numpy as np
import pandas as pd

from serendip.design.questionnaire import Likert, Scale
from serendip.design.study import StudyDesign
from serendip.stats.arrays import Floats


def score(responses: pd.DataFrame, design: StudyDesign) -> pd.DataFrame:
    """A copy with a column for each scale whose items are all there. A missing item leaves it missing."""
    scores = {
        scale.name: keyed_items(responses, design, scale).sum(axis=1) / len(scale.items)
        for scale in design.scales
        if all(item in responses for item in scale.items)
    }
    rest = responses.drop(columns=[scale.name for scale in design.scales], errors="ignore")
    return pd.concat([rest, pd.DataFrame(scores, index=responses.index)], axis=1)


def keyed_items(responses: pd.DataFrame, design: StudyDesign, scale: Scale) -> Floats:
    """The scale's items, one a column, all pointing the same way."""
    answers = np.column_stack([numbers(responses, item) for item in scale.items])
    return reverse_keyed(answers, scale, points(design, scale.name))


def reverse_keyed(answers: Floats, scale: Scale, top: int) -> Floats:
    return np.where([item in scale.reversed for item in scale.items], top + 1 - answers, answers)


def numbers(responses: pd.DataFrame, column: str) -> Floats:
    return responses[column].to_numpy(dtype=float, na_value=np.nan)


def items_of(design: StudyDesign, variable: str) -> tuple[str, ...]:
    scale = design.scale(variable)
    return scale.items if scale else (variable,)


def points(design: StudyDesign, variable: str) -> int:
    """The top of the answer scale of a Likert item or a scale; 0 for any other question."""
    question = design.questions[items_of(design, variable)[0]]
    return question.points if isinstance(question, Likert) else 0
