"""Studies: their design, life cycle and plan."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from fastapi.responses import PlainTextResponse

from serendip.datasets.dataset import load_dataset
from serendip.design.document import design_to_toml
from serendip.design.instruments import LIBRARY
from serendip.design.starters import has_stock_consent
from serendip.design.study import StudyDesign
from serendip.design.untranslated import untranslated
from serendip.errors import SerendipError
from serendip.infra.site import Site
from serendip.jobs.queue import get_job
from serendip.results.deletion import delete_study as delete_with_results
from serendip.studies import drafts, lifecycle, readiness
from serendip.studies.access import list_studies as studies_of
from serendip.studies.plan import frozen_plan
from serendip.studies.study import Study
from serendip.web.api.deps import ActorDep, StudyToEdit, StudyToManage, StudyToView
from serendip.web.api.schemas import JobReply
from serendip.web.api.study_schemas import (
    Copy,
    DatasetChoice,
    DesignChange,
    NewStudy,
    Readiness,
    ScheduleChange,
    StateChange,
    StudyList,
    StudyReply,
)
from serendip.web.common import SiteDep, attachment, full_url

router = APIRouter(prefix="/studies", tags=["Studies"])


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
    return _reply(
        site, request, drafts.create_study(site, actor, body.slug, body.dataset, body.starting_design())
    )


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


@router.put("/{study}/design/instruments/{instrument}")
def add_instrument(
    site: SiteDep,
    request: Request,
    actor: ActorDep,
    study: StudyToEdit,
    instrument: Annotated[str, Path(description=f"One of {', '.join(LIBRARY)}.", examples=["tipi"])],
) -> StudyReply:
    """Add what a draft lacks of one of the library's questionnaires, with its scales."""
    design = drafts.with_instrument(study.design, instrument)
    return _reply(site, request, drafts.save_design(site, actor, study, design))


@router.put("/{study}/dataset")
def change_dataset(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: DatasetChoice
) -> StudyReply:
    """Move a draft to another dataset."""
    return _reply(site, request, drafts.change_dataset(site, actor, study, body.dataset))


@router.put("/{study}/schedule")
def set_schedule(
    site: SiteDep, request: Request, actor: ActorDep, study: StudyToEdit, body: ScheduleChange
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
        {
            "obstacles": readiness.obstacles(site, study),
            "stock_consent": has_stock_consent(study.design),
            "untranslated": untranslated(study.design),
            "check": readiness.latest_check(site, study),
        }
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
