"""What a picture shows, without its paper, margins and label."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from domain.errors import BadInput
from domain.likeness import Medium
from engines.figures.loading import load_compactly
from engines.figures.planes import Pixels, Pyramid, Rect, above
from engines.figures.specimen import Specimen

_LEAST_CONTRAST = 12
_SURVEY_SIDE = 400


@dataclass(frozen=True)
class Artwork:
    specimen: Specimen
    pixels: Pixels
    """As decoded: grey, or RGB."""
    medium: Medium
    shade: Pyramid
    """0 for paper, and 255 for full ink."""
    bounds: Rect
    """Of all but the margins."""


def load_artwork(specimen: Specimen) -> Artwork:
    return as_artwork(specimen, load_compactly(specimen.path))


def as_artwork(specimen: Specimen, image: Image.Image) -> Artwork:
    pixels = np.asarray(image)
    grey = pixels if pixels.ndim == 2 else np.asarray(image.convert("L"))
    if pixels.ndim == 2 or not _is_coloured(pixels):
        pixels = grey
    if pixels.ndim == 2 and not _is_toned(grey):
        shade = 255 - grey
        for box in specimen.label_boxes:
            shade[Rect.of(box, shade).grown(2).slices] = 0
        bounds = Rect.around(above(shade, 100))
        if bounds.width:
            return Artwork(specimen, pixels, Medium.INK, Pyramid(shade, on_blank=True), bounds)
    marks = cv2.absdiff(grey, np.full_like(grey, grey[0, 0]))
    bounds = Rect.around(above(marks, _LEAST_CONTRAST))
    if not bounds.width:
        raise BadInput("is a blank picture", "Ignore it, or replace it if something should be there.")
    return Artwork(specimen, pixels, Medium.TONE, Pyramid(255 - grey, on_blank=False), bounds)


def _is_coloured(pixels: Pixels) -> bool:
    return bool((np.ptp(pixels[::3, ::3], axis=2) > 40).mean() > 0.001)


def _is_toned(grey: Pixels) -> bool:
    return bool((abs(grey[::3, ::3].astype(int) - 128) < 90).mean() > 0.25)
