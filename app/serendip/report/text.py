"""Styled text as plain strings, so that a sentence is an f-string.

A style is marked with Unicode noncharacters, which are reserved for a program's own use. No printable
character means anything, so a title or a label needs no escaping until a writer has it in hand.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Style = Literal["plain", "italic", "bold", "raised", "reference"]

_STYLES: dict[str, Style] = {"\ufdd0": "italic", "\ufdd1": "bold", "\ufdd2": "raised", "\ufdd3": "reference"}
_MARKS = {style: mark for mark, style in _STYLES.items()}
_END = "\ufdd4"
_STYLED = re.compile("([\ufdd0-\ufdd3])([^\ufdd0-\ufdd4]*)\ufdd4")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
_WORDS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Span(NamedTuple):
    text: str
    style: Style = "plain"
    target: str = ""
    """The key of the table or figure that a reference points to."""


def italic(text: str) -> str:
    return _MARKS["italic"] + text + _END


def bold(text: str) -> str:
    return _MARKS["bold"] + text + _END


def raised(text: str) -> str:
    return _MARKS["raised"] + text + _END


def see(key: str) -> str:
    """Stands for a table's or figure's label, such as "Table 2", which is known once all are in order."""
    return _MARKS["reference"] + key + _END


def printable(text: str) -> str:
    """Without the characters that XML forbids or no font has."""
    return _UNPRINTABLE.sub("", text)


def spans(text: str) -> Iterator[Span]:
    position = 0
    for match in _STYLED.finditer(text):
        if match.start() > position:
            yield Span(printable(text[position : match.start()]))
        yield Span(printable(match[2]), _STYLES[match[1]])
        position = match.end()
    if position < len(text):
        yield Span(printable(text[position:]))


def unstyled(parts: Iterable[Span]) -> str:
    return "".join(
        part.text.translate(_RAISED_DIGITS) if part.style == "raised" else part.text for part in parts
    )


def plain(text: str) -> str:
    return unstyled(spans(text))


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    words = list(items)
    if len(words) < 3:
        return f" {conjunction} ".join(words)
    return f"{', '.join(words[:-1])}, {conjunction} {words[-1]}"


def spelt(number: int) -> str:
    """APA style writes a count below 10 as a word."""
    return _WORDS[number] if number < len(_WORDS) else f"{number:,}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{spelt(number) if number else 'no'} {noun if number == 1 else plural or noun + 's'}"


def was(number: int) -> str:
    return "was" if number == 1 else "were"


def sentences(*parts: str | None) -> str:
    return " ".join(part for part in parts if part)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def out_of(part: int, whole: int, noun: str) -> str:
    """Such as "all 17 paths", "two of the 17 paths" or "none of the 17 paths"."""
    if part == whole:
        return {1: f"the one {noun}", 2: f"both {noun}s"}.get(whole, f"all {counted(whole, noun)}")
    return f"{spelt(part)} of the {counted(whole, noun)}"
