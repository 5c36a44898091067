"""Static files and stored pictures, cached for good because their addresses change with their content."""

import gzip
import hashlib
import mimetypes
import re
from dataclasses import dataclass
from functools import cache

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from serendip.infra.site import Site
from serendip.resources import STATIC

_FOR_GOOD = {"cache-control": "public, max-age=31536000, immutable"}
_PICTURE_NAME = re.compile(r"[0-9a-f]{16,64}(-[a-z0-9]+)?\.(webp|jpg|png)")
_PICTURE_TYPES = {"webp": "image/webp", "jpg": "image/jpeg", "png": "image/png"}


@dataclass(frozen=True)
class _Asset:
    body: bytes
    compressed: bytes
    version: str


@cache
def _names() -> frozenset[str]:
    return frozenset(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*") if path.is_file())


@cache
def _asset(name: str) -> _Asset:
    body = (STATIC / name).read_bytes()
    return _Asset(body, gzip.compress(body, mtime=0), hashlib.sha256(body).hexdigest()[:10])


def static_url(name: str) -> str:
    return f"/static/{name}?v={_asset(name).version}"


def asset_routes(site: Site) -> list[Route]:
    pictures = site.folder("pictures")

    async def static_file(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in _names():
            raise HTTPException(404)
        asset, media_type = _asset(name), mimetypes.guess_type(name)[0]
        headers = {**_FOR_GOOD, "vary": "accept-encoding"}
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(asset.compressed, 200, {**headers, "content-encoding": "gzip"}, media_type)
        return Response(asset.body, 200, headers, media_type)

    async def picture(request: Request) -> Response:
        name = _PICTURE_NAME.fullmatch(request.path_params["name"])
        if not name or not (pictures / name[0]).is_file():
            raise HTTPException(404)
        return FileResponse(pictures / name[0], headers=_FOR_GOOD, media_type=_PICTURE_TYPES[name[2]])

    return [Route("/static/{name:path}", static_file), Route("/pictures/{name}", picture)]
