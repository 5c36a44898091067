"""The response table: one row per person who consented, in the order of submission.

Beside these columns it has one per question, holding the answer as given: a float for Likert and number
questions, text otherwise. Any column may be absent and any cell missing. Yes and no are 1.0 and 0.0.
"""

from dataclasses import dataclass
from typing import Literal

PAGE_SECONDS_PREFIX = "seconds_"
PAGE_ORDER_PREFIX = "order_"
MEASURE_PREFIX = "measure_"


@dataclass(frozen=True)
class Column:
    kind: Literal["text", "number", "flag", "time"]
    description: str
    identifying: bool = False


RECORD_COLUMNS = {
    "participant": Column("text", "An id that is the same for all responses of one person"),
    "algorithm": Column("text", "The assigned arm; missing for someone who was not randomised"),
    "finished": Column("flag", "Answered the last page"),
    "last_step": Column("text", "The step at which the person stands or stopped"),
    "entry": Column("text", "How the person came in: open, invitation or panel"),
    "panel_study": Column("text", "The panel's id of the study or batch"),
    "history_source": Column("text", "Where the person's history came from: log, invitation or picks"),
    "history_size": Column("number", "Items in that history"),
    "language": Column("text", "The language of the survey"),
    "item_id": Column("text", "What was shown; several items are joined by |"),
    "item_name": Column("text", "The name of what was shown"),
    "model": Column("text", "The model that chose the item"),
    "fallback": Column("flag", "The assigned arm failed, so the popular item was shown"),
    "consent_version": Column("text", "A hash of the consent text that was accepted"),
    "started_at": Column("time", "When consent was given"),
    "finished_at": Column("time", "When the last page was answered"),
    "duration": Column("number", "Seconds from consent to the last answer"),
    "revisited": Column("flag", "Clicked the item in the shop later on the day of finishing"),
    "purchased": Column("flag", "Bought the item after finishing"),
    "opened_item": Column("flag", "Tapped the link to the item on the last page"),
    "manual_exclusion": Column("text", "Why a researcher excluded this response"),
    "exclusion": Column("text", "The first screening rule that left this response out"),
    "outlier": Column("flag", "A multivariate outlier"),
    "simulated": Column("flag", "Made by a program, not by a person"),
    "external_id": Column("text", "The shop's or the panel's id of the person", identifying=True),
}


def is_reserved(name: str) -> bool:
    return name in RECORD_COLUMNS or name.startswith((PAGE_SECONDS_PREFIX, PAGE_ORDER_PREFIX, MEASURE_PREFIX))
