"""The conversion of an embedded picture to a PNG that looks as it does in the document."""

from __future__ import annotations

import io
import struct
import warnings
from typing import TYPE_CHECKING

from domain.documents.content import Picture
from domain.errors import BadInput
from domain.text.normalisation import normalise
from engines.formats.emf import extract_bitmap
from engines.formats.reading import EmbeddedPicture

if TYPE_CHECKING:
    from PIL import Image

MAX_PICTURE_PIXELS = 80_000_000

# Without this list, Pillow would hand some formats, such as EPS, to other programs.
_PILLOW_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF")
_SAVE_AS_PDF = "Save the document as a PDF, and add that."


def decode_picture(picture: EmbeddedPicture) -> Picture:
    """Convert an embedded picture to a PNG, and return it with its caption.

    If it cannot be decoded, the result has a `problem` that says why, and no PNG.
    """
    caption = " ".join(normalise(picture.caption or picture.description or "").split()) or None
    try:
        return Picture(_to_png(picture.load(), picture.crop), caption=caption)
    except BadInput as error:
        return Picture(None, caption=caption, problem=error.about("The picture"))


def _to_png(data: bytes, crop: tuple[float, float, float, float]) -> bytes:
    from PIL import Image

    if _vector_format(data) == "an EMF":
        data = extract_bitmap(data) or data
    if kind := _vector_format(data):
        raise BadInput(f"is {kind} drawing, which cannot be displayed", _SAVE_AS_PDF)
    too_large = BadInput(f"has over {MAX_PICTURE_PIXELS:,} pixels", "Replace it with a smaller copy.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_PILLOW_FORMATS) as pixels,
        ):
            if pixels.width * pixels.height > MAX_PICTURE_PIXELS:
                raise too_large
            output = io.BytesIO()
            _render_as_displayed(pixels, crop).save(output, "PNG", icc_profile=None)
            return output.getvalue()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error):
        raise BadInput("is damaged, or in an unknown format", _SAVE_AS_PDF) from None


def _render_as_displayed(pixels: Image.Image, crop: tuple[float, float, float, float]) -> Image.Image:
    """Turn a picture upright, flatten it onto white, and crop it as the document does."""
    from PIL import Image, ImageOps

    pixels = ImageOps.exif_transpose(pixels)
    if pixels.mode.startswith("I;16"):  # A plain conversion would clip nearly everything to white.
        pixels = pixels.convert("I").point(lambda value: value / 257).convert("L")
    if pixels.has_transparency_data:  # Black lines on a transparent background would vanish.
        pixels = Image.alpha_composite(Image.new("RGBA", pixels.size, "white"), pixels.convert("RGBA"))
    if pixels.mode not in ("1", "L", "RGB"):
        pixels = pixels.convert("RGB")
    left, top, right, bottom = crop
    width, height = pixels.size
    box = (round(left * width), round(top * height), round((1 - right) * width), round((1 - bottom) * height))
    return pixels.crop(box) if box[0] < box[2] and box[1] < box[3] else pixels


def _vector_format(data: bytes) -> str | None:
    """Return "an EMF", "a WMF" or "an SVG" if the data is in one of those formats, and otherwise None."""
    if data[40:44] == b" EMF":
        return "an EMF"
    if data.startswith((b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00")):
        return "a WMF"
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in data[:2048]:
        return "an SVG"
    return None
