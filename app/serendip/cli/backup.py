"""Commands that copy a whole installation and bring it back."""

from pathlib import Path
from typing import Annotated

import typer

from serendip.cli.console import progress_bar, say

commands = typer.Typer()


@commands.command("backup")
def backup(file: Annotated[Path, typer.Argument(help="The zip file to write. It holds the secret.")]) -> None:
    """Copy the database, secret, pictures and models to one file. The server may keep running."""
    from serendip.backup.archive import create_backup
    from serendip.errors import SerendipError
    from serendip.infra.settings import load_settings
    from serendip.infra.site import SECRET_FILE, open_site

    settings = load_settings()
    # A scheduled backup that runs in the wrong folder must fail, not save a new, empty installation.
    if not (settings.data_dir / SECRET_FILE).exists():
        raise SerendipError(
            f"There is no installation in {settings.data_dir.resolve()}. Set SERENDIP_DATA_DIR."
        )
    with progress_bar() as progress:
        create_backup(open_site(settings), file, progress)
    say(f"Wrote {file}. Keep it as private as the answers themselves.")


@commands.command("restore")
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")]) -> None:
    """Fill a new installation, on SQLite or Postgres, from a backup."""
    from serendip.backup.archive import restore_backup
    from serendip.infra.site import open_site

    with progress_bar() as progress:
        restore_backup(open_site(), file, progress)
    say("Restored. Start the server with `serendip serve`.")
