"""The list of studies, and creating one."""

from fastapi import APIRouter, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.datasets.dataset import list_datasets
from serendip.design.document import design_to_data
from serendip.design.domains import in_domain
from serendip.design.fieldwork import Presentation
from serendip.design.starters import STARTERS
from serendip.design.study import StudyDesign
from serendip.errors import NotFoundError
from serendip.participation.tally import read_tally
from serendip.studies.access import list_studies
from serendip.studies.drafts import create_study
from serendip.web.admin.deps import ActorDep, Posted
from serendip.web.admin.editor.basics import uploaded_design
from serendip.web.admin.forms import FormError, blame, checked, filled, text
from serendip.web.admin.guide import first_steps
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import SiteDep

router = APIRouter()


@router.get("")
def studies_page(request: Request, site: SiteDep, actor: ActorDep) -> Response:
    studies = list_studies(site, actor)
    with site.db.read() as connection:
        tallies = {study.id: read_tally(connection, study.id) for study in studies}
    steps = [] if studies else first_steps(has_dataset=bool(list_datasets(site, actor)))
    return render(request, "admin/studies/list.html", studies=studies, tallies=tallies, steps=steps)


# Not under /studies, where it would hide a study that is called "new".
@router.get("/new-study")
def new_study_page(request: Request, site: SiteDep, actor: ActorDep) -> Response:
    return render(request, "admin/studies/new.html", datasets=list_datasets(site, actor), starters=STARTERS)


@router.post("/new-study")
def add_study(request: Request, site: SiteDep, actor: ActorDep, form: Posted) -> Response:
    def add() -> Response:
        design = _starting_design(form)
        with blame("slug"), blame("dataset", NotFoundError):
            study = create_study(site, actor, text(form, "slug").lower(), text(form, "dataset"), design)
        return redirect(request, f"/admin/studies/{study.slug}", "Your draft is ready.")

    return attempt(request, add, lambda: new_study_page(request, site, actor))


def _starting_design(form: FormData) -> StudyDesign:
    starter = STARTERS.get(text(form, "starter"))
    if starter is None:
        design = uploaded_design(form)
    elif not text(form, "title"):
        raise FormError({"title": "Fill this in."})
    else:
        design = in_domain(starter.design(), checked(form, Presentation, filled(form, "domain")).domain)
    return checked(form, StudyDesign, design_to_data(design) | filled(form, "title"))
