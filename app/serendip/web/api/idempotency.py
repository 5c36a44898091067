"""`Idempotency-Key`: a write that is sent again with the same key is not done again."""

import hashlib
from datetime import timedelta
from typing import Any

from anyio import to_thread
from sqlalchemy import Row, delete, select, update
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.infra.tables import idempotency_keys as keys
from serendip.web.api.errors import error_response, respond_to

KEPT_FOR = timedelta(hours=24)

# By the tag of the route. A reply with a secret or a participant's data is never stored: fieldwork is
# harmless to repeat by its nature, and whatever is not named here refuses a repeat.
_REPLAYED = {"Studies", "Datasets", "Reports", "Analyses", "Lottery"}
_HARMLESS_TO_REPEAT = {"Fieldwork", "Survey", "Responses"}


class Idempotency:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        key = request.headers.get("idempotency-key")
        if not key or request.method != "POST" or "actor" not in scope.get("state", {}):
            return await self._app(scope, receive, send)
        # An upload is too large to hold here, and its boundary differs each time that it is sent.
        is_upload = request.headers.get("content-type", "").startswith("multipart/")
        try:
            body = b"" if is_upload else await request.body()
        except HTTPException as error:
            return await (await respond_to(request, error))(scope, receive, send)
        digest = self._site.signer.digest
        key = digest("idempotency", f"{request.headers['authorization']}\n{key}")
        asked = digest(
            "idempotency", f"{scope['path']!a}{scope['query_string']!r}{hashlib.sha256(body).hexdigest()}"
        )
        if earlier := await to_thread.run_sync(self._claim, key, asked):
            return await _answer_repeat(earlier, asked)(scope, receive, send)
        return await self._run_once(key, scope, receive if is_upload else _replaying(body, receive), send)

    async def _run_once(self, key: str, scope: Scope, receive: Receive, send: Send) -> None:
        # The reply is held back until it is stored, so a repeat never finds the key half done.
        held: list[Message] = []

        async def hold(message: Message) -> None:
            held.append(message)

        try:
            await self._app(scope, receive, hold)
        finally:
            tags = set(getattr(scope.get("route"), "tags", ()))
            status = held[0]["status"] if held else 500
            body = b"".join(message.get("body", b"") for message in held)
            done = status < 400 and not tags & _HARMLESS_TO_REPEAT
            await to_thread.run_sync(
                self._settle, key, status if done else None, body if tags & _REPLAYED else None
            )
        for message in held:
            await send(message)

    def _claim(self, key: str, asked: str) -> Row[Any] | None:
        """The earlier use of the key, if there was one."""
        claim = self._site.db.upsert(keys).values(key_digest=key, request_digest=asked, created_at=now())
        with self._site.db.write() as connection:
            connection.execute(delete(keys).where(keys.c.created_at < now() - KEPT_FOR))
            if connection.scalar(claim.on_conflict_do_nothing().returning(keys.c.key_digest)):
                return None
            return connection.execute(select(keys).where(keys.c.key_digest == key)).first()

    def _settle(self, key: str, status: int | None, body: bytes | None) -> None:
        change = update(keys).values(status=status, body=body) if status else delete(keys)
        with self._site.db.write() as connection:
            connection.execute(change.where(keys.c.key_digest == key))


def _answer_repeat(earlier: Row[Any], asked: str) -> Response:
    if earlier.request_digest != asked:
        return error_response(422, "This Idempotency-Key was used for a different request.")
    if earlier.status is None:
        return error_response(
            409, "The first request with this Idempotency-Key is still running, or was cut off."
        )
    if earlier.body is None:
        return error_response(
            409, "This request was already done. Its reply was confidential, so it was not kept."
        )
    return Response(earlier.body, earlier.status, {"idempotent-replayed": "true"}, "application/json")


def _replaying(body: bytes, receive: Receive) -> Receive:
    pending = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return pending.pop() if pending else await receive()

    return receive_again
