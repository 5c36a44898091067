from fastapi import FastAPI

from serendip.infra.site import Site
from serendip.web import admin
from serendip.web.common import routers_in


def create_admin(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    for router in routers_in(admin):
        app.include_router(router, prefix="/admin")
    return app
