"""Turns a picture found in a document into a PNG of what its reader would see."""

from __future__ import annotations

import io
import struct
import warnings
from typing import TYPE_CHECKING

from domain.documents.content import Picture
from domain.errors import BadInput
from domain.text.normalisation import normalise
from engines.formats.metafile import wrapped_bitmap
from engines.formats.reading import EmbeddedPicture

if TYPE_CHECKING:
    from PIL import Image

MOST_PIXELS = 80_000_000

# Naming them keeps Pillow from formats that it would hand to other programs, such as EPS.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF")
_SAVE_AS_PDF = "Save the document as a PDF, and add that."


def decode_picture(picture: EmbeddedPicture) -> Picture:
    caption = " ".join(normalise(picture.caption or picture.description or "").split()) or None
    try:
        return Picture(_png(picture.load(), picture.crop), caption=caption)
    except BadInput as error:
        return Picture(None, caption=caption, problem=error.about("The picture"))


def _png(data: bytes, crop: tuple[float, float, float, float]) -> bytes:
    from PIL import Image

    if _vector_format(data) == "an EMF":
        data = wrapped_bitmap(data) or data
    if kind := _vector_format(data):
        raise BadInput(f"is {kind} drawing, which cannot be displayed", _SAVE_AS_PDF)
    too_large = BadInput(f"has over {MOST_PIXELS:,} pixels", "Replace it with a smaller copy.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            output = io.BytesIO()
            _as_seen(image, crop).save(output, "PNG", icc_profile=None)
            return output.getvalue()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error):
        raise BadInput("is damaged, or in an unknown format", _SAVE_AS_PDF) from None


def _as_seen(image: Image.Image, crop: tuple[float, float, float, float]) -> Image.Image:
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # A plain conversion would clip nearly everything to white.
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:  # Black lines on a clear ground would otherwise be black on black.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode not in ("1", "L", "RGB"):
        image = image.convert("RGB")
    left, top, right, bottom = crop
    width, height = image.size
    box = (round(left * width), round(top * height), round((1 - right) * width), round((1 - bottom) * height))
    return image.crop(box) if box[0] < box[2] and box[1] < box[3] else image


def _vector_format(data: bytes) -> str | None:
    if data[40:44] == b" EMF":
        return "an EMF"
    if data.startswith((b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00")):
        return "a WMF"
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in data[:2048]:
        return "an SVG"
    return None
