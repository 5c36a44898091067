"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and the name of the current step."""


def silent(share: float, step: str) -> None:
    """The progress of a caller who does not watch."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes the stretch from `start` to `end` of the whole."""
    return lambda share, step: progress(start + share * (end - start), step)
