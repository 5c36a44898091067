"""Keeps a spreadsheet from running text in a CSV file, in a way that can be undone."""

import re

# Text that already has apostrophes before such a sign gets one more, or taking one off would change it.
_NEEDS_GUARD = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guarded(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text) else text
