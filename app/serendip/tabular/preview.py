"""How a file would be read, and what must be answered first, as data from which a form can be drawn."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Literal

from serendip.design.paper import paper_design
from serendip.design.study import StudyDesign
from serendip.design.values import Value
from serendip.errors import SerendipError, TooLargeError
from serendip.tabular.options import Question, Source, UnclearFileError

if TYPE_CHECKING:
    from serendip.tabular.table import Table

Kind = Literal["catalog", "clicks", "orders", "recommendations", "responses"]
"""Orders are a log that comes without a catalogue."""

PREVIEW_ROWS = 200_000
_SHOWN_ROWS, _SHOWN_CHARACTERS = 10, 200


class Match(Value):
    field: str
    label: str
    required: bool
    column: str | None


class Preview(Value):
    kind: str
    format: str = ""
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header_row: int = 0
    headings: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    matches: tuple[Match, ...] = ()
    questions: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()
    problem: str | None = None
    """A fault that no answer to a question mends."""

    @property
    def ready(self) -> bool:
        return not self.questions and not self.problem


def preview(source: Source, kind: Kind, design: StudyDesign | None = None) -> Preview:
    """Tries the first rows of a long file only. Raises if the file cannot be opened at all."""
    design = design or paper_design(tipi=True)
    found = Preview(kind=kind)
    try:
        with _opened(source, kind, design) as table:
            found = _layout(table, kind)
            table.row_limit = PREVIEW_ROWS
            return found.model_copy(update={"notes": tuple(_trial(table, kind, design))})
    except UnclearFileError as unclear:
        return found.model_copy(update={"questions": unclear.questions})
    except SerendipError as error:
        if not found.format or isinstance(error, TooLargeError):
            raise
        return found.model_copy(update={"problem": str(error)})


def likeliest_kind(source: Source, design: StudyDesign | None = None) -> Kind:
    """The kind of which the file has the greatest share of the required columns; failing that, responses."""
    shares: dict[Kind, float] = {}
    kinds: tuple[Kind, ...] = ("orders", "catalog", "responses", "recommendations")
    for kind in kinds:
        with suppress(SerendipError), _opened(source, kind, design or paper_design(tipi=True)) as table:
            required = [field.name in table.positions for field in table.fields if field.required]
            shares[kind] = sum(required) / len(required)
            if kind == "recommendations" and not {"score", "rank"} & table.positions.keys():
                shares[kind] = 0
        if shares.get(kind) == 1:
            break
    return max((kind for kind in shares if shares[kind] > 0.5), key=shares.__getitem__, default="responses")


def _opened(source: Source, kind: Kind, design: StudyDesign) -> AbstractContextManager["Table"]:
    """The readers are loaded here, so that a web process can use `Preview` without pyarrow or pandas."""
    if kind == "responses":
        from serendip.tabular.responses import open_responses

        return open_responses(source, design)
    from serendip.tabular import shop_fields
    from serendip.tabular.shapes import open_shop_table

    fields = {
        "catalog": shop_fields.CATALOG,
        "clicks": shop_fields.CLICKS,
        "orders": shop_fields.ORDERS,
        "recommendations": shop_fields.RECOMMENDATIONS,
    }
    return open_shop_table(source, fields[kind])


def _trial(table: "Table", kind: Kind, design: StudyDesign) -> Sequence[str]:
    if kind == "responses":
        from serendip.tabular.responses import responses_of

        responses = responses_of(table, design)
        return [f"Responses read: {len(responses.table):,}.", *responses.notes]
    from serendip.tabular.catalog import Remarks, read_catalog
    from serendip.tabular.clicks import read_log
    from serendip.tabular.recommendations import recommendations_of

    remarks = Remarks()
    if kind == "catalog":
        count = f"Items read: {len(read_catalog(table, remarks)):,}."
    elif kind == "recommendations":
        count = f"Recommendations read: {len(recommendations_of(table)):,}."
    else:
        count = f"Clicks read: {len(read_log(table, None, remarks)[1]):,}."
        # With a catalogue to come, what the log does not say about its items is no loss.
        remarks.notes = remarks.notes if kind == "orders" else table.notes
    return [
        count,
        *remarks.sentences(),
        *(["Only the start of this long file was tried."] if table.cut_short else []),
    ]


def _layout(table: "Table", kind: Kind) -> Preview:
    headings = tuple(column.heading for column in table.columns)
    padded = ((*row, *[""] * len(headings))[: len(headings)] for row in table.first_rows[:_SHOWN_ROWS])
    return Preview(
        kind=kind,
        format=table.grid.format,
        encoding=table.grid.encoding,
        separator=table.grid.separator,
        sheet=table.grid.sheet or table.source.options.sheet,
        sheets=table.sheets,
        header_row=table.header.start + 1 if table.header.depth else 0,
        headings=headings,
        rows=tuple(tuple(cell[:_SHOWN_CHARACTERS] for cell in row) for row in padded),
        matches=tuple(
            Match(
                field=field.name,
                label=field.label,
                required=field.required,
                column=headings[table.positions[field.name]] if field.name in table.positions else None,
            )
            for field in table.fields
        ),
    )
