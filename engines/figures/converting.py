"""Pictures on their way in from a user, and out to a model or a report."""

import io
from pathlib import Path

from engines.formats.pictures import decode_picture
from engines.formats.reading import EmbeddedPicture

# Providers scale a picture down to about this, and charge for or refuse anything much larger.
_LONGEST_SIDE = 1568


def save_as_png(content: bytes, target: Path) -> str | None:
    """Returns why it could not be decoded, if it could not."""
    picture = decode_picture(EmbeddedPicture(lambda: content))
    if picture.png:
        target.write_bytes(picture.png)
    return picture.problem


def scaled_down(path: Path, side: int = _LONGEST_SIDE) -> bytes:
    from engines.figures.loading import load_picture

    picture, saved = load_picture(path), io.BytesIO()
    picture.thumbnail((side, side))
    picture.save(saved, "PNG")
    return saved.getvalue()
