"""Typst, which sets the PDF and turns figures into PNG. Text reaches it as data, never as markup."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from serendip.errors import SerendipError
from serendip.report.figures.canvas import Drawing
from serendip.resources import TEMPLATES

if TYPE_CHECKING:
    import typst

DOTS_PER_INCH = 300
_NO_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')


class MissingFontError(SerendipError):
    """No font on this machine has one of the report's characters."""


def typeset_pdf(template: str, data: str) -> bytes:
    # Asked for PDF/A, Typst refuses a character that no font has, where it would otherwise print a box.
    return _compile(template, data, format="pdf", pdf_standards=["a-2b"], timestamp=0)


@lru_cache(maxsize=16)
def png(drawing: Drawing) -> bytes:
    # Typst brings its own Latin and Greek. For any other letter, only a PDF would tell of a missing font.
    if any(ord(character) > 0x3FF and character not in "−–—…→≥≤" for character in drawing.svg):
        typeset_pdf("figure.typ", drawing.svg)
    return _compile("figure.typ", drawing.svg, format="png", ppi=DOTS_PER_INCH)


@cache
def fonts() -> "typst.Fonts":
    import typst

    return typst.Fonts()


def _compile(template: str, data: str, **options: Any) -> bytes:
    import typst

    source = (TEMPLATES / "report" / template).read_bytes()
    try:
        result: bytes = typst.compile(source, font_paths=fonts(), sys_inputs={"data": data}, **options)
    except typst.TypstError as error:
        if missing := _NO_GLYPH.search(error.message):
            fonts.cache_clear()  # so that a font installed now is found at the next try
            raise MissingFontError(
                f"No font on this machine can show “{missing[1]}”. Install the Noto fonts and try again. "
                "On Debian or Ubuntu: apt install fonts-noto-cjk (Chinese, Japanese, Korean), "
                "fonts-noto-core (other scripts) or fonts-noto-color-emoji."
            ) from error
        raise
    return result
