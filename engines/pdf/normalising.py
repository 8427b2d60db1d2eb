# mypy: allow-untyped-calls
"""Makes the plain PDF that a scan or a locked file is read from. The original is never changed."""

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

MOST_PIXELS = 80_000_000

_PAGE_HEIGHT_INCHES = 11
_SUBFILE_TYPE = 254
_COLOUR_SPACES = {"1": ("DeviceGray", 1), "L": ("DeviceGray", 8), "RGB": ("DeviceRGB", 8)}


def unlock(path: Path, password: str, target: Path) -> bool:
    """Writes a copy with no encryption. False if the password is wrong."""
    import pymupdf

    try:
        with pymupdf.open(path, filetype="pdf") as document:
            if not document.authenticate(password):
                return False
            document.save(target, encryption=pymupdf.mupdf.PDF_ENCRYPT_NONE)
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise BadInput("is a damaged PDF", "Download or export it again, and upload the new copy.") from error
    return True


def from_pictures(path: Path, target: Path) -> None:
    """A page for each frame of a TIFF, or one for a PNG or JPEG, with every pixel kept."""
    import pymupdf
    from PIL import Image

    with pymupdf.open() as document, warnings.catch_warnings():
        # Pillow only warns of a TIFF whose later pages are cut off.
        warnings.filterwarnings("error", "(?i).*(truncated|corrupt exif)")
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            with Image.open(path, formats=("TIFF", "PNG", "JPEG")) as picture:
                frames = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
                check_page_count(frames)
                for frame in range(frames):
                    picture.seek(frame)
                    if not (frame and picture.getexif().get(_SUBFILE_TYPE, 0) & 1):  # A thumbnail is no page.
                        _add_page(document, picture)
        except Image.DecompressionBombError as error:
            raise _too_large() from error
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


def _too_large() -> BadInput:
    return BadInput(f"has a page of more than {MOST_PIXELS:,} pixels", "Scan it at a lower resolution.")


def _add_page(document: pymupdf.Document, frame: Image.Image) -> None:
    from PIL import ImageOps

    if frame.width * frame.height > MOST_PIXELS:
        raise _too_large()
    upright = _plain(ImageOps.exif_transpose(frame))
    across, down = _dots_per_inch(frame, upright)
    page = document.new_page(width=upright.width * 72 / across, height=upright.height * 72 / down)
    # Written as an object of our own, so that each page is compressed before the next is decoded.
    space, bits = _COLOUR_SPACES[upright.mode]
    xref = document.get_new_xref()
    size = f"/Width {upright.width}/Height {upright.height}/BitsPerComponent {bits}"
    document.update_object(xref, f"<</Type/XObject/Subtype/Image/ColorSpace/{space}{size}>>")
    document.update_stream(xref, upright.tobytes(), compress=True)
    page.insert_image(page.rect, xref=xref, keep_proportion=False)


def _plain(picture: Image.Image) -> Image.Image:
    """In a mode that PDF has, and on white where it is transparent."""
    from PIL import Image

    if picture.mode.startswith("I"):  # Sixteen bits, which Pillow would clip and not scale.
        picture = picture.convert("I").point(lambda value: value / 256).convert("L")
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode in _COLOUR_SPACES else picture.convert("RGB")


def _dots_per_inch(frame: Image.Image, upright: Image.Image) -> tuple[float, float]:
    """As stated, unless that gives no likely sheet of paper: cameras say 72. A fax's two differ."""
    across, down = (float(value) for value in frame.info.get("dpi", (0, 0)))
    if across > 0 and down > 0 and 4 <= max(upright.width / across, upright.height / down) <= 18:
        return across, down
    guess = max(max(upright.size) / _PAGE_HEIGHT_INCHES, 72)
    return guess, guess
