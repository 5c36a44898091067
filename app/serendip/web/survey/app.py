"""The survey as an application, with a page in the participant's language for whatever goes wrong."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from sqlalchemy import select
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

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
from serendip.web.survey.running import Runner
from serendip.web.survey.visit import Visit, read_form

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
_QUICK = (step, by_invitation, by_link)


def create_survey(site: Site) -> ASGIApp:
    runner = Runner()
    # During an outage a study cannot be read, yet its page must still show inside the shop's frame.
    last_seen: dict[str, StudyDesign] = {}
    routes = [
        Route(path, _Endpoint(site, handler, runner, last_seen), methods=["GET", "POST"])
        for path, handler in _HANDLERS.items()
    ]
    return Router(routes, default=_Endpoint(site, partial(notice, reason="not_found"), runner, {}))


@dataclass(frozen=True)
class _Endpoint:
    site: Site
    handler: Handler
    runner: Runner
    last_seen: dict[str, StudyDesign]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit = Visit(self.site, Request(scope, receive))
        visit.design = self.last_seen.get(visit.slug)
        try:
            response = await self._respond(visit)
        except (HTTPException, ClientDisconnect):
            response = notice(visit, "too_large")
        except Exception:
            await try_again(visit, "fault")(scope, receive, send)
            raise
        await compressed(visit, response)(scope, receive, send)

    async def _respond(self, visit: Visit) -> Response:
        if visit.is_post:
            visit.form = await read_form(visit.request)
        may_be_slow = self.handler not in _QUICK or not visit.design or visit.design.has_outside_calls
        response = await self.runner.run(partial(_guarded, self.handler, visit), may_be_slow)
        if visit.design and not visit.previewing:
            self.last_seen[visit.slug] = visit.design
        return response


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
