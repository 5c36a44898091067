"""The Jinja environment that pages are rendered in. Everything is escaped."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from serendip.resources import TEMPLATES
from serendip.web.assets import static_url


def create_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["static_url"] = static_url
    return environment
