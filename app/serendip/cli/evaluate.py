"""`serendip evaluate`: algorithms compared offline, on the latest clicks of a log."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from serendip.cli import recommend as shared
from serendip.cli.console import progress_bar, say
from serendip.cli.reading import MappingOption, ReadOption, source_of
from serendip.errors import SerendipError
from serendip.progress import portion

if TYPE_CHECKING:
    from serendip.design.arms import Arm

commands = typer.Typer()


@commands.command("evaluate")
def evaluate(
    clicks: shared.ClicksOption,
    catalog: shared.CatalogOption = None,
    algorithms: Annotated[
        list[shared.BuiltIn] | None, typer.Option("--algorithm", help="Repeats. By default, all of them.")
    ] = None,
    plugins: Annotated[
        list[str] | None,
        typer.Option("--plugin", metavar="NAME[,KEY=VALUE...]", help="An installed plug-in; repeats."),
    ] = None,
    precomputed: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="Recommendations made from the clicks before the split."
        ),
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="A recommendation service. It is sent users' clicks.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="Items for each user.")] = 10,
    hold_out: Annotated[
        float, typer.Option(min=0.001, max=0.9, help="The latest share of the clicks.")
    ] = 0.2,
    split_at: Annotated[
        datetime | None, typer.Option(help="Hold out the clicks from this UTC time on.")
    ] = None,
    users: Annotated[int, typer.Option(min=1, help="Test at most this many, drawn with the seed.")] = 2000,
    as_json: shared.JsonOption = False,
    curiosity: shared.CuriosityOption = 0.5,
    changes: shared.SettingOption = None,
    read: ReadOption = None,
    mapping: MappingOption = None,
) -> None:
    """Compare algorithms offline: train on the earlier clicks and test on the later ones."""
    from tempfile import TemporaryDirectory

    from serendip.recommenders import evaluation
    from serendip.recommenders.arms.file import store_precomputed
    from serendip.recommenders.arms.http import host_and_port
    from serendip.recommenders.lineup import Sources

    arms = _arms(algorithms or list(shared.BuiltIn), plugins or [], precomputed, url)
    settings, protocol = (
        shared.settings_from(changes),
        evaluation.Protocol(top, hold_out, split_at, users, curiosity),
    )
    hosts = [host_and_port(url)] if url else []
    with TemporaryDirectory(ignore_cleanup_errors=True) as name, progress_bar() as progress:
        folder = Path(name)
        if precomputed:
            from serendip.tabular.recommendations import read_recommendations

            source = source_of(precomputed, read, mapping, role="recommendations")
            store_precomputed(read_recommendations(source), folder / "file")
        shop = shared.shop_from(clicks, catalog, read, mapping, portion(progress, 0, 0.1))
        sources, rest = Sources(folder.joinpath, hosts), portion(progress, 0.1, 1)
        result = evaluation.evaluate(
            shop.catalog, shop.clicks, arms, settings, protocol, sources, folder / "model", rest
        )
    shared.say_if_sampled(result["model"])
    if as_json:
        print(json.dumps(result, indent=1))
    else:
        _print_table(result)


def _arms(
    algorithms: list[shared.BuiltIn], plugins: list[str], file: Path | None, url: str | None
) -> "list[Arm]":
    from pydantic import ValidationError

    from serendip.design.arms import Arm
    from serendip.design.values import explain

    arms: list[dict[str, Any]] = [{"name": each.value, "algorithm": each.value} for each in algorithms]
    for text in plugins:
        name, *options = text.split(",")
        values = {key: _literal(value) for key, _, value in (option.partition("=") for option in options)}
        arms.append(
            {"name": "plugin", "label": text, "algorithm": "plugin", "plugin": name, "options": values}
        )
    if file:
        arms.append({"name": "file", "algorithm": "file", "file": "file"})
    if url:
        arms.append({"name": "http", "algorithm": "http", "url": url})
    try:
        return [Arm.model_validate(arm | {"timeout_seconds": 10}) for arm in arms]
    except ValidationError as error:
        raise SerendipError(explain(error)) from None


def _literal(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _print_table(result: dict[str, Any]) -> None:
    print(
        f"Top {result['top']} for {result['users']:,} users. Trained on {result['training_clicks']:,} clicks "
        f"before {result['split_at']}; {result['held_out_clicks']:,} held out.\n"
    )
    columns = [name for name in next(iter(result["arms"].values())) if name != "failures"]
    rows = [
        (arm, *("-" if values[name] is None else f"{values[name]:.4f}" for name in columns))
        for arm, values in result["arms"].items()
    ]
    shared.print_columns([("arm", *columns), *rows])
    for arm, values in result["arms"].items():
        for reason, count in values["failures"].items():
            say(f"{arm} failed for {count:,} users ({reason}); they count as misses.")
