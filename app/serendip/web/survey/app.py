"""The survey as an application, with a page in the participant's language for whatever goes wrong."""

import logging
from asyncio import get_running_loop
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sqlalchemy import select
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from serendip.design.study import StudyDesign
from serendip.errors import NotFoundError, SerendipError
from serendip.infra.database import OUTAGES
from serendip.infra.signing import ForgedError
from serendip.infra.site import Site
from serendip.participation.picks import shelf
from serendip.participation.previews import StalePreviewError
from serendip.participation.survey import launched_survey
from serendip.resources import TEMPLATES
from serendip.studies.tables import studies
from serendip.translations import available_languages, catalog
from serendip.web.survey.answering import step, withdrawal
from serendip.web.survey.entrance import by_invitation, by_link, declined
from serendip.web.survey.notices import notice, try_again
from serendip.web.survey.pages import compressed, environment
from serendip.web.survey.previewing import previewed_step
from serendip.web.survey.visit import NeedsThreadError, Visit, read_form

log = logging.getLogger(__name__)

Handler = Callable[[Visit], Response]

_HANDLERS: dict[str, Handler] = {
    "/s/{study}/p/{secret}": step,
    "/s/{study}/i/{token}": by_invitation,
    "/s/{study}": by_link,
    "/s/{study}/p/{secret}/withdraw": withdrawal,
    "/s/{study}/declined": declined,
    "/s/{study}/preview/{token}": previewed_step,
}
# Apart from the dashboard's, and enough that people who wait for a hanging arm leave room for the rest.
_THREADS = 200


def create_survey(site: Site) -> Starlette:
    threads = ThreadPoolExecutor(_THREADS, "survey")
    # During an outage a study cannot be read, yet its page must still show inside the shop's frame.
    last_seen: dict[str, StudyDesign] = {}

    def endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            visit = request.state.visit = Visit(site, request)
            if visit.is_post:
                visit.form = await read_form(request)
            visit.design = last_seen.get(visit.slug)
            response = _at_once(handler, visit) or await get_running_loop().run_in_executor(
                threads, _guarded, handler, visit
            )
            if visit.design and not visit.previewing:
                last_seen[visit.slug] = visit.design
            return compressed(request, response)

        return respond

    async def refused(request: Request, error: Exception) -> Response:
        too_large = isinstance(error, HTTPException) and error.status_code == 413
        return notice(Visit(site, request), "too_large" if too_large else "not_found")

    async def failed(request: Request, error: Exception) -> Response:
        return try_again(getattr(request.state, "visit", None) or Visit(site, request), "fault")

    return Starlette(
        routes=[
            Route(path, endpoint(handler), methods=["GET", "POST"]) for path, handler in _HANDLERS.items()
        ],
        exception_handlers={HTTPException: refused, ClientDisconnect: refused, Exception: failed},
    )


def warm_up(site: Site) -> None:
    """Loads what the first participant would otherwise wait for."""
    from serendip.recommenders import lineup

    for language in available_languages():
        catalog(language)
        for template in (TEMPLATES / "survey").glob("*.html"):
            environment(language).get_template(f"survey/{template.name}")
    lineup.warm_up()
    with site.db.read() as connection:
        open_studies = connection.scalars(select(studies.c.id).where(studies.c.state == "open")).all()
    for study_id in open_studies:
        with suppress(SerendipError, OSError):  # one damaged study must not keep the others from serving
            shelf(launched_survey(site, study_id))


def _at_once(handler: Handler, visit: Visit) -> Response | None:
    """Reading a row of SQLite waits for nobody, and costs less than handing over to a thread."""
    if visit.site.db.is_sqlite and not visit.is_post and handler in (step, by_invitation):
        visit.must_be_quick = True
        with suppress(NeedsThreadError):
            return _guarded(handler, visit)
        visit.must_be_quick = False
    return None


def _guarded(handler: Handler, visit: Visit) -> Response:
    try:
        return handler(visit)
    except ForgedError:
        return notice(visit, "forged")
    except StalePreviewError:
        return notice(visit, "stale_preview")
    except NotFoundError:
        return notice(visit, "not_found")
    except (*OUTAGES, OSError):
        log.exception("a participant met an outage")
        return try_again(visit, "outage")
