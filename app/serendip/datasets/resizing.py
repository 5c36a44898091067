"""Any usual photo becomes two new WebP files. Nothing but its pixels reaches a participant."""

import io
import struct
import threading
from contextlib import nullcontext

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

CARD_SIDE = 640
THUMBNAIL_SIDE = 240
MAX_PIXELS = 64_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")
_LARGE = 12_000_000
_ONE_AT_A_TIME = threading.Lock()  # a large picture can take most of a gigabyte while it is resized


class UnusablePictureError(Exception):
    """Its message completes "N files ..."."""


def decode(data: bytes) -> Image.Image:
    """Upright, in sRGB, on white, and no larger than a card."""
    too_large = UnusablePictureError(f"with more than {MAX_PIXELS // 10**6} million pixels")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(None, (CARD_SIDE, CARD_SIDE))  # a JPEG can skip most of its decoding
            with _ONE_AT_A_TIME if image.width * image.height > _LARGE else nullcontext():
                return _for_card(image)
    except UnidentifiedImageError:
        raise UnusablePictureError(
            "in a format other than JPEG, PNG, WebP, GIF, AVIF, BMP and TIFF"
        ) from None
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error):
        raise UnusablePictureError("whose picture is damaged") from None


def encode(image: Image.Image, small: bool) -> bytes:
    side = THUMBNAIL_SIDE if small else CARD_SIDE
    copy, output = image.copy(), io.BytesIO()
    copy.thumbnail((side, side))
    copy.save(output, "WEBP", quality=80, method=2)
    return output.getvalue()


def _for_card(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I;16"):
        image = image.point(lambda value: value / 256).convert("L")
    if image.has_transparency_data or image.mode not in ("RGB", "CMYK", "L"):
        image = image.convert("RGBA")
    image.thumbnail((CARD_SIDE, CARD_SIDE), Image.Resampling.LANCZOS)
    image = ImageOps.exif_transpose(image)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return _in_srgb(image, profile)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # browsers ignore a broken profile too
    return image.convert("RGB")
