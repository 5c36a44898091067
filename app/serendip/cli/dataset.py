"""Commands that import shops and build their models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from serendip.cli.console import progress_bar, say
from serendip.cli.reading import MappingOption, ReadOption, source_of
from serendip.errors import SerendipError

if TYPE_CHECKING:
    from serendip.datasets.dataset import Dataset
    from serendip.design.arms import ModelSettings
    from serendip.infra.site import Site

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True)
commands.add_typer(group, name="dataset", help="Import a shop's catalogue and clicks, and build its models.")

Name = Annotated[str, typer.Argument(metavar="DATASET", help="The dataset's name.")]
File = Annotated[Path, typer.Argument(exists=True, dir_okay=False, metavar="FILE")]


@group.command("import")
def import_(
    name: Name,
    clicks: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The click log.")],
    catalog: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Not needed if the log names its items.")
    ] = None,
    pictures: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A zip.")] = None,
    build: Annotated[bool, typer.Option(help="Build the model with the default settings.")] = True,
    read: ReadOption = None,
    mapping: MappingOption = None,
) -> None:
    """Import a catalogue and a click log, all or nothing. The same files again change nothing."""
    from serendip.accounts.actor import OPERATOR
    from serendip.datasets.importing import import_dataset
    from serendip.datasets.usage import is_launched
    from serendip.design.arms import ModelSettings
    from serendip.infra.site import open_site

    log = source_of(clicks, read, mapping, "clicks")
    items = source_of(catalog, read, mapping, "catalog") if catalog else None
    site = open_site()
    with progress_bar() as progress:
        dataset = import_dataset(site, OPERATOR, name, log, items, progress)
    for remark in dataset.contents.remarks:
        say(remark)
    print(_line(dataset))
    if build:
        _build(site, dataset, ModelSettings())
    if pictures and is_launched(site, dataset.id):
        say("A launched study uses this dataset, so its pictures stay as they are.")
    elif pictures:
        _add_pictures(site, dataset, pictures)


@group.command("list")
def list_() -> None:
    """List the datasets, newest first."""
    from serendip.accounts.actor import OPERATOR
    from serendip.datasets.dataset import list_datasets
    from serendip.datasets.models import list_models
    from serendip.datasets.precomputed import list_precomputed
    from serendip.infra.site import open_site

    site = open_site()
    for dataset in list_datasets(site, OPERATOR):
        built = [f"model {model.hash}" for model in list_models(site, dataset.id) if model.ready]
        files = [f"recommendations '{file.name}'" for file in list_precomputed(site, dataset.id)]
        print(_line(dataset), f"{dataset.pictures:,} pictures", *built, *files, sep=", ")


@group.command("build")
def build_(
    name: Name,
    alpha_per_day: Annotated[float | None, typer.Option(help="How fast a click's weight fades.")] = None,
    neighbours: Annotated[int | None, typer.Option(help="Kept for each user or item.")] = None,
    min_clickers: Annotated[int | None, typer.Option(help="That an item needs to be recommended.")] = None,
    co_clickers: Annotated[str | None, typer.Option(help="Ser-CF: auto, exact or a sample size.")] = None,
    seed: Annotated[int | None, typer.Option(help="Of that sample.")] = None,
) -> None:
    """Build a model, unless the one with these settings is there. What is not given is the default."""
    from pydantic import ValidationError

    from serendip.design.arms import ModelSettings
    from serendip.design.values import explain

    given = {
        "alpha_per_day": alpha_per_day,
        "neighbours": neighbours,
        "min_clickers": min_clickers,
        "co_clickers": co_clickers,
        "seed": seed,
    }
    try:
        settings = ModelSettings.model_validate(
            {key: value for key, value in given.items() if value is not None}
        )
    except ValidationError as error:
        raise SerendipError(explain(error)) from None
    _build(*_open(name), settings)


@group.command("pictures")
def pictures_(name: Name, file: File) -> None:
    """Add pictures from a zip. Each is named after its item's id, or as in the catalogue's image_url."""
    _add_pictures(*_open(name), file)


@group.command("recommendations")
def recommendations(
    name: Name,
    file: File,
    called: Annotated[str, typer.Option("--name", help="What a study's arm calls them.")],
    read: ReadOption = None,
    mapping: MappingOption = None,
) -> None:
    """Add precomputed recommendations: user_id, item_id and a rank or a score."""
    from serendip.accounts.actor import OPERATOR
    from serendip.datasets.precomputed import import_precomputed

    site, dataset = _open(name)
    source = source_of(file, read, mapping, "recommendations")
    with progress_bar() as progress:
        stored = import_precomputed(site, OPERATOR, dataset, called, source, progress)
    for remark in stored.remarks:
        say(remark)
    print(f"{stored.name}: {stored.rows:,} recommendations for {stored.users:,} users")


@group.command("delete")
def delete(
    name: Name,
    recommendations: Annotated[str | None, typer.Option(help="Delete only the ones of this name.")] = None,
) -> None:
    """Delete a dataset that no study uses, with its models and pictures."""
    from serendip.accounts.actor import OPERATOR
    from serendip.datasets.precomputed import delete_precomputed
    from serendip.datasets.tasks import HANDLERS
    from serendip.datasets.tidying import delete_dataset
    from serendip.jobs.running import run_now

    site, dataset = _open(name)
    if recommendations is None:
        run_now(site, delete_dataset(site, OPERATOR, dataset), HANDLERS)
    else:
        delete_precomputed(site, OPERATOR, dataset, recommendations)
    say(f"Deleted {recommendations or name}.")


def _open(name: str) -> tuple["Site", "Dataset"]:
    from serendip.datasets.dataset import load_dataset
    from serendip.infra.site import open_site

    site = open_site()
    return site, load_dataset(site, name)


def _line(dataset: "Dataset") -> str:
    found = dataset.contents
    return f"{dataset.name}: {found.items:,} items, {found.clicks:,} clicks by {found.users:,} users"


def _build(site: "Site", dataset: "Dataset", settings: "ModelSettings") -> None:
    from serendip.accounts.actor import OPERATOR
    from serendip.datasets.models import ensure_model

    with progress_bar() as progress:
        print(f"Model {ensure_model(site, dataset.id, settings, progress, OPERATOR).hash} is ready.")


def _add_pictures(site: "Site", dataset: "Dataset", file: Path) -> None:
    from serendip.accounts.actor import OPERATOR
    from serendip.datasets.pictures import import_pictures
    from serendip.tabular.options import Source

    with progress_bar() as progress:
        outcome = import_pictures(site, OPERATOR, dataset, Source(file), progress)
    for remark in outcome.remarks:
        say(remark)
    print(f"{outcome.items:,} of {dataset.contents.items:,} items got a picture.")
