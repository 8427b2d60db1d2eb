"""Finds the label in a picture where none is marked, so that it can be left out as a marked one is."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np

from domain.documents.content import Line
from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork, without
from engines.figures.label_ends import with_tight_labels
from engines.figures.planes import Pixels, Rect, placing
from engines.figures.structure import Outline
from engines.ocr import OcrEngine
from engines.ocr.scattered import read_scattered

_PREFIX = r"(?:F ?[I1l] ?[G9](?:UR[EA]?)?|Abb|[图図圖도])[\W_]*"
_NUMBER = r"\d{1,3} ?(?:[A-Z]|\([A-Z]\))?[.:]?(?!\S)"
_LABEL, _BARE_PREFIX, _BARE_NUMBER = (
    re.compile(each, re.I) for each in (_PREFIX + _NUMBER, _PREFIX, _NUMBER)
)
_REACH = 0.2
_WINDOW_SIDE = 480
_LEAST_CONTRAST = 64
_MOST_OUTLIERS = 3


def without_outlying_label(artwork: Artwork, engine: OcrEngine) -> Artwork:
    """A label that is large beside its drawing would mislead both the shortlist and the alignment."""
    if _may_hide_label(artwork) and artwork.medium is Medium.INK:
        for place in Outline(artwork).outliers[:_MOST_OUTLIERS]:
            if _starts_like_label(~artwork.shade.pixels[place.slices], engine):
                return without_label_at(artwork, place, engine)
    return artwork


def without_label_at(artwork: Artwork, place: Rect, engine: OcrEngine) -> Artwork:
    """The same artwork, unless the place touches a label."""
    there = artwork.shade.pixels[place.within(artwork.pixels).slices]
    if not _may_hide_label(artwork) or not there.size or np.ptp(there) < _LEAST_CONTRAST:
        return artwork
    area = place.grown(_REACH * artwork.bounds.extent).within(artwork.pixels)
    step = max(area.extent / _WINDOW_SIDE, 1)
    to_picture = placing(step, step, area.x0, area.y0)
    window = ~artwork.shade.view(
        to_picture, max(round(area.width / step), 8), max(round(area.height / step), 8)
    )
    labels = (label.mapped(to_picture) for label in _labels(read_scattered(window, engine), window))
    label = next((label for label in labels if label.meets(place)), None)
    return with_tight_labels(without(artwork, label.as_box(artwork.pixels)), engine) if label else artwork


def _may_hide_label(artwork: Artwork) -> bool:
    """A picture has one label at most."""
    return not artwork.specimen.label_boxes


def _starts_like_label(patch: Pixels, engine: OcrEngine) -> bool:
    height, width = patch.shape
    if not 1.2 * min(height, width) < max(height, width) < 16 * min(height, width):
        return False
    ways = (0, 2) if width > height else (3, 1)
    return any(_BARE_PREFIX.match(engine.read_line(np.rot90(patch, turns)).text) for turns in ways)


def _labels(lines: list[Line], window: Pixels) -> Iterator[Rect]:
    """One inside a line, as in "TO FIG. 3", is part of the drawing."""
    numbers = [Rect.of(line.box, window) for line in lines if _BARE_NUMBER.fullmatch(line.text)]
    for line in lines:
        place = Rect.of(line.box, window)
        if label := _LABEL.match(line.text):
            # A title may follow it.
            words = [Rect.of(word.box, window) for word in line.words if word.start < label.end()]
            yield reduce(Rect.joined, words)
        elif _BARE_PREFIX.fullmatch(line.text):
            beside = place.grown(min(place.width, place.height))
            yield from [place.joined(number) for number in numbers if beside.meets(number)][:1]
