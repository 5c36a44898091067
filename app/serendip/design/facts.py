"""What a report must say about a study that neither its design nor its responses hold."""

from datetime import datetime
from typing import Any

from serendip.design.values import Value


class StudyFacts(Value):
    source: str = ""
    """The name of the file or the study that the responses came from."""
    simulated: bool = False
    launched_at: datetime | None = None
    """None for responses collected elsewhere, whose allocation and algorithms are unknown."""
    plan_hash: str | None = None
    data_version: str | None = None
    declined: int = 0
    withdrawn: int = 0
    departures: tuple[str, ...] = ()
    """How this analysis differs from the launched plan, a sentence each."""
    model: dict[str, Any] = {}  # noqa: RUF012 - Pydantic copies defaults
    """The recommender model's record: sizes, settings, and any sampling with its measured agreement."""
    notes: tuple[str, ...] = ()
    """What the reader of the file had to say, such as rows left out."""
