"""`serendip recommend`: recommendations straight from files."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from serendip.cli.console import progress_bar, say
from serendip.cli.reading import MappingOption, ReadOption, source_of
from serendip.errors import SerendipError
from serendip.progress import Progress, portion

if TYPE_CHECKING:
    from serendip.design.arms import ModelSettings
    from serendip.tabular.shop import Shop

commands = typer.Typer()


class BuiltIn(StrEnum):
    hot = "hot"
    rel_cf = "rel_cf"
    nov_cf = "nov_cf"
    ser_cf = "ser_cf"
    random = "random"
    adaptive = "adaptive"


ClicksOption = Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The click log.")]
CatalogOption = Annotated[
    Path | None,
    typer.Option(
        exists=True, dir_okay=False, help="The catalogue, unless the log names its products itself."
    ),
]
SettingOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="A model setting (alpha_per_day, neighbours, min_clickers, co_clickers, seed); repeats.",
    ),
]
CuriosityOption = Annotated[float, typer.Option(min=0, max=1, help="For the adaptive arm, from 0 to 1.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


@commands.command("recommend")
def recommend(
    clicks: ClicksOption,
    algorithm: Annotated[BuiltIn, typer.Option(case_sensitive=False)],
    users: Annotated[list[str], typer.Option("--user", help="A user of the log; repeats.")],
    catalog: CatalogOption = None,
    top: Annotated[int, typer.Option(min=1, max=1_000_000, help="Items for each user.")] = 1,
    unfiltered: Annotated[
        bool, typer.Option("--unfiltered", help="The bare equations: no rule on clickers or categories.")
    ] = False,
    as_json: JsonOption = False,
    curiosity: CuriosityOption = 0.5,
    changes: SettingOption = None,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="By default, all cores.")] = None,
    read: ReadOption = None,
    mapping: MappingOption = None,
) -> None:
    """Recommend items to users of a click log, with no database."""
    from serendip.recommenders.arms.base import Request
    from serendip.recommenders.arms.built_in import BUILT_IN
    from serendip.recommenders.build import model_in_memory

    settings = settings_from(changes)
    with progress_bar() as progress:
        shop = shop_from(clicks, catalog, read, mapping, portion(progress, 0, 0.3))
        _require_users(shop, users)
        building = portion(progress, 0.3, 1)
        model = model_in_memory(
            shop.catalog, shop.clicks, settings, building, threads=threads, algorithms=[algorithm]
        )
    say_if_sampled(model.record)
    recommender = BUILT_IN[algorithm](model, filtered=not unfiltered)
    picks = {user: recommender.recommend(Request(model.history(user), top, curiosity)) for user in users}
    for user in (user for user in picks if not picks[user]):
        say(f"{algorithm} has nothing to recommend to the user '{user}'.")
    if as_json:
        print(json.dumps({user: [pick._asdict() for pick in picks[user]] for user in picks}, indent=1))
        return
    names = dict(zip(shop.catalog["item_id"].to_pylist(), shop.catalog["name"].to_pylist(), strict=True))
    rows = [(user, item, f"{score:.6g}", names[item]) for user in picks for item, score in picks[user]]
    print_columns([("user", "item_id", "score", "name"), *rows])


def settings_from(changes: list[str] | None) -> "ModelSettings":
    from pydantic import ValidationError

    from serendip.design.arms import ModelSettings
    from serendip.design.values import explain

    try:
        return ModelSettings.model_validate(dict(change.partition("=")[::2] for change in changes or ()))
    except ValidationError as error:
        raise SerendipError(f"--set {explain(error)}") from None


def shop_from(
    clicks: Path, catalog: Path | None, read: list[str] | None, mapping: Path | None, progress: Progress
) -> "Shop":
    from serendip.tabular.shop import read_shop

    items = source_of(catalog, read, mapping, role="catalog") if catalog else None
    shop = read_shop(source_of(clicks, read, mapping, role="clicks"), items, progress)
    for sentence in shop.summary:
        say(sentence)
    return shop


def say_if_sampled(record: dict[str, Any]) -> None:
    if (ser_cf := record.get("ser_cf")) and not ser_cf["exact"]:
        say(
            f"Ser-CF sampled {ser_cf['co_clickers']} co-clickers. It picks what the exact one would for "
            f"{ser_cf['agreement']:.1%} of {ser_cf['users_checked']} users checked."
        )


def print_columns(rows: list[tuple[str, ...]]) -> None:
    """Aligned, with a catalogue's control characters kept from the terminal."""
    shown = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _require_users(shop: "Shop", users: list[str]) -> None:
    """Before the build, which can take minutes."""
    import pyarrow.compute as pc

    from serendip.tabular.arrays import texts, whole

    known = pc.is_in(texts(users), whole(shop.clicks["user_id"]).dictionary).to_pylist()
    if not all(known):
        raise SerendipError(f"The user '{users[known.index(False)]}' has no clicks in the log.")
