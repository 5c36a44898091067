"""Participant-facing text in other languages: one `locales/<language tag>.po` file each."""

from functools import cache

from serendip.resources import LOCALES

ENGLISH = "en"


@cache
def available_languages() -> tuple[str, ...]:
    return (ENGLISH, *sorted(path.stem for path in LOCALES.glob("*.po")))


@cache
def catalog(language: str) -> dict[str, str]:
    """English text to its translation. Empty for a language that has no file."""
    if language not in available_languages()[1:]:
        return {}
    from babel.messages.pofile import read_po

    with (LOCALES / f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


def translate(english: str, language: str) -> str:
    return catalog(language).get(english, english)
