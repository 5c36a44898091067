"""Failures that a user can act on. Their messages are shown as they are, so they name the cause."""


class SerendipError(Exception):
    """Bad input. Nothing has been changed."""


class NotFoundError(SerendipError):
    """It does not exist, or the caller may not know that it does."""


class ConflictError(SerendipError):
    """The request is well formed, but the present state does not allow it."""


class ForbiddenError(SerendipError):
    """The caller is known, but their role or token does not allow this."""


class TooLargeError(SerendipError):
    """The input is past a documented limit."""
