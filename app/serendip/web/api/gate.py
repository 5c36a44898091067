"""The token check. It comes before routing, so no route can forget it and no stranger's body is read."""

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from serendip.accounts.tokens import actor_for_token
from serendip.infra.site import Site
from serendip.web.api.errors import error_response
from serendip.web.guards import allow_upload

PREFIX = "/api/v1"


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(PREFIX):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        actor = None
        if scheme.lower() == "bearer":
            actor = await to_thread.run_sync(actor_for_token, self._site, token.strip())
        if actor is None:
            return await error_response(401, headers={"www-authenticate": "Bearer"})(scope, receive, send)
        scope.setdefault("state", {})["actor"] = actor
        if "write" in actor.scopes and headers.get("content-type", "").startswith("multipart/form-data"):
            allow_upload(scope, self._site.settings)
        return await self._app(scope, receive, send)
