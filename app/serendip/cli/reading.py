"""The options of every command that reads a table."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from serendip.errors import SerendipError

if TYPE_CHECKING:
    from serendip.tabular.options import Source

_ROLES = ("catalog", "clicks", "recommendations", "responses")

ReadOption = Annotated[
    list[str] | None,
    typer.Option(
        "--read",
        metavar="KEY=VALUE",
        help="How to read the file, where it does not say itself; repeats. Keys: encoding, separator, "
        "decimal, sheet, header_row, date_order, time_unit, time_zone, columns.FIELD, values.FIELD.VALUE, "
        "missing, rec_diversity, behaviours. Put catalog. or clicks. in front to reach that file only.",
    ),
]
MappingOption = Annotated[
    Path | None,
    typer.Option("--mapping", exists=True, dir_okay=False, help="The same choices as a JSON file."),
]


def source_of(path: Path, read: list[str] | None, mapping: Path | None, role: str = "responses") -> "Source":
    from serendip.tabular.options import ReadOptions, Source

    answers = []
    for setting in read or ():
        key, _, value = setting.rpartition("=") if "values." in setting else setting.partition("=")
        if not key or not value:
            raise SerendipError(f"--read takes KEY=VALUE, such as date_order=dmy, not '{setting}'.")
        key = key.removeprefix(f"{role}.")
        if key.partition(".")[0] not in _ROLES:
            answers.append((key, value))
    return Source(path, ReadOptions.checked(_saved_choices(mapping, role)).answered(answers))


def _saved_choices(mapping: Path | None, role: str) -> dict[str, object]:
    try:
        saved = json.loads(mapping.read_bytes()) if mapping else {}
    except (ValueError, RecursionError) as error:
        raise SerendipError(f"{mapping} is not JSON: {error}") from None
    if not isinstance(saved, dict) or not isinstance(own := saved.get(role, {}), dict):
        raise SerendipError(f'{mapping} must hold a JSON object, such as {{"date_order": "dmy"}}.')
    return {key: value for key, value in saved.items() if key not in _ROLES} | own
