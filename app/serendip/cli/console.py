"""Standard error of a command: progress and warnings, so that standard output holds results alone."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from serendip.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere one line for each step."""
    if not sys.stderr.isatty():
        steps: set[str] = set()

        def say_new_step(share: float, step: str) -> None:
            if step not in steps:
                steps.add(step)
                say(f"{share:4.0%} {step}")

        yield say_new_step
        return

    from rich import console, markup, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, step: bar.update(task, completed=share, description=markup.escape(step))
