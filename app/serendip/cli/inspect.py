"""`serendip inspect`: how a file would be read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from serendip.cli.reading import MappingOption, ReadOption, source_of

if TYPE_CHECKING:
    from serendip.tabular.preview import Preview

commands = typer.Typer()

_SHOWN_ROWS = 3


@commands.command("inspect")
def inspect(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    kind: Annotated[
        Literal["catalog", "clicks", "orders", "recommendations", "responses"] | None,
        typer.Option(
            "--as", help="What the file is; orders are a log with no catalogue. Default: by its columns."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the preview as JSON.")] = False,
    read: ReadOption = None,
    mapping: MappingOption = None,
) -> None:
    """Show how a file would be read. Exits with 1 if a question or a fault stands in the way."""
    from serendip.tabular.preview import likeliest_kind, preview

    kind = kind or likeliest_kind(source_of(file, read, mapping))
    found = preview(source_of(file, read, mapping, "clicks" if kind == "orders" else kind), kind)
    print(found.model_dump_json(indent=2) if as_json else "\n".join(map(_printable, _lines(found))))
    if not found.ready:
        raise typer.Exit(1)


def _lines(found: "Preview") -> list[str]:
    layout = {
        "Read as": found.kind,
        "Format": found.format,
        "Encoding": found.encoding,
        "Separator": found.separator and repr(found.separator),
        "Sheet": found.sheet,
        "Header": found.header_row and f"row {found.header_row}",
    }
    lines = [f"{name:<10} {value}" for name, value in layout.items() if value]
    if found.headings:
        lines += ["", f"{'Column':<42} {'Field':<20} First values"]
    for at, heading in enumerate(found.headings):
        fields = ", ".join(match.field for match in found.matches if match.column == heading)
        values = " | ".join(row[at][:24] for row in found.rows[:_SHOWN_ROWS])
        shown = heading if len(heading) <= 42 else f"{heading[:14]}…{heading[-27:]}"
        lines.append(f"{shown:<42} {fields or '-':<20} {values}")
    lines += ["", *found.notes, *(question.with_hint() for question in found.questions)]
    return [
        *lines,
        found.problem or ("Ready to read." if found.ready else "Answer these, and inspect it again."),
    ]


def _printable(line: str) -> str:
    """A file's control characters must not reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
