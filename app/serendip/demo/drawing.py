"""Draws a product: its shapes from `products/`, painted in its colour on a matching backdrop."""

import colorsys
import io
import re

import typst
from PIL import Image, ImageColor

from serendip.demo.catalog import COLOURS, Product

SIDE = 480

_PAINTS = {
    "ink": "#34383f",
    "cream": "#fdf8ee",
    "steel": "#98a1ac",
    "wood": "#c08b52",
    "brass": "#d9ad4e",
    "leaf": "#529a63",
}
_PRINTS = (  # one for each model
    "",
    '<path d="M-2 4h18" stroke="#fff" stroke-width="3.5" opacity=".55"/>',
    '<g fill="#fff" opacity=".7"><circle cx="3" cy="3" r="1.8"/><circle cx="10" cy="10" r="1.8"/></g>',
)
_SHADED = re.compile(r'<(\w+) class="(body|printed)"([^>]*)/>')
_FRAME = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200">
<style>{styles} .metal {{fill: url(#metal)}} .shine {{fill: #fff; opacity: .3}}
.line-shine {{fill: none; stroke: #fff; opacity: .4; stroke-linecap: round}}</style>
<linearGradient id="shade"><stop stop-color="#fff" stop-opacity=".22"/>
<stop offset=".45" stop-color="#fff" stop-opacity="0"/><stop offset=".55" stop-opacity="0"/>
<stop offset="1" stop-opacity=".2"/></linearGradient>
<linearGradient id="metal"><stop stop-color="#b9c0c9"/><stop offset=".3" stop-color="#eef1f4"/>
<stop offset="1" stop-color="#939ca8"/></linearGradient>
<radialGradient id="shadow"><stop stop-opacity=".25"/><stop offset="1" stop-opacity="0"/></radialGradient>
<pattern id="print" width="14" height="14" patternUnits="userSpaceOnUse">{print}</pattern>
<rect width="200" height="200" fill="{wall}"/><circle cx="100" cy="98" r="80" fill="{halo}"/>
<rect y="156" width="200" height="44" fill="{floor}"/>
<ellipse cx="100" cy="169" rx="76" ry="8" fill="url(#shadow)"/>
<g transform="translate(0 4)">{shapes}</g></svg>"""
_PAGE = b"""#set page(width: 1in, height: 1in, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg", width: 100%)"""


def draw(product: Product) -> Image.Image:
    png = typst.compile(
        _PAGE, format="png", ppi=SIDE, sys_inputs={"svg": _svg(product)}, ignore_system_fonts=True
    )
    return Image.open(io.BytesIO(png)).convert("RGB")


def _svg(product: Product) -> str:
    colour = COLOURS[product.colour]
    paints = _PAINTS | {
        "colour": colour,
        "dark": _mix(colour, "#1d2030", 0.35),
        "light": _mix(colour, "#fff", 0.4),
    }
    styles = "".join(
        f".{name} {{fill: {paint}}} "
        f".line-{name} {{fill: none; stroke: {paint}; stroke-linecap: round; stroke-linejoin: round}} "
        for name, paint in paints.items()
    )
    return _FRAME.format(
        styles=styles,
        print=_PRINTS[product.model],
        wall=_pastel(colour, 0.93),
        halo=_pastel(colour, 0.88),
        floor=_pastel(colour, 0.83),
        shapes=_SHADED.sub(lambda shape: _layers(shape, colour), product.drawing),
    )


def _layers(shape: re.Match[str], colour: str) -> str:
    """A `body` is coloured and shaded. A `printed` one also takes the model's pattern."""
    fills = [colour, *(["url(#print)"] if shape[2] == "printed" else []), "url(#shade)"]
    return "".join(f'<{shape[1]} fill="{fill}"{shape[3]}/>' for fill in fills)


def _pastel(colour: str, lightness: float) -> str:
    hue = colorsys.rgb_to_hls(*ImageColor.getrgb(colour)[:3])[0]
    return f"hsl({hue * 360:.0f}, 38%, {lightness:.0%})"


def _mix(colour: str, other: str, share: float) -> str:
    channels = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(own + (theirs - own) * share):02x}" for own, theirs in channels)
