"""The Word file, with real styles, so that it can be pasted into a manuscript and restyled there."""

import io
from collections.abc import Sequence
from itertools import accumulate

import docx
from docx.document import Document as WordDocument
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Pt
from docx.table import _Row
from docx.text.paragraph import Paragraph as WordParagraph

from serendip.report.document import Block, Bullets, Code, Document, Figure, Heading, Paragraph, Table
from serendip.report.text import italic, printable
from serendip.report.writers.columns import fit_columns
from serendip.report.writers.pdf import printed_width
from serendip.report.writers.typesetting import png
from serendip.report.writers.word_styles import add_rule, element, prepare, table_style, underline


def write(document: Document) -> bytes:
    file = docx.Document()
    prepare(file, document.plain(document.title), document.warning)
    writer = _Writer(file, document)
    writer.paragraph(document.title, "Title")
    writer.paragraph(document.subtitle, "Subtitle")
    for block in document.blocks:
        writer.block(block)
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self, file: WordDocument, document: Document) -> None:
        self.file, self.document = file, document

    def block(self, block: Block) -> None:
        match block:
            case Heading():
                self.paragraph(block.title, f"Heading {block.level}")
            case Paragraph():
                self.paragraph(block.text, "Reference" if block.role == "reference" else "Body Text")
            case Bullets():
                for item in block.items:
                    self.paragraph(item, "List Bullet")
            case Code():
                self.file.add_paragraph(printable(block.text), "Code")
            case Table() | Figure():
                self.paragraph(self.document.labels[block.key], "Exhibit Number")
                self.paragraph(block.title, "Caption")
                self.table(block) if isinstance(block, Table) else self.figure(block)
                self.paragraph(block.note and f"{italic('Note.')} {block.note}", "Exhibit Note")

    def paragraph(self, text: str, style: str) -> WordParagraph:
        return self.fill(self.file.add_paragraph(style=style), text)

    def fill(self, paragraph: WordParagraph, text: str) -> WordParagraph:
        for span in self.document.spans(text):
            run = paragraph.add_run(span.text)
            if span.style == "italic":
                run.italic = True
            elif span.style == "bold":
                run.bold = True
            elif span.style == "raised":
                run.font.superscript = True
        return paragraph

    def figure(self, figure: Figure) -> None:
        run = self.file.add_paragraph(style="Figure").add_run()
        picture = run.add_picture(io.BytesIO(png(figure.drawing)), width=Pt(printed_width(figure)))
        picture._inline.attrib.update(
            {"distL": "0", "distR": "0"}
        )  # or LibreOffice pushes it into the margin
        picture._inline.docPr.set("descr", figure.drawing.description)

    def table(self, table: Table) -> None:
        columns = fit_columns(table)
        grid = self.file.add_table(0, len(table.header), "Report Table")
        grid.autofit = False
        for column, width in zip(grid.columns, columns.widths, strict=True):
            column.width = Pt(width)
        styles = [table_style(self.file, columns.font_size, flush) for flush in table.flush_right]
        if table.spanners:
            self.spanners(grid.add_row(), table, styles[0])
        header = grid.add_row()
        for cell in header.cells:
            add_rule(cell)
            cell._tc.get_or_add_tcPr().append(element("w:vAlign", val="bottom"))
        self.row(header, table.header, styles, keep=True)
        for row in grid.rows:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        page_ends = set(accumulate(map(len, table.runs[:-1])))
        for index, cells in enumerate(table.rows):
            row = grid.add_row()
            if len(cells) == 1:
                row.cells[0].merge(row.cells[-1])
            keep = index + 1 not in page_ends
            paragraphs = self.row(row, cells if len(cells) > 1 else [italic(cells[0])], styles, keep)
            for paragraph, indent in zip(paragraphs, columns.indents[index], strict=False):
                if indent:
                    paragraph.paragraph_format.left_indent = Pt(indent)

    def row(self, row: _Row, texts: Sequence[str], styles: Sequence[str], keep: bool) -> list[WordParagraph]:
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        paragraphs: list[WordParagraph] = [cell.paragraphs[0] for cell in row.cells]
        for paragraph, text, style in zip(paragraphs, texts, styles, strict=False):
            paragraph._p.style = style  # by id: python-docx would search every style for each cell
            self.fill(paragraph, text)
        paragraphs[0].paragraph_format.keep_with_next = keep or None
        return paragraphs

    def spanners(self, row: _Row, table: Table, style: str) -> None:
        first = 0
        for text, span in table.spanners:
            cell = row.cells[first].merge(row.cells[first + span - 1])
            cell._tc.get_or_add_tcPr().append(element("w:vAlign", val="bottom"))
            paragraph = self.fill(cell.paragraphs[0], text)
            paragraph._p.style = style
            paragraph.paragraph_format.keep_with_next = True
            if text:
                underline(paragraph)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            first += span
