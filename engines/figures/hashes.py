"""The exact hash, the perceptual hash and the embedding of a picture."""

import hashlib

import imagehash
from PIL import Image

from domain.documents.content import OcrName
from domain.figures.comparison import Fingerprint
from engines.figures.artwork import as_artwork
from engines.figures.loading import load_compactly
from engines.figures.shortlist import HASH_SIDE
from engines.figures.specimen import Specimen
from engines.figures.structure import Outline, embed
from engines.figures.unmarked import without_outlying_label
from engines.ocr import load_engine


def take_fingerprint(specimen: Specimen) -> Fingerprint:
    image = load_compactly(specimen.path)
    # Always the same engine, or a change of settings would change fingerprints.
    artwork = without_outlying_label(as_artwork(specimen, image), load_engine(OcrName.RAPIDOCR))
    view = Outline(artwork).framed()
    exact = hashlib.sha256(f"{image.width}x{image.height}:".encode())
    exact.update(image.convert("RGB").tobytes())
    perceptual = imagehash.phash(Image.fromarray(255 - view.astype("uint8")), HASH_SIDE)
    return Fingerprint(exact.hexdigest(), str(perceptual), embed(view), artwork.medium, *image.size)
