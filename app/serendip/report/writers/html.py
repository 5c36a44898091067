"""One HTML file that needs nothing else: no script, no request, and its downloads inside it."""

from base64 import b64encode
from functools import cache, partial

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from serendip.report.document import Document, Figure
from serendip.report.media import HTML_POLICY, MEDIA_TYPES
from serendip.report.text import printable
from serendip.report.writers.tables import as_csv, as_latex, csv_file
from serendip.report.writers.typesetting import MissingFontError, png
from serendip.resources import TEMPLATES

_TAGS = {
    "plain": Markup("{text}"),
    "italic": Markup("<i>{text}</i>"),
    "bold": Markup("<strong>{text}</strong>"),
    "raised": Markup("<sup>{text}</sup>"),
    "reference": Markup('<a href="#{target}">{text}</a>'),
}


def write(document: Document) -> bytes:
    def styled(text: str) -> Markup:
        parts = (
            _TAGS[span.style].format(text=span.text, target=span.target) for span in document.spans(text)
        )
        return Markup("").join(parts)

    page = _template().render(
        document=document,
        policy=HTML_POLICY,
        styled=styled,
        as_csv=partial(as_csv, document=document),
        csv_file=partial(csv_file, document=document),
        as_latex=partial(as_latex, document=document),
    )
    return page.encode()


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "printable": printable}
    environment.globals |= {"data_url": _data_url, "png_or_reason": _png_or_reason}
    return environment.get_template("report.html")


def _data_url(format: str, content: bytes) -> str:
    return f"data:{MEDIA_TYPES[format].partition(';')[0]};base64,{b64encode(content).decode()}"


def _png_or_reason(figure: Figure) -> bytes | str:
    """The page is drawn with the reader's fonts, so a font missing here costs this download alone."""
    try:
        return png(figure.drawing)
    except MissingFontError as error:
        return str(error)
