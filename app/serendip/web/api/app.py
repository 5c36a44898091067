"""The API as an application. Each module of this package with a `router` is part of it."""

from importlib.metadata import version

from fastapi import Depends, FastAPI

from serendip.infra.site import Site
from serendip.web import api
from serendip.web.api.deps import BEARER, refuse_unknown_parameters
from serendip.web.api.errors import DOCUMENTED_ERRORS, handle_errors
from serendip.web.api.gate import PREFIX, Gate
from serendip.web.api.idempotency import Idempotency
from serendip.web.api.reference import reference_page
from serendip.web.common import routers_in

_DESCRIPTION = """\
Whatever the dashboard does, this API does. Send a token with each request, as `Authorization: Bearer TOKEN`.
Make one in the dashboard or with `serendip token create`.

Every failure has the body `{"error": {"code": "not_found", "message": "..."}}`. After a 503, send the same
request again. Times are ISO 8601 with a zone, and ids of users and items are text.

`PUT` and `DELETE` are safe to repeat. A `POST` is too when it has an `Idempotency-Key` header: for 24 hours,
the same key and request are not carried out a second time."""


def create_api(site: Site) -> FastAPI:
    app = FastAPI(
        title="Serendip API",
        version=version("serendip"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    checks = [Depends(BEARER), Depends(refuse_unknown_parameters)]
    for router in routers_in(api):
        app.include_router(router, prefix=PREFIX, dependencies=checks, responses=DOCUMENTED_ERRORS)
    app.add_route("/api/docs", reference_page, include_in_schema=False)
    handle_errors(app)
    app.add_middleware(Idempotency, site=site)
    app.add_middleware(Gate, site=site)
    return app
