"""Studies: their design, life cycle and plan."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Query, Request
from fastapi.responses import PlainTextResponse
from pydantic import Field, model_validator

from serendip.datasets.dataset import load_dataset
from serendip.design.document import MAX_DESIGN_CHARACTERS, design_from_toml, design_to_toml
from serendip.design.fieldwork import Schedule
from serendip.design.study import StudyDesign
from serendip.errors import SerendipError
from serendip.infra.site import Site
from serendip.jobs.queue import get_job
from serendip.results.deletion import delete_study as delete_with_results
from serendip.studies import drafts, lifecycle, readiness
from serendip.studies.access import list_studies as studies_of
from serendip.studies.plan import frozen_plan
from serendip.studies.study import SLUG_PATTERN, State, Study
from serendip.web.api.deps import ActorDep, StudyToEdit, StudyToManage, StudyToView
from serendip.web.api.schemas import Body, JobReply, Line, Reply
from serendip.web.common import SiteDep, attachment, full_url

router = APIRouter(prefix="/studies", tags=["Studies"])

Slug = Annotated[
    str, Field(pattern=SLUG_PATTERN, description="Part of the study's link.", examples=["spring"])
]


class DesignSource(Body):
    design: StudyDesign | None = Field(None, description="The design as JSON.")
    toml: str | None = Field(
        None, max_length=MAX_DESIGN_CHARACTERS, description="Or as the text of a design file."
    )

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.design and self.toml is not None:
            raise ValueError("give the design as `design` or as `toml`, not both")
        return self

    def read(self) -> StudyDesign | None:
        return self.design if self.toml is None else design_from_toml(self.toml)


class NewStudy(DesignSource):
    slug: Slug
    dataset: Line = Field(examples=["shop"])


class DesignChange(DesignSource):
    revision: int | None = Field(None, description="Refuse the change unless the design is at this revision.")


class Copy(Body):
    slug: Slug


class DatasetChoice(Body):
    dataset: Line = Field(examples=["shop"])


class StateChange(Body):
    state: Literal["open", "paused", "closed"] = Field(examples=["paused"])


class StudyReply(Reply):
    slug: Slug
    title: str = Field(examples=["Serendipity and satisfaction"])
    state: State
    simulated: bool
    dataset: str = Field(examples=["shop"])
    url: str = Field(description="The open link.", examples=["https://survey.example.org/s/spring"])
    revision: int = Field(description="Rises with each change of the design.")
    schedule: Schedule
    plan_hash: str | None = Field(description="The SHA-256 of the plan that was frozen at launch.")
    created_at: datetime
    launched_at: datetime | None


class StudyList(Reply):
    studies: list[StudyReply]


class Readiness(Reply):
    obstacles: list[str] = Field(description="Why the study cannot launch yet.")
    check: JobReply | None = Field(description="The latest pre-launch check.")


def _reply(site: Site, request: Request, study: Study) -> StudyReply:
    derived = {
        "title": study.design.title,
        "dataset": load_dataset(site, study.dataset_id).name,
        "url": full_url(site, request, study.path),
    }
    return StudyReply.model_validate(vars(study) | derived)


@router.get("")
def list_studies(site: SiteDep, request: Request, actor: ActorDep) -> StudyList:
    """The studies that the token reaches, newest first."""
    return StudyList(studies=[_reply(site, request, study) for study in studies_of(site, actor)])


@router.post("", status_code=201)
def create_study(site: SiteDep, request: Request, actor: ActorDep, body: NewStudy) -> StudyReply:
    """Create a draft on an imported dataset. Without a design it is the study of Chen et al. (2019)."""
    return _reply(site, request, drafts.create_study(site, actor, body.slug, body.dataset, body.read()))


@router.get("/{study}")
def get_study(site: SiteDep, request: Request, study: StudyToView) -> StudyReply:
    """One study, without its design."""
    return _reply(site, request, study)


@router.delete("/{study}", status_code=204)
def delete_study(
    site: SiteDep,
    actor: ActorDep,
    study: StudyToManage,
    confirm: Annotated[str, Query(description="The study's slug. Needed once it has responses.")] = "",
) -> None:
    """Delete a study with all its responses and reports."""
    delete_with_results(site, actor, study, confirm)


@router.post("/{study}/copies", status_code=201)
def clone_study(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: Copy
) -> StudyReply:
    """Create a draft with the same design and dataset."""
    return _reply(site, request, drafts.clone_study(site, actor, study, body.slug))


@router.get("/{study}/design")
def get_design(study: StudyToView) -> StudyDesign:
    """The design as JSON."""
    return study.design


@router.get("/{study}/design.toml", response_class=PlainTextResponse)
def get_design_file(study: StudyToView) -> PlainTextResponse:
    """The design as a file, which `serendip analyze --design` also takes."""
    return PlainTextResponse(design_to_toml(study.design), headers=attachment(f"{study.slug}.toml"))


@router.put("/{study}/design")
def replace_design(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: DesignChange
) -> StudyReply:
    """Replace the design of a draft."""
    design = body.read()
    if design is None:
        raise SerendipError("Give the design as `design` or as `toml`.")
    return _reply(site, request, drafts.save_design(site, actor, study, design, body.revision))


@router.put("/{study}/dataset")
def change_dataset(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: DatasetChoice
) -> StudyReply:
    """Move a draft to another dataset."""
    return _reply(site, request, drafts.change_dataset(site, actor, study, body.dataset))


@router.put("/{study}/schedule")
def set_schedule(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: Schedule
) -> StudyReply:
    """Set the target size and the opening and closing times, before or after launch."""
    return _reply(site, request, lifecycle.set_schedule(site, actor, study, body))


@router.post("/{study}/check", status_code=202)
def start_check(site: SiteDep, actor: ActorDep, study: StudyToEdit) -> JobReply:
    """Start the pre-launch check: each arm's coverage, overlap and popularity, and the sample size needed.

    It builds the model first, if need be.
    """
    return JobReply.model_validate(get_job(site, readiness.request_check(site, actor, study)))


@router.get("/{study}/check")
def get_readiness(site: SiteDep, study: StudyToEdit) -> Readiness:
    """What stands in the way of a launch, and the latest pre-launch check."""
    return Readiness.model_validate(
        {"obstacles": readiness.obstacles(site, study), "check": readiness.latest_check(site, study)}
    )


@router.post("/{study}/launch")
def launch_study(site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit) -> StudyReply:
    """Freeze the design and the model, and open the study. Repeating it changes nothing."""
    return _reply(site, request, lifecycle.launch(site, actor, study))


@router.put("/{study}/state")
def set_state(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: StateChange
) -> StudyReply:
    """Pause, close or reopen a launched study. Whoever has started may finish."""
    move = {"open": lifecycle.resume, "paused": lifecycle.pause, "closed": lifecycle.close}[body.state]
    return _reply(site, request, move(site, actor, study))


@router.get("/{study}/plan.md", response_class=PlainTextResponse)
def get_plan(site: SiteDep, study: StudyToView) -> PlainTextResponse:
    """The dated plan for a preregistration. The SHA-256 of this file is the study's `plan_hash`."""
    return PlainTextResponse(frozen_plan(site, study), headers=attachment(f"{study.slug}-plan.md"))
