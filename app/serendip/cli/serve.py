"""Commands that run the server and its workers."""

from typing import Annotated

import typer

commands = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 opens it to the network.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@commands.command("serve")
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes that answer requests.")] = 1,
) -> None:
    """Migrate the database, then serve the survey, the dashboard and the API."""
    from serendip.cli.serving import run_server
    from serendip.infra.site import open_site

    run_server(open_site(), host, port, workers)


@commands.command("worker")
def worker(supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run imports, model builds and reports. `serve` starts its own workers, so this is optional."""
    from serendip.worker.process import run_worker

    run_worker(supervised=supervised)
