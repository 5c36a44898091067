"""The list of a study's responses, one response, and the exports."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response

from serendip.accounts.actor import Actor
from serendip.datasets.items import cards
from serendip.design.values import in_language
from serendip.errors import SerendipError
from serendip.infra.schema import MAX_ID
from serendip.infra.site import Site
from serendip.participation.steps import step_names
from serendip.participation.withdrawal import withdraw
from serendip.results import responses
from serendip.results.columns import codebook_columns
from serendip.results.downloads import exported_responses
from serendip.results.erasure import erase_outdated
from serendip.results.subject import download_name
from serendip.results.summary import watch
from serendip.studies.study import Study
from serendip.tabular.codebook import codebook_csv
from serendip.tabular.export import MEDIA_TYPES, ExportFormat
from serendip.web.admin.deps import ActorDep, Posted, StudyForFieldwork, StudyToEdit, StudyToView
from serendip.web.admin.forms import blame, text
from serendip.web.admin.pages import redirect, render
from serendip.web.common import SiteDep, attachment
from serendip.web.delivery import deliver

router = APIRouter(prefix="/studies/{study}")

PAGE_SIZE = 50
SEARCHED_AT_ONCE = 2000
"""A search answers after this many responses, and the page then asks for the next stretch."""

Position = Annotated[int | None, Query(ge=1, le=MAX_ID)]


def _listing(
    request: Request,
    site: SiteDep,
    actor: ActorDep,
    study: StudyToView,
    search: str = "",
    arm: str = "",
    status: responses.Status | Literal[""] = "",
    identities: bool = False,
    before: Position = None,
    reached: Position = None,
    room: Annotated[int, Query(ge=1, le=PAGE_SIZE)] = PAGE_SIZE,
) -> dict[str, Any]:
    """A page starts `before` a row. While a search fills it, it has `reached` another, with `room` left."""
    selection = responses.Selection(search, arm, status or None, identities)
    page = responses.list_responses(
        site,
        actor,
        study,
        selection,
        limit=room,
        cursor=reached or before,
        newest_first=True,
        look_at=SEARCHED_AT_ONCE,
    )
    chosen = request.url.remove_query_params(("before", "reached", "room"))
    older = chosen.include_query_params(before=page.cursor) if page.cursor else None
    left = room - len(page.responses)
    onward = request.url.include_query_params(reached=page.cursor, room=left)
    return {
        "page": page,
        "selection": selection,
        "newest": f"?{chosen.query}" if before else None,
        "older": older and f"?{older.query}",
        "more": f"/admin/studies/{study.slug}/response-rows?{onward.query}" if older and left else None,
        "nothing_found": left == PAGE_SIZE and not older,
        "short_id": responses.SHORT_ID,
    }


Listing = Annotated[dict[str, Any], Depends(_listing)]


@router.get("/responses")
def response_list(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToView, listing: Listing
) -> Response:
    arms = [(arm.name, study.design.arm_label(arm.name)) for arm in study.design.arms]
    monitor = watch(site, actor, study).monitor
    return render(request, "admin/results/responses.html", monitor=monitor, arms=arms, **listing)


@router.get("/response-rows")
def more_responses(request: Request, listing: Listing) -> Response:
    return render(request, "admin/results/response_rows.html", **listing)


@router.get("/responses.{format}")
async def download_responses(
    site: SiteDep, actor: ActorDep, study: StudyToView, format: ExportFormat, identities: bool = False
) -> Response:
    return await deliver(
        site, MEDIA_TYPES[format], lambda: exported_responses(site, actor, study, format, identify=identities)
    )


@router.get("/codebook.csv")
def download_codebook(site: SiteDep, study: StudyToView) -> Response:
    content = codebook_csv(study.design, codebook_columns(site, study))
    return Response(content, 200, attachment(download_name(study, "codebook.csv")), MEDIA_TYPES["csv"])


@router.get("/responses/{response_id}")
def one_response(
    request: Request,
    site: SiteDep,
    actor: ActorDep,
    study: StudyToView,
    response_id: str,
    identities: bool = False,
) -> Response:
    return render(
        request, "admin/results/response.html", **_detail(site, actor, study, response_id, identities)
    )


@router.post("/responses/{response_id}/exclude")
def exclude_by_hand(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, response_id: str, form: Posted
) -> Response:
    try:
        with blame("reason"):
            responses.exclude_response(site, actor, study, response_id, text(form, "reason"))
    except SerendipError as error:
        context = _detail(site, actor, study, response_id, False)
        return render(request, "admin/results/response.html", error=error, **context)
    return redirect(request, f"{_home(study)}/{response_id}", "Excluded. New reports leave it out.")


@router.post("/responses/{response_id}/include")
def include_again(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, response_id: str
) -> Response:
    responses.include_response(site, actor, study, response_id)
    return redirect(request, f"{_home(study)}/{response_id}", "The exclusion is taken back.")


@router.post("/responses/{response_id}/erase")
def erase_response(
    request: Request, site: SiteDep, actor: ActorDep, study: StudyForFieldwork, response_id: str
) -> Response:
    withdraw(site, study.id, response_id, actor)
    erase_outdated(site, study.id)
    return redirect(request, _home(study), "The response is erased, and so are stored reports and exports.")


def _home(study: Study) -> str:
    return f"/admin/studies/{study.slug}/responses"


def _detail(site: Site, actor: Actor, study: Study, code: str, identify: bool) -> dict[str, Any]:
    response = responses.find_response(site, actor, study, code, identify=identify)
    shown = cards(site, study.dataset_id, [item_id for item_id, _ in response.items])
    return {
        "response": response,
        "cards": {card.item_id: card for card in shown},
        "short_id": responses.SHORT_ID,
        "steps": step_names(study.design),
        "step_label": responses.step_label,
        "in_language": in_language,
    }
