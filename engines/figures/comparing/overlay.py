"""Shows a reviewer where two pictures differ."""

import io

import numpy as np
from PIL import Image, ImageDraw

from domain.likeness import Comparison
from engines.figures.artwork import load_artwork
from engines.figures.planes import Rect, placing
from engines.figures.specimen import Specimen


def draw_overlay(specimen: Specimen, other_specimen: Specimen, comparison: Comparison) -> bytes:
    one, other = load_artwork(specimen), load_artwork(other_specimen)
    (height, width), (down, across) = one.pixels.shape[:2], other.pixels.shape[:2]
    fractions = np.reshape([*(comparison.alignment or (1, 0, 0, 0, 1, 0)), 0, 0, 1], (3, 3))
    b = other.shade.view(placing(across, down) @ fractions @ placing(1 / width, 1 / height), width, height)
    a = one.shade.pixels
    image = Image.fromarray(255 - np.dstack([a, a // 2 + b // 2, b]))
    for difference in comparison.differences:
        ImageDraw.Draw(image).rectangle(Rect.of(difference.box, a).grown(6), outline="purple", width=2)
    saved = io.BytesIO()
    image.save(saved, "PNG")
    return saved.getvalue()
