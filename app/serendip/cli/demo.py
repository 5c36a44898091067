"""The command that shows the whole product on made-up data."""

import typer

from serendip.cli.console import progress_bar
from serendip.cli.serve import Host, Port

commands = typer.Typer()


@commands.command("demo")
def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Create a generated shop, an open study and one with simulated responses, once; then serve them."""
    from serendip.cli.serving import run_server
    from serendip.demo import OPEN_STUDY, SIMULATED_STUDY
    from serendip.demo.setup import create_demo
    from serendip.infra.site import open_site

    site = open_site()
    with progress_bar() as progress:
        create_demo(site, progress)
    links = {
        "Take the survey": f"/s/{OPEN_STUDY}",
        "Simulated results, once signed in": f"/admin/studies/{SIMULATED_STUDY}",
    }
    run_server(site, host, port, links=links)
