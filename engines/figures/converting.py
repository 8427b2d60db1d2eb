"""Conversion of pictures to PNG: those that users upload, and those sent to a model or put in a report."""

import io
from pathlib import Path

from engines.formats.pictures import decode_picture
from engines.formats.reading import EmbeddedPicture

# Providers scale a picture down to about this, and charge for or refuse anything much larger.
_MAX_SIDE_PX = 1568
# Anthropic and Bedrock refuse a picture of over 5 MB in base64, which makes 4 bytes of every 3.
_MAX_PNG_BYTES = 4_950_000 * 3 // 4


def save_as_png(content: bytes, target: Path) -> str | None:
    """Decode a picture and write it to `target` as a PNG.

    Return None on success, or the reason why the picture cannot be decoded.
    """
    picture = decode_picture(EmbeddedPicture(lambda: content))
    if picture.png:
        target.write_bytes(picture.png)
    return picture.problem


def blank_png() -> bytes:
    """Return a small white PNG, with which to probe a model without sending it anything from a document."""
    from PIL import Image

    Image.new("RGB", (256, 256), "white").save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def scale_down(path: Path, side: int = _MAX_SIDE_PX) -> bytes:
    """Return the picture as a PNG of at most `side` pixels each way.

    It is reduced further if the file would exceed the size that model providers accept. Raises `BadInput` for
    a huge or corrupt picture.
    """
    from engines.figures.loading import load_picture

    picture = load_picture(path)
    while True:
        picture.thumbnail((side, side))
        picture.save(saved := io.BytesIO(), "PNG")
        if saved.tell() <= _MAX_PNG_BYTES:
            return saved.getvalue()
        side = int(0.95 * max(picture.size) * (_MAX_PNG_BYTES / saved.tell()) ** 0.5)
