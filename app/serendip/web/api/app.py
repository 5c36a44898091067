"""The API as an application. Each module of this package with a `router` is part of it."""

from importlib.metadata import version

from fastapi import Depends, FastAPI

from serendip.infra.site import Site
from serendip.web import api
from serendip.web.api.deps import BEARER
from serendip.web.api.errors import DOCUMENTED_ERRORS, handle_errors
from serendip.web.api.gate import PREFIX, Gate
from serendip.web.common import routers_in


def create_api(site: Site) -> FastAPI:
    app = FastAPI(
        title="Serendip API",
        version=version("serendip"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    for router in routers_in(api):
        app.include_router(router, prefix=PREFIX, dependencies=[Depends(BEARER)], responses=DOCUMENTED_ERRORS)
    handle_errors(app)
    app.add_middleware(Gate, site=site)
    return app
