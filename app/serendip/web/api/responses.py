"""A study's responses: as a file, a page at a time, one by one, and in summary."""

from datetime import datetime
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Path, Query
from pydantic import Field
from starlette.responses import Response

from serendip.infra.schema import MAX_ID
from serendip.results import responses
from serendip.results.columns import codebook_columns
from serendip.results.downloads import exported_responses
from serendip.results.summary import Monitor, watch
from serendip.tabular.codebook import codebook
from serendip.tabular.export import MEDIA_TYPES, ExportFormat
from serendip.web.api.deps import ActorDep, StudyToEdit, StudyToView
from serendip.web.api.files import a_file_in
from serendip.web.api.schemas import Body, Line, Reply
from serendip.web.common import SiteDep, wait_for_job
from serendip.web.delivery import deliver

router = APIRouter(prefix="/studies/{study}", tags=["Responses"])

Identities = Annotated[
    bool,
    Query(description="Add shop and panel ids. It takes an owner and the scope `identities`, and is logged."),
]
ResponseId = Annotated[str, Path(description="Its `participant`.", examples=["5f0c1a9be2d74c03a8b1"])]


class ExclusionBody(Body):
    reason: Line = Field(examples=["A member of the research team"])


class ExclusionReply(Reply):
    reason: str = Field(examples=["A member of the research team"])
    by: str = Field(examples=["ada@example.org"])
    at: datetime


class ResponseReply(Reply):
    record: dict[str, bool | int | float | datetime | str | None] = Field(
        description="By column of the codebook, without the scales. A question not answered is absent.",
        examples=[
            {"participant": "5f0c1a9be2d74c03a8b1", "algorithm": "ser_cf", "finished": True, "novelty": 4}
        ],
    )
    flag: str | None = Field(description="The screening rule that left it out, as of the latest summary.")
    exclusion: ExclusionReply | None


class ResponsePage(Reply):
    responses: list[ResponseReply]
    cursor: int | None = Field(
        description="Send it back for the next page. Null on the last.", examples=[118]
    )


class CodebookEntry(Reply):
    name: str = Field(examples=["novelty"])
    kind: Literal["text", "number", "flag", "time"]
    label: str = Field(examples=["Novelty"])
    text: str = Field(examples=["The item recommended to me is novel."])
    values: dict[int | str, str] = Field(examples=[{"1": "Strongly disagree", "5": "Strongly agree"}])


class Codebook(Reply):
    columns: list[CodebookEntry]


@router.get("/responses.{format}", **a_file_in(MEDIA_TYPES.values()))
async def export_responses(
    site: SiteDep, actor: ActorDep, study: StudyToView, format: ExportFormat, identities: Identities = False
) -> Response:
    """One row for each participant who consented, finished or not, with scales and exclusion flags."""
    return await deliver(
        site, MEDIA_TYPES[format], lambda: exported_responses(site, actor, study, format, identify=identities)
    )


@router.get("/codebook")
def get_codebook(site: SiteDep, study: StudyToView) -> Codebook:
    """What each column of an export means."""
    return Codebook.model_validate({"columns": codebook(study.design, codebook_columns(site, study))})


@router.get("/responses")
def list_responses(
    site: SiteDep,
    actor: ActorDep,
    study: StudyToView,
    cursor: Annotated[int, Query(ge=0, le=MAX_ID, description="From the previous page.")] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    search: Annotated[
        str, Query(max_length=responses.MAX_TEXT, description="An id, or words of an item or a text answer.")
    ] = "",
    arm: Annotated[str, Query(description="An arm's name.")] = "",
    status: responses.Status | None = None,
    identities: Identities = False,
) -> ResponsePage:
    """In the order of consent. Paging skips and repeats nobody while more people answer."""
    selection = responses.Selection(search, arm, status, identities)
    return ResponsePage.model_validate(
        responses.list_responses(site, actor, study, selection, limit=limit, cursor=cursor)
    )


@router.get("/responses/{response_id}")
def get_response(
    site: SiteDep,
    actor: ActorDep,
    study: StudyToView,
    response_id: ResponseId,
    identities: Identities = False,
) -> ResponseReply:
    """One person's answers, and what they were shown."""
    return ResponseReply.model_validate(
        responses.find_response(site, actor, study, response_id, identify=identities)
    )


@router.put("/responses/{response_id}/exclusion")
def exclude_response(
    site: SiteDep, actor: ActorDep, study: StudyToEdit, response_id: ResponseId, body: ExclusionBody
) -> ExclusionReply:
    """Leave a response out of the analysis. It stays in exports, with the reason."""
    responses.exclude_response(site, actor, study, response_id, body.reason)
    return ExclusionReply.model_validate(responses.find_response(site, actor, study, response_id).exclusion)


@router.delete("/responses/{response_id}/exclusion", status_code=204)
def include_response(site: SiteDep, actor: ActorDep, study: StudyToEdit, response_id: ResponseId) -> None:
    """Take an exclusion back."""
    responses.include_response(site, actor, study, response_id)


@router.get("/summary")
async def get_summary(
    site: SiteDep,
    actor: ActorDep,
    study: StudyToView,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for an up-to-date summary.")] = 0,
) -> Monitor:
    """Counts by arm, recruitment over time, the funnel, times, quality flags and answer distributions."""
    seen = await to_thread.run_sync(lambda: watch(site, actor, study, at_once=wait > 0))
    if seen.job_id and wait:
        await wait_for_job(site, seen.job_id, wait)
        seen = await to_thread.run_sync(watch, site, actor, study)
    return seen.monitor
