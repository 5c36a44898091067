"""Turns a template into a response: translated, and with the study's content policy."""

import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment
from starlette.responses import Response

from serendip.infra.site import Site
from serendip.translations import translate
from serendip.web.survey.languages import direction, own_name, written_price
from serendip.web.survey.visit import Visit
from serendip.web.templating import create_environment

_TINTS = 6
_MARKS = (b"\xfe", b"\xff")  # UTF-8 has no such bytes
_GZIP_WITH_SMALL_WINDOW = 16 + 12


@cache
def environment(language: str) -> Environment:
    """Each language has its own, so that macros can translate without being handed a context."""
    jinja = create_environment()
    jinja.globals |= {
        "_": partial(translate, language=language),
        "language": language,
        "direction": direction(language),
        "own_name": own_name,
    }
    filters: dict[str, Callable[..., Any]] = {
        "paragraphs": lambda text: re.split(r"\n\s*\n", text.replace("\r", "").strip()),
        "price": lambda card: written_price(card.price, card.currency, language),
        "tint": lambda text: zlib.crc32(text.encode()) % _TINTS,
    }
    jinja.filters |= filters
    return jinja


def address(path: str, query: Iterable[tuple[str, str]] = ()) -> str:
    return f"{path}?{text}" if (text := urlencode(list(query))) else path


def own_path(visit: Visit) -> str:
    return quote(visit.request.scope["path"])


def redirect(url: str) -> Response:
    return Response(status_code=303, headers={"location": url})


def render(visit: Visit, name: str, status: int = 200, *, links_out: bool = False, **values: Any) -> Response:
    """`links_out` lets a form lead on to the shop, whose own redirects cannot be known."""
    language, path = visit.language, own_path(visit)
    kept = [(key, value) for key, value in visit.query.multi_items() if key != "lang"]
    # A link cannot send a form again, so the page that holds unsent answers offers no other language.
    others = () if visit.is_post else [other for other in visit.languages if other != language]
    defaults = {"step": name, "path": path, "progress": None, "withdraw_path": None, "preview": None}
    html = (
        environment(language)
        .get_template(f"survey/{name}.html")
        .render(
            defaults | values, switches=[(other, address(path, [*kept, ("lang", other)])) for other in others]
        )
    )
    return Response(html, status, {"content-security-policy": _policy(visit, links_out)}, "text/html")


def reusing(visit: Visit, page: Hashable, own: Sequence[str], draw: Callable[[], Response]) -> Response:
    """Draws a page once for all who share it. `own` are the random strings in which their copies differ."""
    if page is None or visit.request.scope["query_string"]:
        return draw()
    kept, marked = _kept(visit.site, page, visit.language), list(zip(_MARKS, own, strict=False))
    if not kept:
        drawn = draw()
        html = bytes(drawn.body)
        for mark, text in marked:
            html = html.replace(text.encode(), mark)
        kept.append((html, drawn.headers["content-security-policy"]))
    html, policy = kept[0]
    for mark, text in marked:
        html = html.replace(mark, text.encode())
    return Response(html, 200, {"content-security-policy": policy}, "text/html")


@lru_cache(maxsize=2048)
def _kept(site: Site, page: Hashable, language: str) -> list[tuple[bytes, str]]:
    return []


def compressed(visit: Visit, response: Response) -> Response:
    if response.body and "gzip" in visit.header(b"accept-encoding"):
        response.body = zlib.compress(response.body, 1, _GZIP_WITH_SMALL_WINDOW)
        response.headers["content-length"] = str(len(response.body))
        response.raw_headers += [(b"content-encoding", b"gzip"), (b"vary", b"accept-encoding")]
    return response


def _policy(visit: Visit, links_out: bool) -> str:
    design = visit.design
    pictures = design.presentation.picture_origins if design else ()
    framers = design.recruiting.embed_origins if design else ()
    sources = {
        "default-src": ["'none'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:", *pictures],
        "form-action": ["'self'", "https:", "http:"] if links_out else ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'self'"] if visit.previewing else framers or ["'none'"],
    }
    return "; ".join(" ".join((directive, *allowed)) for directive, allowed in sources.items())
