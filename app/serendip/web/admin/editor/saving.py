"""What every page of the editor shares: drawing itself, and saving a change against its revision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from serendip.accounts.actor import Actor
from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.errors import ConflictError
from serendip.infra.site import Site
from serendip.studies.drafts import save_design
from serendip.studies.study import Study
from serendip.web.admin.deps import ActorDep, Posted, StudyToEdit, may
from serendip.web.admin.editor import wording
from serendip.web.admin.forms import text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import SiteDep

PREFIX = "/studies/{study}/design"

_STALE = (
    "The design was changed after you opened this page, so nothing was saved. Compare it with the present "
    "version in another tab. If you save again, your version of this page replaces that one."
)


def render_editor(request: Request, study: Study, template: str, **context: Any) -> Response:
    return render(
        request,
        f"admin/editor/{template}.html",
        design=study.design,
        editor=f"/admin/studies/{study.slug}/design",
        editable=study.state == "draft" and may(request, "edit"),
        in_language=in_language,
        wording_boxes=wording.boxes,
        **context,
    )


@dataclass(frozen=True)
class Edit:
    request: Request
    site: Site
    actor: Actor
    study: Study
    form: FormData

    def save(
        self,
        change: Callable[[FormData, StudyDesign], StudyDesign],
        page: Callable[[], Response],
        then: str,
        message: str = "Saved.",
    ) -> Response:
        """Goes on to `then`, a path within the editor, or shows `page` again with what went wrong."""

        def apply() -> Response:
            # First, because a page that is shown again carries the present revision.
            if self.study.state == "draft" and text(self.form, "revision") != str(self.study.revision):
                raise ConflictError(_STALE)
            save_design(self.site, self.actor, self.study, change(self.form, self.study.design))
            return redirect(self.request, f"/admin/studies/{self.study.slug}/design{then}", message)

        return attempt(self.request, apply, page)


async def _edit(request: Request, site: SiteDep, actor: ActorDep, study: StudyToEdit, form: Posted) -> Edit:
    return Edit(request, site, actor, study, form)


EditDep = Annotated[Edit, Depends(_edit)]
