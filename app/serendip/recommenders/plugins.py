"""What a Python plug-in implements and is given. An entry point in `serendip.recommenders` names it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

GROUP = "serendip.recommenders"


class Click(NamedTuple):
    item_id: str
    time: datetime


class Person(NamedTuple):
    user_id: str | None
    """The shop's id; None for a visitor."""
    clicks: Sequence[Click]
    """The first click on each item, oldest first. A visitor's picks are among them."""
    curiosity: float | None
    """From 0 to 1, in a study that asks for it before the recommendation."""


@dataclass(frozen=True)
class TrainingData:
    """The log that the built-in arms learn from: each user's first click on each item, oldest first."""

    user_ids: Sequence[str]
    item_ids: Sequence[str]
    users: "NDArray[Any]"
    """For each click, a place in `user_ids`."""
    items: "NDArray[Any]"
    times: "NDArray[Any]"
    """As datetime64, in UTC."""
    categories: "NDArray[Any]"
    """For each item, the number of its category."""
    candidates: "NDArray[Any]"
    """For each item, whether it has enough clickers for the built-in arms to recommend it."""
    seed: int


class Plugin(Protocol):
    """The class is called with the arm's `options` as keyword arguments."""

    def train(self, data: TrainingData, folder: Path) -> None:
        """Runs once for a model. Write what was learnt into `folder`."""

    def load(self, folder: Path) -> None:
        """Runs in each serving process."""

    def recommend(self, person: Person, count: int) -> Iterable[str]:
        """Ids of items that the person has not clicked, best first. Called from several threads at once."""


def installed_plugins() -> list[str]:
    return sorted(entry_points(group=GROUP).names)
