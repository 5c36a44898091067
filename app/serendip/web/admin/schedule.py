"""The target size and the opening times, which may change after launch."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.design.fieldwork import Schedule
from serendip.studies.lifecycle import set_schedule
from serendip.web.admin.deps import ActorDep, Posted, StudyToEdit
from serendip.web.admin.forms import FormError, checked, filled, text
from serendip.web.admin.launch import launch_page
from serendip.web.admin.pages import attempt, redirect
from serendip.web.admin.recruit import recruit_page
from serendip.web.common import SiteDep

router = APIRouter()


@router.post("/studies/{study}/schedule")
def save_schedule(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted
) -> Response:
    tab, page = ("recruit", recruit_page) if study.launched_at else ("launch", launch_page)

    def save() -> Response:
        zone = ZoneInfo(study.design.time_zone)
        times = {name: _moment(form, name, zone) for name in filled(form, "opens_at", "closes_at")}
        set_schedule(site, actor, study, checked(form, Schedule, filled(form, "target_size") | times))
        return redirect(request, f"/admin/studies/{study.slug}/{tab}", "The schedule is saved.")

    return attempt(request, save, lambda: page(request, site, study))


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
