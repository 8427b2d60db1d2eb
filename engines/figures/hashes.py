"""The exact and the perceptual hash of a picture."""

import hashlib

import imagehash
from PIL import Image, ImageChops

from domain.errors import BadInput
from domain.likeness import Fingerprint, Medium

_HASH_SIDE = 16
_LEAST_CONTRAST = 12


def hash_picture(image: Image.Image) -> Fingerprint:
    content = _trimmed(image)
    pixels = hashlib.sha256(f"{image.width}x{image.height}:".encode())
    pixels.update(image.tobytes())
    return Fingerprint(
        pixels.hexdigest(), str(imagehash.phash(content, _HASH_SIDE)), b"", Medium.INK, *image.size
    )


def _trimmed(image: Image.Image) -> Image.Image:
    """Without the margin, which is whatever has the colour of the first corner."""
    corner = image.crop((0, 0, 1, 1)).resize(image.size, Image.Resampling.NEAREST)
    marks = ImageChops.difference(image, corner).point(lambda value: 255 * (value > _LEAST_CONTRAST))
    box = marks.getbbox()
    if box is None:
        raise BadInput("is a blank picture", "Ignore it, or replace it if something should be there.")
    return image.crop(box)
