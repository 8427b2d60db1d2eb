# mypy: allow-untyped-calls
"""Conversion of picture files and encrypted PDFs to plain PDFs. The original file is never changed."""

from __future__ import annotations

import struct
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from domain.documents.jobs import check_page_count
from domain.errors import BadInput

if TYPE_CHECKING:
    import pymupdf
    from PIL import Image

_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)  # In EXIF.
_MAX_PAGE_PIXELS = 80_000_000
_ASSUMED_PAGE_INCHES = 11
# The range of paper sizes, by the longer side, for which a stated resolution is believed.
_MIN_PAGE_INCHES = 4
_MAX_PAGE_INCHES = 18
# The TIFF tag whose lowest bit marks a thumbnail.
_SUBFILE_TYPE_TAG = 254
# The PDF colour space and bits per component for each Pillow mode.
_COLOUR_SPACES = {"1": ("DeviceGray", 1), "L": ("DeviceGray", 8), "RGB": ("DeviceRGB", 8)}


def unlock(path: Path, password: str, target: Path) -> bool:
    """Write a decrypted copy of a PDF to `target`, and return True.

    Return False, and write nothing, if the password is wrong. Raise `BadInput` if the file is damaged.
    """
    import pymupdf

    try:
        with pymupdf.open(path, filetype="pdf") as document:
            if not document.authenticate(password):
                return False
            document.save(target, encryption=pymupdf.mupdf.PDF_ENCRYPT_NONE)
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise BadInput("is a damaged PDF", "Download or export it again, and upload the new copy.") from error
    return True


def convert_picture_file(path: Path, target: Path) -> None:
    """Write a PDF to `target` with a page for each frame of a TIFF, or one page for a PNG or JPEG.

    Pixels are stored without resampling. Raise `BadInput` if the file is damaged or too large.
    """
    import pymupdf
    from PIL import Image

    with pymupdf.open() as document, warnings.catch_warnings():
        # Pillow only warns when a TIFF's later pages are cut off, so make that an error.
        warnings.filterwarnings("error", "(?i).*(truncated|corrupt exif)")
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles one that is sideways.
            with path.open("rb") as file, Image.open(file, formats=("TIFF", "PNG", "JPEG")) as picture:
                frames = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
                check_page_count(frames)
                for frame in range(frames):
                    picture.seek(frame)
                    if not (frame and picture.getexif().get(_SUBFILE_TYPE_TAG, 0) & 1):
                        _add_page(document, picture)
        except Image.DecompressionBombError as error:
            raise _too_large_error() from error
        except (
            OSError,
            ValueError,
            TypeError,
            KeyError,
            EOFError,
            SyntaxError,
            struct.error,
            UserWarning,
        ) as error:
            if isinstance(error, FileNotFoundError):
                raise
            raise BadInput("is a damaged or truncated picture", "Scan or copy it again.") from error
        document.save(target)


def _too_large_error() -> BadInput:
    return BadInput(f"has a page of more than {_MAX_PAGE_PIXELS:,} pixels", "Scan it at a lower resolution.")


def _add_page(document: pymupdf.Document, frame: Image.Image) -> None:
    from PIL import ImageOps

    if frame.width * frame.height > _MAX_PAGE_PIXELS:
        raise _too_large_error()
    # Read this first: loading a TIFF's pixels rotates them, and discards the orientation tag.
    stated_dpi = _stated_dpi(frame)
    upright = _convert_for_pdf(ImageOps.exif_transpose(frame))
    x_dpi, y_dpi = _dots_per_inch(stated_dpi, upright)
    page = document.new_page(width=upright.width * 72 / x_dpi, height=upright.height * 72 / y_dpi)
    # Write the image object directly, so that each page is compressed before the next is decoded.
    space, bits = _COLOUR_SPACES[upright.mode]
    xref = document.get_new_xref()
    size = f"/Width {upright.width}/Height {upright.height}/BitsPerComponent {bits}"
    document.update_object(xref, f"<</Type/XObject/Subtype/Image/ColorSpace/{space}{size}>>")
    document.update_stream(xref, upright.tobytes(), compress=True)
    page.insert_image(page.rect, xref=xref, keep_proportion=False)


def _convert_for_pdf(picture: Image.Image) -> Image.Image:
    """Convert a picture to a mode that PDF supports, with white behind any transparency."""
    from PIL import Image

    if picture.mode.startswith("I"):  # Pillow would clip 16-bit values, so scale them.
        picture = picture.convert("I").point(lambda value: value / 256).convert("L")
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode in _COLOUR_SPACES else picture.convert("RGB")


def _stated_dpi(frame: Image.Image) -> tuple[float, float]:
    """Return the horizontal and vertical dpi in a frame's metadata, or zeros if it gives none.

    The two are swapped if the EXIF orientation says that the picture is stored sideways.
    """
    from PIL import ExifTags

    x_dpi, y_dpi = (float(value) for value in frame.info.get("dpi", (0, 0)))
    is_sideways = frame.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS
    return (y_dpi, x_dpi) if is_sideways else (x_dpi, y_dpi)


def _dots_per_inch(stated: tuple[float, float], upright: Image.Image) -> tuple[float, float]:
    """Return the horizontal and vertical dpi at which to place a picture. In a fax, the two differ.

    The `stated` resolution is used unless it is missing or implies an unlikely paper size, as a camera's 72
    dpi does. Then the longer side is taken to be 11 inches, or less if that would be under 72 dpi.
    """
    x_dpi, y_dpi = stated
    if x_dpi > 0 and y_dpi > 0:
        inches = max(upright.width / x_dpi, upright.height / y_dpi)
        if _MIN_PAGE_INCHES <= inches <= _MAX_PAGE_INCHES:
            return x_dpi, y_dpi
    guess = max(max(upright.size) / _ASSUMED_PAGE_INCHES, 72)
    return guess, guess
