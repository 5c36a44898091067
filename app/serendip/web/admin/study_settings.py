"""What is done to a study as a whole: another dataset, a clone, its lottery, and deleting it."""

from fastapi import APIRouter, Request
from pydantic import Field
from starlette.responses import Response

from serendip.datasets.dataset import list_datasets, load_dataset
from serendip.design.values import Value
from serendip.participation import lottery
from serendip.results.deletion import delete_study, needs_typed_name
from serendip.studies.drafts import change_dataset, clone_study
from serendip.web.admin.deps import ActorDep, Posted, StudyToEdit, StudyToIdentify, StudyToManage, StudyToView
from serendip.web.admin.forms import blame, checked, filled, text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import SiteDep

router = APIRouter(prefix="/studies/{study}/settings")


class _Prizes(Value):
    winners: int = Field(ge=1, le=lottery.MAX_WINNERS)


@router.get("")
def settings_page(request: Request, site: SiteDep, actor: ActorDep, study: StudyToView) -> Response:
    has_lottery = study.design.ethics.lottery and study.launched_at
    return render(
        request,
        "admin/studies/settings.html",
        dataset=load_dataset(site, study.dataset_id),
        own_datasets=[dataset.name for dataset in list_datasets(site, actor)],
        lottery=lottery.lottery_status(site, study) if has_lottery else None,
        has_responses=needs_typed_name(site, study),
    )


@router.post("/dataset")
def move_to_dataset(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted
) -> Response:
    def move() -> Response:
        with blame("dataset"):
            change_dataset(site, actor, study, text(form, "dataset"))
        return redirect(request, f"/admin/studies/{study.slug}/settings", "The dataset is changed.")

    return attempt(request, move, lambda: settings_page(request, site, actor, study))


@router.post("/clone")
def clone(request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted) -> Response:
    def copy() -> Response:
        with blame("slug"):
            draft = clone_study(site, actor, study, text(form, "slug").lower())
        return redirect(
            request, f"/admin/studies/{draft.slug}/design", f"This is a new draft of {study.slug}."
        )

    return attempt(request, copy, lambda: settings_page(request, site, actor, study))


@router.post("/delete")
def delete(request: Request, site: SiteDep, actor: ActorDep, study: StudyToManage, form: Posted) -> Response:
    def erase() -> Response:
        with blame("typed_name"):
            delete_study(site, actor, study, text(form, "typed_name"))
        return redirect(request, "/admin", f"The study {study.slug} is deleted.")

    return attempt(request, erase, lambda: settings_page(request, site, actor, study))


@router.post("/lottery/draw")
def draw(request: Request, site: SiteDep, actor: ActorDep, study: StudyToIdentify, form: Posted) -> Response:
    def pick() -> Response:
        with blame("winners"):
            lottery.draw_lottery(site, actor, study, checked(form, _Prizes, filled(form, "winners")).winners)
        return redirect(request, f"/admin/studies/{study.slug}/settings/lottery", "The draw is recorded.")

    return attempt(request, pick, lambda: settings_page(request, site, actor, study))


@router.get("/lottery")
def winners_page(request: Request, site: SiteDep, actor: ActorDep, study: StudyToIdentify) -> Response:
    return render(
        request,
        "admin/studies/winners.html",
        winners=lottery.lottery_winners(site, actor, study),
        draws={draw.id: draw for draw in lottery.lottery_status(site, study).draws},
    )


@router.post("/lottery/delete")
def delete_contacts(request: Request, site: SiteDep, actor: ActorDep, study: StudyToIdentify) -> Response:
    lottery.delete_lottery_contacts(site, actor, study)
    return redirect(request, f"/admin/studies/{study.slug}/settings", "The contact details are deleted.")
