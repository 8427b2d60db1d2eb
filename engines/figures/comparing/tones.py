"""Comparison of photographs and screenshots by lightness and colour, allowing for JPEG and resizing."""

from collections.abc import Iterator

import cv2
import numpy as np

from engines.figures.comparing.findings import Findings, Spot, find_peaks, noise_level
from engines.figures.comparing.pair import Pair, Side
from engines.figures.pixels import Pixels, Pyramid, Rect, blur_to_bytes, dilated, eroded, inverse, threshold

# Contrasts are in levels of tone, out of 255.
_MIN_NOTICEABLE_CONTRAST = 10
_MIN_CERTAIN_CONTRAST = 22
_MIN_BROAD_CONTRAST = 9
_MIN_CHROMA_CONTRAST = 14
_MIN_EDGE_CONTRAST = 24
_MAX_CROPPED_SHARE = 0.01
"""The widest strip that one copy may lack without that being a change, as a share of the longer side."""
_JPEG_RINGING_PX = 12
"""How far JPEG ringing spreads into a margin."""


def compare_tones(pair: Pair) -> Findings:
    """Return the differences between two aligned continuous-tone pictures."""
    light, other_light = _match_sharpness(pair.one.view, pair.other.view)
    contrast = blur_to_bytes(_absolute_difference(light, other_light), 0.8)
    content = threshold(np.maximum(_local_range(light), _local_range(other_light)), _MIN_EDGE_CONTRAST)
    noise = min(noise_level(contrast, content), _MIN_CERTAIN_CONTRAST / 2)
    certain = max(_MIN_CERTAIN_CONTRAST, 3 * noise)
    spots = find_peaks(contrast, max(_MIN_NOTICEABLE_CONTRAST, 1.6 * noise))
    broad = _tolerant_difference(blur_to_bytes(light, 3), blur_to_bytes(other_light, 3))
    changed = [
        *(spot for spot in spots if spot.strength >= certain),
        *find_peaks(broad, _MIN_BROAD_CONTRAST + noise / 2),
        *find_peaks(_chroma_difference(pair), _MIN_CHROMA_CONTRAST),
    ]
    changes = [Spot(height * region.width * region.height / 255, region) for height, region in changed]
    changes += [spot for side in pair.sides for spot in _find_cropped_strips(side)]
    suspects = [Spot(1.5 * height / certain, region) for height, region in spots]
    return Findings(
        changes=changes,
        suspects=suspects,
        content=content,
        unshared=content & threshold(contrast, certain),
        noise=noise / _MIN_CERTAIN_CONTRAST,
    )


def _match_sharpness(one: Pixels, other: Pixels) -> tuple[Pixels, Pixels]:
    """Return both views blurred so that they are about equally sharp.

    Both are blurred slightly. The sharper is then blurred further for as long as that reduces their
    difference.
    """
    base = 0.9
    soft, other_soft = blur_to_bytes(one, base), blur_to_bytes(other, base)
    best, best_distance = (soft, other_soft), cv2.norm(soft, other_soft, cv2.NORM_L2)
    is_sharper = cv2.norm(_local_range(soft), cv2.NORM_L2) > cv2.norm(_local_range(other_soft), cv2.NORM_L2)
    for sigma in (1.0, 1.1, 1.25, 1.4, 1.6, 1.9):
        tried = (blur_to_bytes(one, sigma), other_soft) if is_sharper else (soft, blur_to_bytes(other, sigma))
        if (distance := cv2.norm(*tried, cv2.NORM_L2)) >= best_distance:
            break
        best, best_distance = tried, distance
    return best


def _local_range(view: Pixels) -> Pixels:
    """Return the morphological gradient: the range of tones within one pixel of each pixel."""
    return dilated(view, 1) - eroded(view, 1)


def _absolute_difference(one: Pixels, other: Pixels) -> Pixels:
    return np.asarray(cv2.absdiff(one, other), dtype=np.uint8)


def _tolerant_difference(one: Pixels, other: Pixels) -> Pixels:
    """Return the difference between two views at each pixel, tolerating a shift of one pixel.

    It is how far a pixel's tone lies outside the range of tones around that pixel in the other view.
    """
    return np.maximum(
        _absolute_difference(one, np.clip(one, eroded(other, 1), dilated(other, 1))),
        _absolute_difference(other, np.clip(other, eroded(one, 1), dilated(one, 1))),
    )


def _chroma_difference(pair: Pair) -> Pixels:
    """Return how much the pictures differ in colour at each pixel.

    Both are blurred first, because JPEG stores colour at half resolution.
    """
    colour, other_colour = _chroma(pair.one), pair.flow.warp(_chroma(pair.other))
    change = _tolerant_difference(blur_to_bytes(colour, 2.5), blur_to_bytes(other_colour, 2.5))
    return np.maximum(change[..., 0], change[..., 1])


def _chroma(side: Side) -> Pixels:
    """Return the Cr and Cb channels of a picture in the shared view."""
    height, width = side.view.shape
    if side.artwork.pixels.ndim == 2:
        return np.full((height, width, 2), 128, np.uint8)
    view = Pyramid(side.artwork.pixels, zero_border=False).view(side.matrix, width, height)
    return np.ascontiguousarray(cv2.cvtColor(view, cv2.COLOR_RGB2YCrCb)[..., 1:], dtype=np.uint8)


def _find_cropped_strips(side: Side) -> Iterator[Spot]:
    """Yield the strips of a picture that lie outside the shared view, because the other was cropped."""
    height, width = side.view.shape
    x0, y0, x1, y1 = side.artwork.bounds.transformed(inverse(side.matrix))
    strips = Rect(x0, y0, 0, y1), Rect(width, y0, x1, y1), Rect(x0, y0, x1, 0), Rect(x0, height, x1, y1)
    for strip in strips:
        if min(strip.width, strip.height) > max(_MAX_CROPPED_SHARE * max(width, height), _JPEG_RINGING_PX):
            yield Spot(strip.width * strip.height / 10, strip)
