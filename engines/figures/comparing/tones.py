"""Compares photographs and screenshots by lightness and colour, allowing for JPEG and resizing."""

from collections.abc import Iterator

import cv2
import numpy as np

from engines.figures.comparing.findings import Findings, Spot, peaks, usual_peak
from engines.figures.comparing.pair import Pair, Side
from engines.figures.planes import Pixels, Pyramid, Rect, above, dilated, eroded, inverse, softened

# In levels, of 255.
_NOTICEABLE, _CERTAIN = 10, 22
_BROAD_CHANGE = 9
_COLOUR_CHANGE = 14
_EDGE = 24
_MOST_OVERHANG = 0.01
# In pixels: ripples spread this far into a margin.
_JPEG_FRINGE = 12


def compare_tones(pair: Pair) -> Findings:
    light, other_light = _equally_sharp(pair.one.view, pair.other.view)
    contrast = softened(_apart(light, other_light), 0.8)
    content = above(np.maximum(_roughness(light), _roughness(other_light)), _EDGE)
    noise = min(usual_peak(contrast, content), _CERTAIN / 2)
    certain = max(_CERTAIN, 3 * noise)
    spots = peaks(contrast, max(_NOTICEABLE, 1.6 * noise))
    broad = _outside(softened(light, 3), softened(other_light, 3))
    changed = [
        *(spot for spot in spots if spot.strength >= certain),
        *peaks(broad, _BROAD_CHANGE + noise / 2),
        *peaks(_recolouring(pair), _COLOUR_CHANGE),
    ]
    changes = [Spot(height * place.width * place.height / 255, place) for height, place in changed]
    changes += [spot for side in pair.sides for spot in _overhangs(side)]
    doubts = [Spot(1.5 * height / certain, place) for height, place in spots]
    return Findings(changes, [], doubts, [], content, content & above(contrast, certain), noise / _CERTAIN)


def _equally_sharp(one: Pixels, other: Pixels) -> tuple[Pixels, Pixels]:
    """Blurs both a little, and the sharper by as much more as brings them closest."""
    base = 0.9
    soft, other_soft = softened(one, base), softened(other, base)
    best, least = (soft, other_soft), cv2.norm(soft, other_soft, cv2.NORM_L2)
    is_sharper = cv2.norm(_roughness(soft), cv2.NORM_L2) > cv2.norm(_roughness(other_soft), cv2.NORM_L2)
    for sigma in (1.0, 1.1, 1.25, 1.4, 1.6, 1.9):
        tried = (softened(one, sigma), other_soft) if is_sharper else (soft, softened(other, sigma))
        if (distance := cv2.norm(*tried, cv2.NORM_L2)) >= least:
            break
        best, least = tried, distance
    return best


def _roughness(view: Pixels) -> Pixels:
    return dilated(view, 1) - eroded(view, 1)


def _apart(one: Pixels, other: Pixels) -> Pixels:
    return np.asarray(cv2.absdiff(one, other), dtype=np.uint8)


def _outside(one: Pixels, other: Pixels) -> Pixels:
    """By how much each lies outside the range that the other has within a pixel."""
    return np.maximum(
        _apart(one, np.clip(one, eroded(other, 1), dilated(other, 1))),
        _apart(other, np.clip(other, eroded(one, 1), dilated(one, 1))),
    )


def _recolouring(pair: Pair) -> Pixels:
    """JPEG keeps colour at half the resolution, and coarsely."""
    colour, other_colour = _chroma(pair.one), pair.bend.applied(_chroma(pair.other))
    change = _outside(softened(colour, 2.5), softened(other_colour, 2.5))
    return np.maximum(change[..., 0], change[..., 1])


def _chroma(side: Side) -> Pixels:
    height, width = side.view.shape
    if side.artwork.pixels.ndim == 2:
        return np.full((height, width, 2), 128, np.uint8)
    view = Pyramid(side.artwork.pixels, on_blank=False).view(side.matrix, width, height)
    return np.ascontiguousarray(cv2.cvtColor(view, cv2.COLOR_RGB2YCrCb)[..., 1:], dtype=np.uint8)


def _overhangs(side: Side) -> Iterator[Spot]:
    """The parts of it that the other was cut short of."""
    height, width = side.view.shape
    x0, y0, x1, y1 = side.artwork.bounds.mapped(inverse(side.matrix))
    strips = Rect(x0, y0, 0, y1), Rect(width, y0, x1, y1), Rect(x0, y0, x1, 0), Rect(x0, height, x1, y1)
    for strip in strips:
        if min(strip.width, strip.height) > max(_MOST_OVERHANG * max(width, height), _JPEG_FRINGE):
            yield Spot(strip.width * strip.height / 10, strip)
