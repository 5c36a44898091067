"""How wide text is, known without loading a font, so that labels and columns get the room they need."""

import re
from functools import lru_cache
from unicodedata import east_asian_width

from serendip.report.text import plain

# Advances in Helvetica, which Arial and Liberation Sans share, in thousandths of the font size.
_CHARACTERS_BY_WIDTH = {
    222: "ijl'’",
    278: " \u00a0!,./:;I[]ft|",
    333: "()-r²“”",
    389: "*",
    500: "Jcksvxyz",
    556: "0123456789#$?L_abdeghnopqu–",
    584: "+<=>−×≥≤β",
    667: "&ABEFKPSTVXYZ",
    778: "CDGHNOQRUw",
    833: "Mm",
    1015: "%@W—→",
}
_WIDTHS = {character: width for width, group in _CHARACTERS_BY_WIDTH.items() for character in group}
_BOLD = 1.08


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    total = sum(
        _WIDTHS.get(character) or (1000 if east_asian_width(character) in "WF" else 720)
        for character in plain(text)
    )
    return total * size / 1000 * (_BOLD if bold else 1)


def wrap(text: str, width: float, size: float) -> list[str]:
    """Lines no wider than `width`. A word is broken only if it has no room on a line of its own."""
    lines = [""]
    for word in re.findall(r" ?[^ ]+", text):
        for piece in [word] if text_width(word.strip(), size) <= width else word:
            if lines[-1] and text_width(lines[-1] + piece, size) > width:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip(" ")
    return lines
