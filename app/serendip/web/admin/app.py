"""The dashboard as an application. Each module of this package with a `router` is part of it."""

from fastapi import Depends, FastAPI

from serendip.infra.site import Site
from serendip.web import admin
from serendip.web.admin.errors import handle_errors
from serendip.web.admin.gate import Gate, check_request
from serendip.web.common import routers_in


def create_admin(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    for router in routers_in(admin):
        app.include_router(router, prefix="/admin", dependencies=[Depends(check_request)])
    handle_errors(app)
    app.add_middleware(Gate, site=site)
    return app
