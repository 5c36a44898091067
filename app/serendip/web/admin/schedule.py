"""The target size and the opening times, as typed in the study's time zone."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from starlette.datastructures import FormData

from serendip.design.fieldwork import Schedule
from serendip.studies.study import Study
from serendip.web.admin.forms import FormError, checked, filled, text


def typed_schedule(form: FormData, study: Study) -> Schedule:
    zone = ZoneInfo(study.design.time_zone)
    times = {name: _moment(form, name, zone) for name in filled(form, "opens_at", "closes_at")}
    return checked(form, Schedule, filled(form, "target_size") | times)


def _moment(form: FormData, name: str, zone: ZoneInfo) -> datetime:
    try:
        typed = datetime.fromisoformat(text(form, name))
    except ValueError:
        typed = None
    if typed is None or typed.tzinfo or not 2000 <= typed.year <= 2200:
        raise FormError({name: "Enter a date and a time, such as 2030-05-31 18:00."})
    local = typed.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise FormError({name: "The clocks change in this hour, so the time is unclear. Choose another."})
    return local.astimezone(UTC)
