"""A drawing surface in points, with the origin at the top left, that writes SVG."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Literal

from serendip.report.text import plain, spans

PAGE_WIDTH = 468.0
"""6.5 inches: the text block of a manuscript."""
FONT_SIZE = 8.5
FONTS = "Arial, Helvetica, 'Liberation Sans', 'Noto Sans', 'DejaVu Sans', 'Noto Sans CJK SC', sans-serif"

# Blue and orange stay apart under every common colour blindness, and these differ in lightness too.
INK, GREY, FAINT, WHITE = "#1a1a1a", "#666666", "#dddddd", "#ffffff"
BLUE, PALE_BLUE = "#0b4f8a", "#e8f0f8"
ORANGE, DARK_ORANGE, PALE_ORANGE = "#e08214", "#8a4500", "#fdf0dd"

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Shape = Literal["circle", "square", "diamond"]

_SPAN_ATTRIBUTES = {"italic": ' font-style="italic"', "bold": ' font-weight="bold"'}
_STAMP = "Simulated data"


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float
    height: float
    description: str


class Canvas:
    def __init__(self) -> None:
        self._elements: list[str] = []

    def text(
        self,
        at: Point,
        text: str,
        anchor: Anchor = "start",
        *,
        size: float = FONT_SIZE,
        fill: str = INK,
        bold: bool = False,
        turn: float = 0,
    ) -> None:
        """One line, whose vertical middle is at `at`."""
        x, y = at
        content = "".join(
            f"<tspan{_SPAN_ATTRIBUTES[span.style]}>{escape(span.text)}</tspan>"
            if span.style in _SPAN_ATTRIBUTES
            else escape(span.text)
            for span in spans(text)
        )
        self._add(
            "text",
            content,
            x=x,
            y=y + 0.35 * size,
            font_size=size,
            text_anchor=anchor,
            fill=fill,
            font_weight="bold" if bold else None,
            transform=f"rotate({turn:g} {x:.1f} {y:.1f})" if turn else None,
        )

    def lines_of_text(
        self, at: Point, lines: list[str], anchor: Anchor = "middle", size: float = FONT_SIZE
    ) -> None:
        for index, line in enumerate(lines):
            self.text((at[0], at[1] + (index - (len(lines) - 1) / 2) * size * 1.2), line, anchor, size=size)

    def line(self, points: Iterable[Point], stroke: str = INK, width: float = 0.6, dash: str = "") -> None:
        self._add(
            "polyline",
            points=_coordinates(points),
            fill="none",
            stroke=stroke,
            stroke_width=width,
            stroke_dasharray=dash or None,
        )

    def polygon(self, points: Iterable[Point], fill: str, stroke: str | None = None) -> None:
        self._add("polygon", points=_coordinates(points), fill=fill, stroke=stroke)

    def box(
        self, corner: Point, size: Point, fill: str, stroke: str | None = None, radius: float = 0
    ) -> None:
        (x, y), (width, height) = corner, size
        self._add("rect", x=x, y=y, width=width, height=height, rx=radius or None, fill=fill, stroke=stroke)

    def ellipse(self, centre: Point, size: Point, fill: str, stroke: str | None = None) -> None:
        (x, y), (width, height) = centre, size
        self._add("ellipse", cx=x, cy=y, rx=width / 2, ry=height / 2, fill=fill, stroke=stroke)

    def marker(self, at: Point, shape: Shape, fill: str, stroke: str, radius: float = 2.6) -> None:
        x, y = at
        if shape == "circle":
            self.ellipse(at, (2 * radius, 2 * radius), fill, stroke)
        elif shape == "square":
            self.box((x - radius, y - radius), (2 * radius, 2 * radius), fill, stroke)
        else:
            reach = 1.3 * radius
            self.polygon([(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)], fill, stroke)

    def arrowhead(self, start: Point, tip: Point, fill: str = INK, length: float = 6) -> None:
        end = complex(*tip)
        back = (complex(*start) - end) / abs(complex(*start) - end) * length
        corners = (end, end + back * (1 + 0.38j), end + back * (1 - 0.38j))
        self.polygon([(corner.real, corner.imag) for corner in corners], fill)

    def finish(self, width: float, height: float, description: str, simulated: bool) -> Drawing:
        if simulated:
            self.text((width - 2, height + 6), _STAMP, "end", size=8, fill=DARK_ORANGE, bold=True)
            height += 13
        description = plain(description)
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}pt" height="{height:.0f}pt" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="{FONTS}" stroke-width="0.7" role="img">\n'
            f"<title>{escape(description)}</title>\n"
            f'<rect width="100%" height="100%" fill="{WHITE}"/>\n' + "\n".join(self._elements) + "\n</svg>\n"
        )
        return Drawing(svg, round(width), round(height), description)

    def _add(self, tag: str, content: str = "", **attributes: float | str | None) -> None:
        written = " ".join(_attribute(name, value) for name, value in attributes.items() if value is not None)
        self._elements.append(f"<{tag} {written}>{content}</{tag}>" if content else f"<{tag} {written}/>")


def blend(start: str, end: str, share: float) -> str:
    """The colour that lies this share of the way from one to the other."""
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(first + (last - first) * share) for first, last in pairs).hex()


def _attribute(name: str, value: float | str) -> str:
    text = value if isinstance(value, str) else f"{round(value, 2):g}"
    return f'{name.replace("_", "-")}="{text}"'


def _coordinates(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
