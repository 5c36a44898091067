"""The page and the styles of the Word file."""

from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from serendip.report.figures.canvas import DARK_ORANGE, PAGE_WIDTH
from serendip.report.writers.columns import PADDING

_FONT = "Times New Roman"
_STYLES = {  # size, space before, space after, traits
    "Normal": (11, 0, 0, ""),
    "Body Text": (10.5, 0, 5, ""),
    "List Bullet": (10.5, 0, 3, ""),
    "Title": (20, 0, 4, "bold"),
    "Subtitle": (11, 0, 10, ""),
    "Heading 1": (14, 16, 6, "bold keep"),
    "Heading 2": (12, 12, 4, "bold keep"),
    "Exhibit Number": (10.5, 10, 1, "bold keep"),
    "Caption": (10.5, 0, 5, "italic keep"),
    "Figure": (11, 0, 0, "keep"),
    "Exhibit Note": (9, 4, 10, ""),
    "Reference": (10, 0, 4, ""),
    "Code": (8.5, 2, 8, ""),
    "Header": (9, 0, 0, "bold"),
    "Footer": (9, 0, 0, ""),
}


def prepare(file: Document, title: str, warning: str) -> None:
    properties = file.core_properties
    properties.title, properties.author, properties.comments = title, "", warning
    for name, (size, before, after, traits) in _STYLES.items():
        style = _style(file, name, size)
        style.font.bold, style.font.italic = "bold" in traits, "italic" in traits
        layout = style.paragraph_format
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.keep_with_next = "keep" in traits
        layout.line_spacing = 1.1 if name in ("Body Text", "List Bullet") else 1
    reference = file.styles["Reference"].paragraph_format
    reference.left_indent, reference.first_line_indent = Pt(24), Pt(-24)
    file.styles["Code"].font.name = "Courier New"
    file.styles["Header"].font.color.rgb = RGBColor.from_string(DARK_ORANGE[1:])
    _add_table_style(file)
    _set_page(file, warning)


def table_style(file: Document, size: float, flush: bool) -> str:
    """The id of the paragraph style for a table's cells."""
    name = f"Table {'Number' if flush else 'Text'} {size:g}"
    if name not in file.styles:
        layout = _style(file, name, size).paragraph_format
        layout.space_before = layout.space_after = Pt(1)
        layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if flush else WD_ALIGN_PARAGRAPH.LEFT
    return str(file.styles[name].style_id)


def add_rule(cell: _Cell) -> None:
    cell._tc.get_or_add_tcPr().append(element("w:tcBorders", _rule("bottom", 4)))


def underline(paragraph: Paragraph) -> None:
    """Unlike a cell's rule, this one stops short of its neighbour's."""
    paragraph._p.get_or_add_pPr().append(element("w:pBdr", _rule("bottom", 4)))


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def _rule(side: str, eighths: int) -> Any:
    return element(f"w:{side}", val="single", sz=eighths, space=0, color="000000")


def _style(file: Document, name: str, size: float) -> Any:
    style = file.styles[name] if name in file.styles else file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    # The template's theme fonts, colours and borders would win over what is set here.
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        inherited.getparent().remove(inherited)
    if name != "Normal":
        style.base_style = file.styles["Normal"]
    style.font.name, style.font.size = _FONT, Pt(size)
    return style


def _add_table_style(file: Document) -> None:
    margins = [element(f"w:{side}", w=round(PADDING * 20), type="dxa") for side in ("left", "right")]
    borders = element("w:tblBorders", _rule("top", 8), _rule("bottom", 8))
    style = file.styles.add_style("Report Table", WD_STYLE_TYPE.TABLE)
    style.element.append(element("w:tblPr", borders, element("w:tblCellMar", *margins)))


def _set_page(file: Document, warning: str) -> None:
    section = file.sections[0]
    width = Mm(210)
    section.page_width, section.page_height = width, Mm(297)
    section.left_margin = section.right_margin = Pt((width.pt - PAGE_WIDTH) / 2)
    section.top_margin = section.bottom_margin = Mm(21)
    section.header_distance = section.footer_distance = Mm(11)
    section.header.paragraphs[0].text = warning
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(element("w:fldSimple", element("w:r", element("w:t")), instr="PAGE"))
