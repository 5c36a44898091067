"""How a route that answers with a file is described."""

from collections.abc import Iterable
from typing import Any

from starlette.responses import Response


def a_file_in(media_types: Iterable[str]) -> dict[str, Any]:
    """Arguments for the route's decorator."""
    content: dict[str, Any] = {media_type.partition(";")[0]: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"description": "The file.", "content": content}}}
