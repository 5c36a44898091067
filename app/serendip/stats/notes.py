"""How an analysis says what it could not compute, and what its reader should be careful of."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from serendip.design.model_syntax import ModelError
from serendip.errors import SerendipError
from serendip.stats.results import Caution

Result = TypeVar("Result")


class NotComputableError(SerendipError):
    """These data do not allow this statistic. The message is a whole sentence that names the cause."""


@dataclass
class Notes:
    unavailable: dict[str, str] = field(default_factory=dict)
    warnings: list[Caution] = field(default_factory=list)
    section: str = ""

    def warn(self, message: str) -> None:
        if all(known["message"] != message for known in self.warnings):
            self.warnings.append({"section": self.section.partition(".")[0], "message": message})

    def attempt(self, part: str, compute: Callable[..., Result], *arguments: Any) -> Result | None:
        """The result, or None once the cause is recorded under the dotted key of this part."""
        outer, self.section = self.section, f"{self.section}.{part}".lstrip(".")
        try:
            return compute(*arguments)
        except NotComputableError as error:
            self.unavailable[self.section] = str(error)
        except ModelError as error:
            self.unavailable[self.section] = f"This could not be estimated, because {error}."
        except np.linalg.LinAlgError:
            self.unavailable[self.section] = "The answers vary too little for this: a matrix is singular."
        finally:
            self.section = outer
        return None

    def each(self, names: Iterable[str], compute: Callable[[str], Result]) -> dict[str, Result]:
        """The results that can be had. If there are none, the first cause stands for the whole section."""
        attempts = {name: self.attempt(name, compute, name) for name in names}
        results = {name: result for name, result in attempts.items() if result is not None}
        if attempts and not results:
            causes = [self.unavailable.pop(f"{self.section}.{name}".lstrip(".")) for name in attempts]
            raise NotComputableError(causes[0])
        return results


def plain(value: Any) -> Any:
    """The same result in Python's own types. Refuses one that holds NaN or infinity."""
    if isinstance(value, dict):
        return {key: plain(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [plain(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise NotComputableError("The answers vary too little for this: a statistic is undefined.")
    return value.item() if isinstance(value, np.generic) else value


def require_responses(count: int, needed: int, purpose: str) -> None:
    if count < needed:
        there = "there is 1" if count == 1 else f"there are {count or 'none'}"
        raise NotComputableError(
            f"Too few responses: at least {needed} are needed for {purpose}, and {there}."
        )


def listed(names: Iterable[str], most: int = 6) -> str:
    words = list(names)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
