"""Trying a study, the pre-launch check, the schedule, the launch and its plan."""

import random
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import PlainTextResponse, Response

from serendip.datasets.dataset import load_dataset
from serendip.datasets.items import Card, cards
from serendip.datasets.models import open_model
from serendip.design.starters import has_stock_consent
from serendip.design.untranslated import untranslated
from serendip.errors import ConflictError, SerendipError
from serendip.infra.site import Site
from serendip.participation.previews import preview_path
from serendip.studies.lifecycle import launch, set_schedule
from serendip.studies.plan import frozen_plan
from serendip.studies.readiness import latest_check, obstacles, request_check, study_model
from serendip.studies.study import Study
from serendip.web.admin.deps import ActorDep, Posted, StudyToEdit, StudyToView, may
from serendip.web.admin.forms import FormError, text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.admin.recruit import recruit_page
from serendip.web.admin.schedule import typed_schedule
from serendip.web.common import SiteDep, attachment

router = APIRouter(prefix="/studies/{study}")


@router.get("/preview")
def preview_page(
    request: Request, site: SiteDep, study: StudyToView, arm: str = "", user: str = "", language: str = ""
) -> Response:
    model = study_model(site, study)
    if model is None:
        check = latest_check(site, study) if may(request, "edit") else None
        return render(request, "admin/studies/preview.html", link=None, check=check)
    link, error = "", None
    try:
        link = preview_path(site, study, arm=arm, user_id=user, language=language or None)
    except SerendipError as problem:
        error = FormError({"user" if user else "arm": str(problem)})
    known = open_model(site, model.id).users
    users = (
        [known[n] for n in random.sample(range(len(known)), min(len(known), 5))]
        if may(request, "edit")
        else []
    )
    return render(request, "admin/studies/preview.html", error=error, link=link, users=users)


@router.post("/check")
def start_check(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted
) -> Response:
    request_check(site, actor, study)
    return redirect(request, f"/admin/studies/{study.slug}/{'preview' if 'preview' in form else 'launch'}")


@router.get("/launch")
def launch_page(request: Request, site: SiteDep, study: StudyToView) -> Response:
    # The check quotes the shop's user ids, which viewers do not see.
    check = latest_check(site, study) if may(request, "edit") else None
    result = check.result if check else None
    items = _items_in(site, study, result) if result else {}
    context: dict[str, Any] = {"check": check, "result": result, "items": items}
    if study.launched_at:
        return render(request, "admin/studies/plan.html", plan=frozen_plan(site, study), **context)
    return render(
        request,
        "admin/studies/launch.html",
        obstacles=obstacles(site, study),
        untranslated=untranslated(study.design),
        has_stock_consent=has_stock_consent(study.design),
        dataset=load_dataset(site, study.dataset_id),
        **context,
    )


@router.post("/schedule")
def save_schedule(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted
) -> Response:
    tab, page = ("recruit", recruit_page) if study.launched_at else ("launch", launch_page)

    def save() -> Response:
        set_schedule(site, actor, study, typed_schedule(form, study))
        return redirect(request, f"/admin/studies/{study.slug}/{tab}", "The schedule is saved.")

    return attempt(request, save, lambda: page(request, site, study))


@router.post("/launch")
def launch_study(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted
) -> Response:
    def go() -> Response:
        if study.state == "draft":
            if text(form, "revision") != str(study.revision):
                raise ConflictError(
                    "The design was changed after you opened this page. Look it over, then launch."
                )
            # The plan freezes the schedule that is on the page, whether or not it was saved.
            schedule = typed_schedule(form, study)
            launch(
                site,
                actor,
                study if schedule == study.schedule else set_schedule(site, actor, study, schedule),
            )
        return redirect(request, f"/admin/studies/{study.slug}/recruit", "The study is launched.")

    return attempt(request, go, lambda: launch_page(request, site, study))


@router.get("/plan.md")
def download_plan(site: SiteDep, study: StudyToView) -> Response:
    return PlainTextResponse(frozen_plan(site, study), headers=attachment(f"{study.slug}-plan.md"))


def _items_in(site: Site, study: Study, result: dict[str, Any]) -> dict[str, Card]:
    lists = [ids for each in result["arms"]["examples"] for ids in (each["recent"], *each["picks"].values())]
    return {
        card.item_id: card for card in cards(site, study.dataset_id, {item for ids in lists for item in ids})
    }
