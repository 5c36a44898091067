from starlette.applications import Starlette

from serendip.infra.site import Site


def create_survey(site: Site) -> Starlette:
    return Starlette()


def warm_up(site: Site) -> None:
    """Loads what the first participant would otherwise wait for."""
