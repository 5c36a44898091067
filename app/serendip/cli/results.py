"""`serendip export` and `serendip report`: a study's responses and its report, as files."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from serendip.cli.analyze import Outliers, text_of
from serendip.cli.console import progress_bar, say
from serendip.cli.naming import Slug, open_study
from serendip.errors import SerendipError
from serendip.report.media import FORMATS

if TYPE_CHECKING:
    from serendip.infra.site import Site
    from serendip.results.downloads import Attempt

commands = typer.Typer()


@commands.command("export")
def export(
    study: Slug,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file: .csv, .xlsx, .sav or .parquet.")],
    identities: Annotated[bool, typer.Option("--identities", help="Add shop and panel ids.")] = False,
    codebook: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write the codebook, as .csv.")
    ] = None,
) -> None:
    """Write a study's responses, one row for each person who consented."""
    from serendip.accounts.actor import OPERATOR
    from serendip.results.columns import codebook_columns
    from serendip.results.downloads import exported_responses
    from serendip.tabular.codebook import codebook_csv
    from serendip.tabular.export import ExportFormat

    format = _format_of(out, get_args(ExportFormat))
    if codebook and _format_of(codebook, ["csv"]) and codebook.resolve() == out.resolve():
        raise SerendipError("The responses and the codebook need different names.")
    site, found = open_study(study)
    _save(site, exported_responses(site, OPERATOR, found, format, identify=identities), out)
    if codebook:
        codebook.write_bytes(codebook_csv(found.design, codebook_columns(site, found)))


@commands.command("report")
def report(
    study: Slug,
    out: Annotated[list[Path], typer.Option(dir_okay=False, help=f"As .{', .'.join(FORMATS)}. Repeats.")],
    model: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="In lavaan syntax.")] = None,
    moderator: Annotated[str | None, typer.Option(help="A scale or item.")] = None,
    outliers: Annotated[Outliers | None, typer.Option(help="Keep outliers, or drop them by a rule.")] = None,
    minimum_seconds: Annotated[float | None, typer.Option(help="Leave out faster responses.")] = None,
    bootstrap: Annotated[int | None, typer.Option(min=0, help="Bootstrap samples.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The bootstrap's seed.")] = None,
) -> None:
    """Write the report on a study's responses so far. It lists any option as a departure from the plan."""
    from serendip.accounts.actor import OPERATOR
    from serendip.results.downloads import stored_report
    from serendip.results.plans import with_changes
    from serendip.results.reports import load_report, request_report

    formats = {path: _format_of(path, FORMATS) for path in out}
    screening = _given(outliers=outliers and outliers.value, minimum_seconds=minimum_seconds)
    changes = _given(model=model and text_of(model), moderator=moderator, bootstrap=bootstrap, seed=seed)
    site, found = open_study(study)
    plan = with_changes(found.design, changes | {"screening": screening}).analysis
    asked = request_report(
        site, OPERATOR, found, plan, keep=plan != found.design.analysis, first_format=formats[out[0]]
    )
    for path, format in formats.items():
        _save(site, stored_report(site, OPERATOR, asked, format), path)
    contents = load_report(site, found, asked.id).contents()
    for warning in contents["warnings"]:
        say(f"Warning: {warning}")
    for finding in contents["findings"]:
        typer.echo(f"- {finding}".encode())


def _given(**choices: Any) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if value is not None}


def _format_of(path: Path, formats: Sequence[str]) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in formats:
        raise SerendipError(f"The name {path.name} must end in one of .{', .'.join(formats)}.")
    if not path.parent.is_dir():
        raise SerendipError(f"The folder {path.parent} does not exist.")
    return format


def _save(site: "Site", attempt: "Attempt", path: Path) -> None:
    from serendip.infra.files import whole_file
    from serendip.jobs.running import run_now
    from serendip.results.storage import Pending
    from serendip.results.tasks import HANDLERS

    with progress_bar() as progress:
        while isinstance(outcome := attempt(), Pending):
            run_now(site, outcome.job_id, HANDLERS, progress)
    with outcome.file as made, whole_file(path) as partial, partial.open("wb") as copy:
        shutil.copyfileobj(made, copy)
    say(f"Wrote {path}")
