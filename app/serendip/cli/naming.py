"""What the commands that name a study share."""

from typing import TYPE_CHECKING, Annotated

import typer

from serendip.cli.console import say

if TYPE_CHECKING:
    from serendip.infra.site import Site
    from serendip.studies.study import Study

Slug = Annotated[str, typer.Argument(metavar="STUDY", help="The study's short name, as in its link.")]


def open_study(slug: str) -> tuple["Site", "Study"]:
    from serendip.infra.site import open_site
    from serendip.studies.study import load_study

    site = open_site()
    study = load_study(site, slug)
    if study.simulated:
        say("This study's responses are simulated.")
    return site, study
