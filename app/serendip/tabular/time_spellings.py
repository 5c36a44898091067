"""The day and the time of day as people write them, in microseconds."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s*|\s*(?:星期|周).$|\s+at$")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)[日.]?(?:[ t]([01]\d|2[0-3]))?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY_THEN_NAME = re.compile(
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]+)[-/., ]*(?P<year>\d{4}|\d\d)"
)
_NAME_THEN_DAY = re.compile(
    r"(?P<month>[a-z]+)[-/. ]+(?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{4}|\d\d)"
)
_CLOCK = re.compile(
    r"(上午|下午)?\s*(\d\d?)[:时]([0-5]\d)(?:[:分]([0-5]\d)(?:[.,](\d+))?秒?|分)?\s*(?:([ap])\.?m\.?|(上午|下午))?\s*"
    r"(z|utc|gmt)?\s*(?:([-+])([01]?\d):?([0-5]\d)?)?"
)


def _plain(written: str) -> str:
    return unicodedata.normalize("NFKC", written[:100]).lower().replace("−", "-").strip()


def _start_of(year: str, month: str | int, day: str) -> int | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return (date(century + int(year), int(month), int(day)) - date(1970, 1, 1)).days * DAY
    except ValueError:
        return None


@lru_cache(maxsize=20_000)
def day_readings(written: str) -> tuple[int | None, int | None]:
    """The day if days come before months, and if months come before days. None where there is no such day."""
    written = _WEEKDAY.sub("", _plain(written))
    if found := _YEAR_LAST.fullmatch(written):
        first, second, year = found.groups()
        return _start_of(year, second, first), _start_of(year, first, second)
    start = None
    if found := _YEAR_FIRST.fullmatch(written):
        start = _start_of(found[1], found[2], found[3])
        start = start if start is None else start + int(found[4] or 0) * HOUR
    elif found := _DAY_THEN_NAME.fullmatch(written) or _NAME_THEN_DAY.fullmatch(written):
        start = _start_of(found["year"], _MONTHS.get(found["month"], 0), found["day"])
    return start, start


@lru_cache(maxsize=100_000)
def clock_reading(written: str) -> tuple[int, bool] | None:
    """The time since midnight, less any offset from UTC, and whether a zone was written."""
    if not written:
        return 0, False
    if not (found := _CLOCK.fullmatch(_plain(written))):
        return None
    before, hours, minutes, seconds, fraction, latin, after, utc, sign, zone_hours, zone_minutes = (
        found.groups("")
    )
    hour, half = int(hours), before or latin or after
    if hour > (12 if half else 23):
        return None
    if half:
        hour = hour % 12 + (12 if half in ("p", "下午") else 0)
    offset = (int(zone_hours or 0) * HOUR + int(zone_minutes or 0) * MINUTE) * (-1 if sign == "-" else 1)
    since = hour * HOUR + int(minutes) * MINUTE + int(seconds or 0) * SECOND + int(fraction[:6].ljust(6, "0"))
    return since - offset, bool(utc or sign)
