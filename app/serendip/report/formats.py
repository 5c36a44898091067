"""The way into the report: an analysis in, a file out. Each format imports its own libraries."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, cast

from serendip.design.facts import StudyFacts
from serendip.design.study import StudyDesign
from serendip.errors import NotFoundError, SerendipError
from serendip.report.media import FIGURE_FORMATS, FORMATS, HTML_POLICY, MEDIA_TYPES, TABLE_FORMATS
from serendip.report.record import record

if TYPE_CHECKING:
    from collections.abc import Mapping

    import pandas as pd

    from serendip.report.document import Document
    from serendip.report.study import Study
    from serendip.stats.results import Analysis

__all__ = [
    "FORMATS",
    "HTML_POLICY",
    "MEDIA_TYPES",
    "Exhibit",
    "findings",
    "list_exhibits",
    "render",
    "render_exhibit",
]

_WRITERS = {"html": "html", "pdf": "pdf", "docx": "word", "xlsx": "excel"}


@dataclass(frozen=True)
class Exhibit:
    key: str
    kind: Literal["figure", "table"]
    label: str
    title: str
    formats: tuple[str, ...]


def render(
    format: str,
    analysis: "Mapping[str, Any]",
    design: StudyDesign,
    facts: StudyFacts,
    responses: "pd.DataFrame | None" = None,
) -> bytes:
    """`analysis` is what `analyse` returned, or a JSON report read back. The bundle needs the responses."""
    if format == "json":
        return record(analysis, design, facts)
    if format == "zip":
        if responses is None:
            raise SerendipError("The replication bundle needs the responses that were analysed.")
        from serendip.report.bundle.archive import bundle

        return bundle(_study(analysis, design, facts), responses)
    if format not in _WRITERS:
        raise SerendipError(f"There is no report format '{format}'. Choose from {', '.join(FORMATS)}.")
    writer = import_module(f"serendip.report.writers.{_WRITERS[format]}")
    return bytes(writer.write(_document(analysis, design, facts)))


def findings(analysis: "Mapping[str, Any]", design: StudyDesign, facts: StudyFacts) -> list[str]:
    """The sentences that the report opens with."""
    from serendip.report.sections.findings import main_findings
    from serendip.report.text import plain

    return [plain(finding) for finding in main_findings(_study(analysis, design, facts))]


def list_exhibits(analysis: "Mapping[str, Any]", design: StudyDesign, facts: StudyFacts) -> list[Exhibit]:
    from serendip.report.document import Table

    document = _document(analysis, design, facts)
    return [
        Exhibit(key, "table", document.labels[key], document.plain(exhibit.title), TABLE_FORMATS)
        if isinstance(exhibit, Table)
        else Exhibit(key, "figure", document.labels[key], document.plain(exhibit.title), FIGURE_FORMATS)
        for key, exhibit in document.exhibits.items()
    ]


def render_exhibit(
    key: str, format: str, analysis: "Mapping[str, Any]", design: StudyDesign, facts: StudyFacts
) -> bytes:
    from serendip.report.document import Figure, Table
    from serendip.report.writers.tables import as_latex, csv_file
    from serendip.report.writers.typesetting import png

    document = _document(analysis, design, facts)
    match document.exhibits.get(key), format:
        case Figure() as figure, "svg":
            return figure.drawing.svg.encode()
        case Figure() as figure, "png":
            return png(figure.drawing)
        case Table() as table, "csv":
            return csv_file(table, document)
        case Table() as table, "tex":
            return as_latex(table, document).encode()
    raise NotFoundError(f"This report has no table or figure '{key}.{format}'.")


def _study(analysis: "Mapping[str, Any]", design: StudyDesign, facts: StudyFacts) -> "Study":
    from serendip.report.study import Study

    return Study(cast("Analysis", analysis), design, facts)


def _document(analysis: "Mapping[str, Any]", design: StudyDesign, facts: StudyFacts) -> "Document":
    from serendip.report.outline import compose

    return compose(_study(analysis, design, facts))
