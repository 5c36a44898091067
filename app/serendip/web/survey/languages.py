"""Choosing a language, and writing names and prices in it."""

import re
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import format_currency, format_decimal

from serendip.translations import ENGLISH

_WISH = re.compile(r"([A-Za-z]{2,3}(?:-[A-Za-z0-9]+)*)\s*(?:;\s*q=([01](?:\.[0-9]*)?))?\s*(?:,|$)")


@lru_cache(maxsize=1024)
def best_language(accept_language: str, offered: tuple[str, ...]) -> str:
    """What the browser asks for most, in its script if there is a choice; else the first on offer."""
    wishes = [(tag, float(weight or 1)) for tag, weight in _WISH.findall(accept_language)]
    for tag, weight in sorted(wishes, key=lambda wish: -wish[1]):
        likely = get_global("likely_subtags").get(tag.replace("-", "_"), tag).replace("_", "-")
        related = [language for language in offered if language.split("-")[0] == tag.lower().split("-")[0]]
        if related and weight:
            return next((language for language in related if likely.startswith(language)), related[0])
    return offered[0]


@lru_cache(maxsize=256)
def _locale(language: str) -> Locale | None:
    try:
        return Locale.parse(language, sep="-")
    except (UnknownLocaleError, ValueError):
        return None


@lru_cache(maxsize=256)
def own_name(language: str) -> str:
    locale = _locale(language)
    return (locale and locale.display_name) or language


@lru_cache(maxsize=256)
def direction(language: str) -> str:
    locale = _locale(language)
    return locale.text_direction if locale else "ltr"


@lru_cache(maxsize=4096)
def written_price(price: float, currency: str | None, language: str) -> str:
    locale = _locale(language) or ENGLISH
    if currency:
        return format_currency(price, currency, locale=locale)
    return format_decimal(price, "#,##0.00", locale=locale)
