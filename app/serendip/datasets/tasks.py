"""The jobs of this feature, by kind."""

from serendip.jobs.queue import Handler

HANDLERS: dict[str, Handler] = {}
