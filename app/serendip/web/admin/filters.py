"""How numbers, times and languages are written on every page."""

from datetime import datetime
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from markupsafe import Markup

_NOTHING = "–"


def number(value: float | None, decimals: int = 0) -> str:
    return _NOTHING if value is None else f"{value:,.{decimals}f}"


def percent(share: float | None, decimals: int = 0) -> str:
    return _NOTHING if share is None else f"{share:.{decimals}%}"


def count(amount: int, one: str, many: str = "") -> str:
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"


def when(moment: datetime | None, zone: str = "UTC") -> str:
    if moment is None:
        return _NOTHING
    local = moment.astimezone(ZoneInfo(zone))
    return Markup('<time datetime="{}">{}</time>').format(
        local.isoformat(timespec="seconds"), f"{local.day} {local:%b %Y, %H:%M %Z}"
    )


def for_input(moment: datetime | None, zone: str) -> str:
    """As the value of a datetime-local field."""
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%dT%H:%M}" if moment else ""


def language(tag: str) -> str:
    try:
        return Locale.parse(tag, sep="-").get_display_name("en") or tag
    except (UnknownLocaleError, ValueError):
        return tag


FILTERS = {each.__name__: each for each in (number, percent, count, when, for_input, language)}
