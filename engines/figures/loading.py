"""Decodes a picture to what it looks like on white paper."""

import warnings
from pathlib import Path

from PIL import Image

from domain.errors import BadInput

MOST_PIXELS = 50_000_000


def load_picture(path: Path) -> Image.Image:
    """In RGB, however it was stored."""
    return load_compactly(path).convert("RGB")


def load_compactly(path: Path) -> Image.Image:
    """In grey if it was stored without colour, and otherwise in RGB."""
    huge = BadInput(f"has more than {MOST_PIXELS:,} pixels", "Scale the picture down.")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(file, formats=["PNG"])
            if image.width * image.height > MOST_PIXELS:
                raise huge
            image.load()
        except Image.DecompressionBombError as error:
            raise huge from error
        except (OSError, SyntaxError, ValueError) as error:
            raise BadInput("is a corrupt picture", "Replace it with a sound copy.") from error
    return _on_white(image)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        # Pillow's own conversion clips at 255, which would turn nearly every grey white.
        image = image.point(lambda value: value / 257)
    if not image.has_transparency_data:
        return image.convert("L" if Image.getmodebase(image.mode) == "L" and image.mode != "P" else "RGB")
    paper, picture = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    paper.paste(picture, mask=picture)
    return paper
