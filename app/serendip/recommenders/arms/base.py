"""The interface of every algorithm."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from serendip.errors import SerendipError
from serendip.recommenders.lists import Array, frozen
from serendip.recommenders.model import History, Model

Reason = Literal[
    "timeout",
    "error",
    "bad_reply",
    "unknown_item",
    "already_clicked",
    "too_few",
    "not_allowed",
    "unavailable",
]
Ranked = list[tuple[int, float]]
"""Items by the model's numbers, with their scores, best first."""


class ArmError(SerendipError):
    """An arm gave no usable recommendation."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Pick(NamedTuple):
    item_id: str
    score: float


class Request(NamedTuple):
    history: History
    length: int
    curiosity: float | None = None
    """The person's place on the curiosity scale, from 0 to 1."""
    key: str = ""
    """Particular to the person. It seeds whatever is random."""


class Recommender(ABC):
    """Never recommends an item of the history, and may be called from several threads at once."""

    def __init__(self, model: Model, *, filtered: bool = True) -> None:
        self.model, self.filtered = model, filtered

    @cached_property
    def allowed(self) -> Array:
        """Whether each item may be recommended."""
        return self.model.is_candidate if self.filtered else frozen(np.ones(len(self.model.items), np.bool_))

    @abstractmethod
    def rank(self, request: Request) -> Ranked:
        """The best items, fewer than asked for if there are no more. May raise `ArmError`."""

    def can_serve(self, history: History, length: int) -> bool:
        return len(self.rank(Request(history, length))) == length

    def recommend(self, request: Request) -> list[Pick]:
        return [Pick(self.model.items[item], score) for item, score in self.rank(request)]
