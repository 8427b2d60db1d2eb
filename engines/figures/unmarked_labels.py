"""Finding and erasing an "unmarked" figure label: one whose position in the picture is not yet known."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np

from domain.documents.content import Line
from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork, erase_label
from engines.figures.edges import EdgeMap
from engines.figures.label_tightening import tighten_label_boxes
from engines.figures.pixels import Pixels, Rect, scale_and_shift
from engines.ocr import OcrEngine
from engines.ocr.scattered import read_scattered

_PREFIX = r"(?:F ?[I1l] ?[G9](?:UR[EA]?)?|Abb|[图図圖도])[\W_]*"
_NUMBER = r"\d{1,3} ?(?:[A-Z]|\([A-Z]\))?[.:]?(?!\S)"
_LABEL, _BARE_PREFIX, _BARE_NUMBER = (
    re.compile(each, re.I) for each in (_PREFIX + _NUMBER, _PREFIX, _NUMBER)
)
_SEARCH_RADIUS = 0.2
"""How far around a region to search for a label, as a share of the artwork's longer side."""
_MAX_WINDOW_SIDE_PX = 480
_MIN_LABEL_CONTRAST = 64
_MAX_OUTLIERS_READ = 3
_MIN_LABEL_ASPECT_RATIO = 1.2
_MAX_LABEL_ASPECT_RATIO = 16


def erase_outlying_label(artwork: Artwork, engine: OcrEngine) -> Artwork:
    """Search near the border of line art for a figure label, and return the artwork with it erased.

    A large label would mislead both the fingerprint and the alignment. Return the same object if no label is
    found, if its position is already known, or if the artwork is not line art.
    """
    if _may_have_unmarked_label(artwork) and artwork.medium is Medium.INK:
        for region in EdgeMap(artwork).outliers[:_MAX_OUTLIERS_READ]:
            if _starts_like_label(~artwork.darkness.pixels[region.slices], engine):
                return erase_label_at(artwork, region, engine)
    return artwork


def erase_label_at(artwork: Artwork, region: Rect, engine: OcrEngine) -> Artwork:
    """Search for a figure label that overlaps a region, and return the artwork with it erased.

    Return the same object if none is found, or if the artwork already has a label box.
    """
    patch = artwork.darkness.pixels[region.clipped_to(artwork.pixels).slices]
    if not _may_have_unmarked_label(artwork) or not patch.size or np.ptp(patch) < _MIN_LABEL_CONTRAST:
        return artwork
    area = region.grown(_SEARCH_RADIUS * artwork.bounds.longer_side).clipped_to(artwork.pixels)
    step = max(area.longer_side / _MAX_WINDOW_SIDE_PX, 1)
    to_picture = scale_and_shift(step, step, area.x0, area.y0)
    window = ~artwork.darkness.view(
        to_picture, max(round(area.width / step), 8), max(round(area.height / step), 8)
    )
    labels = (label.transformed(to_picture) for label in _find_labels(read_scattered(window, engine), window))
    label = next((label for label in labels if label.meets(region)), None)
    return (
        tighten_label_boxes(erase_label(artwork, label.as_box(artwork.pixels)), engine) if label else artwork
    )


def _may_have_unmarked_label(artwork: Artwork) -> bool:
    """Return whether the artwork has no label box yet. A picture is assumed to have one label at most."""
    return not artwork.specimen.label_boxes


def _starts_like_label(patch: Pixels, engine: OcrEngine) -> bool:
    """Return whether a patch is shaped like a line of text, and OCR reads "FIG" or the like at its start."""
    height, width = patch.shape
    if (
        not _MIN_LABEL_ASPECT_RATIO * min(height, width)
        < max(height, width)
        < _MAX_LABEL_ASPECT_RATIO * min(height, width)
    ):
        return False
    rotations = (0, 2) if width > height else (3, 1)
    return any(_BARE_PREFIX.match(engine.read_line(np.rot90(patch, turns)).text) for turns in rotations)


def _find_labels(lines: list[Line], window: Pixels) -> Iterator[Rect]:
    """Yield the box of each figure label that starts a line of text.

    A label in mid-line, as in "TO FIG. 3", refers to another figure and is skipped.
    """
    numbers = [Rect.of(line.box, window) for line in lines if _BARE_NUMBER.fullmatch(line.text)]
    for line in lines:
        region = Rect.of(line.box, window)
        if label := _LABEL.match(line.text):
            # Only the label's own words count, since a title may follow it on the line.
            words = [Rect.of(word.box, window) for word in line.words if word.start < label.end()]
            yield reduce(Rect.union, words)
        elif _BARE_PREFIX.fullmatch(line.text):
            beside = region.grown(min(region.width, region.height))
            yield from [region.union(number) for number in numbers if beside.meets(number)][:1]
