"""A study's first page: how fieldwork is going."""

from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from serendip.accounts.actor import Actor
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.results.summary import watch
from serendip.studies.study import Study
from serendip.web.admin.charts import answer_groups, time_chart
from serendip.web.admin.deps import ActorDep, StudyToView
from serendip.web.admin.guide import next_steps
from serendip.web.admin.pages import render
from serendip.web.common import SiteDep

router = APIRouter(prefix="/studies/{study}")


@router.get("")
def study_overview(request: Request, site: SiteDep, actor: ActorDep, study: StudyToView) -> Response:
    if study.state == "draft":
        return render(request, "admin/results/draft.html", steps=next_steps(site, study))
    return render(request, "admin/results/overview.html", **_fieldwork(site, actor, study))


@router.get("/fieldwork")
def live_fieldwork(request: Request, site: SiteDep, actor: ActorDep, study: StudyToView) -> Response:
    return render(request, "admin/results/fieldwork.html", **_fieldwork(site, actor, study))


def _fieldwork(site: Site, actor: Actor, study: Study) -> dict[str, Any]:
    monitor, design = watch(site, actor, study).monitor, study.design
    summary = monitor.summary if monitor.summary and monitor.summary.started else None
    return {
        "now": now(),
        "monitor": monitor,
        "summary": summary,
        "recruitment": summary and time_chart(summary.recruitment, design.time_zone),
        "groups": summary and answer_groups(design, summary.distributions),
    }
