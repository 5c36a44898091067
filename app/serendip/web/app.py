"""The whole site as one ASGI application."""

import gc
import logging

from sqlalchemy import select
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from serendip.infra.database import OUTAGES
from serendip.infra.logs import configure_logging
from serendip.infra.site import Site, open_site
from serendip.web.admin.app import create_admin
from serendip.web.api.app import create_api
from serendip.web.assets import asset_routes
from serendip.web.guards import Guards
from serendip.web.survey.app import create_survey, warm_up

log = logging.getLogger(__name__)


def create_app(site: Site) -> ASGIApp:
    """The survey, the dashboard and the API are separate applications, each with its own error pages."""
    api = create_api(site)
    by_first_segment: dict[str, ASGIApp] = {
        "s": create_survey(site),
        "admin": create_admin(site),
        "api": api,
        "openapi.json": api,
    }
    rest = _create_rest(site)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        first_segment = scope.get("path", "")[1:].partition("/")[0]
        await by_first_segment.get(first_segment, rest)(scope, receive, send)

    return Guards(dispatch, site.settings)


def serving_app() -> ASGIApp:
    """What each server process runs."""
    site = open_site()
    configure_logging(site.settings.log_level)
    app = create_app(site)
    warm_up(site)
    gc.freeze()  # what start-up made lives for ever, so collections need not walk it
    return app


def _create_rest(site: Site) -> Starlette:
    def health(request: Request) -> Response:
        try:
            with site.db.read() as connection:
                connection.execute(select(1))
        except OUTAGES:
            return PlainTextResponse("The database is out of reach.", 503)
        return PlainTextResponse("ok")

    return Starlette(
        routes=[
            *asset_routes(site),
            Route("/healthz", health),
            Route("/", RedirectResponse("/admin", 303), methods=["GET"]),
            Route("/robots.txt", PlainTextResponse("User-agent: *\nDisallow: /\n"), methods=["GET"]),
        ]
    )
