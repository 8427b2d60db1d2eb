"""The fingerprint of a picture: its exact hash, its perceptual hash and its embedding."""

import hashlib

import imagehash
from PIL import Image

from domain.documents.content import OcrName
from domain.figures.comparison import Fingerprint
from engines.figures.artwork import extract_artwork
from engines.figures.edges import EdgeMap, embed
from engines.figures.loading import load_grey_or_rgb
from engines.figures.shortlist import HASH_SIDE_BITS
from engines.figures.specimen import Specimen
from engines.figures.unmarked_labels import erase_outlying_label
from engines.ocr import load_engine


def compute_fingerprint(specimen: Specimen) -> Fingerprint:
    """Return a picture's exact hash, perceptual hash and embedding.

    The exact hash covers every pixel. The other two ignore the margins and the figure label.
    """
    image = load_grey_or_rgb(specimen.path)
    # The OCR engine is fixed, so that fingerprints do not depend on the settings.
    artwork = erase_outlying_label(extract_artwork(specimen, image), load_engine(OcrName.RAPIDOCR))
    view = EdgeMap(artwork).normalised_view()
    exact = hashlib.sha256(f"{image.width}x{image.height}:".encode())
    exact.update(image.convert("RGB").tobytes())
    perceptual = imagehash.phash(Image.fromarray(255 - view.astype("uint8")), HASH_SIDE_BITS)
    return Fingerprint(exact.hexdigest(), str(perceptual), embed(view), artwork.medium, *image.size)
