"""The `serendip` command. Each module here has a `commands` group and imports heavy code inside them."""

import gc
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from serendip.cli.console import say
from serendip.errors import SerendipError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Run a user study of recommender algorithms: survey, experiment and report.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in iter_modules(__path__):
        if commands := getattr(import_module(f"{__name__}.{module.name}"), "commands", None):
            app.add_typer(commands)
    return app


def main() -> None:
    # Collecting among what imports create takes a fifth of a short command's time, and frees nothing.
    gc.set_threshold(50_000)
    try:
        build_app()(prog_name="serendip")
    except (SerendipError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    if "sqlalchemy" not in sys.modules:  # the last collection is what closes a database
        gc.freeze()
