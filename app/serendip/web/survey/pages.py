"""Turns a template into a response: translated, compressed, and with the study's content policy."""

import gzip
import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any
from urllib.parse import quote, urlencode
from zlib import crc32

from jinja2 import Environment
from starlette.responses import Response

from serendip.translations import translate
from serendip.web.survey.languages import direction, own_name, written_price
from serendip.web.survey.visit import Visit
from serendip.web.templating import create_environment

_TINTS = 6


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
        "tint": lambda text: crc32(text.encode()) % _TINTS,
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
    headers = {"content-security-policy": _policy(visit, links_out), "vary": "accept-encoding"}
    body = html.encode()
    if "gzip" in visit.request.headers.get("accept-encoding", ""):
        body, headers["content-encoding"] = gzip.compress(body, 3, mtime=0), "gzip"
    return Response(body, status, headers, "text/html")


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
