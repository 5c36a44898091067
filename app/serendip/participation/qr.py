"""A link as a QR code for a poster or a slide."""

from io import BytesIO

import segno


def qr_svg(url: str) -> bytes:
    return _drawn(url, "svg", scale=8)


def qr_png(url: str) -> bytes:
    return _drawn(url, "png", scale=24)


def _drawn(url: str, kind: str, scale: int) -> bytes:
    image = BytesIO()
    # On white, or a dark page would make it unreadable.
    segno.make_qr(url, error="m").save(image, kind=kind, scale=scale, light="white")
    return image.getvalue()
