"""The exact hash, the perceptual hash and the embedding of a picture."""

import hashlib

import imagehash
from PIL import Image

from domain.likeness import Fingerprint
from engines.figures.artwork import as_artwork
from engines.figures.loading import load_compactly
from engines.figures.specimen import Specimen
from engines.figures.structure import embed, find_frame, framed


def take_fingerprint(specimen: Specimen) -> Fingerprint:
    image = load_compactly(specimen.path)
    artwork = as_artwork(specimen, image)
    view = framed(artwork, find_frame(artwork), 256)
    exact = hashlib.sha256(f"{image.width}x{image.height}:".encode())
    exact.update(image.convert("RGB").tobytes())
    perceptual = imagehash.phash(Image.fromarray(255 - view.astype("uint8")), 16)
    return Fingerprint(exact.hexdigest(), str(perceptual), embed(view), artwork.medium, *image.size)
