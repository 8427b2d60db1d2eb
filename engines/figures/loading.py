"""Decoding of PNG files, with transparent areas shown as white paper."""

import warnings
from pathlib import Path

from PIL import Image

from domain.errors import BadInput

MAX_PIXELS = 50_000_000


def load_picture(path: Path) -> Image.Image:
    """Decode a PNG to RGB. Raises `BadInput` if it is huge or corrupt."""
    return load_grey_or_rgb(path).convert("RGB")


def load_grey_or_rgb(path: Path) -> Image.Image:
    """Decode a PNG to greyscale if it is stored as opaque grey, and otherwise to RGB."""
    too_large = BadInput(f"has more than {MAX_PIXELS:,} pixels", "Scale the picture down.")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(file, formats=["PNG"])
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.load()
        except Image.DecompressionBombError as error:
            raise too_large from error
        except (OSError, SyntaxError, ValueError) as error:
            raise BadInput("is a corrupt picture", "Replace it with a sound copy.") from error
    return _flatten_on_white(image)


def _flatten_on_white(image: Image.Image) -> Image.Image:
    """Convert to 8-bit grey or RGB, compositing any transparency on white."""
    if image.mode == "I;16":
        # Pillow's own conversion clips at 255, which would turn nearly every grey white.
        image = image.point(lambda value: value / 257)
    if not image.has_transparency_data:
        return image.convert("L" if Image.getmodebase(image.mode) == "L" and image.mode != "P" else "RGB")
    paper, picture = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    paper.paste(picture, mask=picture)
    return paper
