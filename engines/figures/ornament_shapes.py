"""What each kind of ornament looks like. Only what no technical figure could resemble is called sure."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from domain.ornaments import Ornament, OrnamentKind
from engines.layout.boxes import Mask

_MOST_PIXELS = 400_000
# Differences of tone, out of 255.
_FAINT = 12
_PLAIN = 40
_ICON_PIXELS = 96

# Line drawings have less ink than this, and are spared the decoder's time.
_MIN_BARCODE_INK_SHARE = 0.15
_MAX_DECODING_ZOOM = 3
_MAX_DECODED_SIDE_PX = 1600
_QUIET_ZONE_PX = 16
# As shares of the content: a code spans nearly all of it one way, and may leave room for print the other way.
_MIN_CODE_SPAN = 0.85
_MIN_BAR_HEIGHT = 0.45
_MIN_SURE_BAR_HEIGHT = 0.55
_MIN_MATRIX_CODE_HEIGHT = 0.7


@dataclass(frozen=True)
class Sight:
    """A picture without its margins."""

    colours: NDArray[np.int16]
    ink: Mask
    """What stands out from the paper."""
    box: tuple[int, int, int, int]
    side: int
    """The longer one, in the picture's own pixels."""
    share: float
    """Of the picture, that is not margin."""

    @property
    def elongation(self) -> float:
        return float(max(self.ink.shape) / min(self.ink.shape))


def look_at(picture: Image.Image) -> Sight | None:
    """None if there is nothing on the paper."""
    shrink = math.ceil(math.sqrt(picture.width * picture.height / _MOST_PIXELS))
    colours = np.asarray(picture.reduce(shrink), dtype=np.int16)
    depth = _strongest(255 - colours)
    if depth.max() < _FAINT:
        return None
    x, y, width, height = cv2.boundingRect((depth >= min(_PLAIN, depth.max() / 2)).astype(np.uint8))
    inside = np.s_[y : y + height, x : x + width]
    return Sight(
        colours[inside],
        depth[inside] >= min(_PLAIN, depth.max() / 2),
        (
            x * shrink,
            y * shrink,
            min((x + width) * shrink, picture.width),
            min((y + height) * shrink, picture.height),
        ),
        max(width, height) * shrink,
        width * height / depth.size,
    )


def as_border(sight: Sight) -> Ornament | None:
    is_border = (
        _is_rule(sight)
        or (sight.share > 0.7 and _is_wash(sight))
        or (sight.share > 0.85 and _is_empty_frame(sight))
    )
    return Ornament(OrnamentKind.BORDER, sure=True) if is_border else None


def _is_rule(sight: Sight) -> bool:
    """Long, and the same all along."""
    colours = sight.colours if sight.ink.shape[1] > sight.ink.shape[0] else sight.colours.swapaxes(0, 1)
    if sight.elongation < 8:
        return False
    if len(colours) <= 4 and sight.elongation > 40:
        return True
    ends = min(len(colours), colours.shape[1] // 20)
    return bool(np.abs(np.diff(colours[:, ends:-ends:2], axis=1)).max(initial=0) < _FAINT)


def _is_wash(sight: Sight) -> bool:
    """One colour, or a steady passage between colours. Even a blurred photograph has more to it."""
    if min(sight.ink.shape) < 8:
        return bool(np.ptp(sight.colours, axis=(0, 1)).max() < _FAINT)
    inner = sight.colours[2:-2, 2:-2].astype(np.float32)
    if max(np.abs(np.diff(inner, axis=axis)).max() for axis in (0, 1)) > _FAINT:
        return False
    tones = cv2.resize(inner, (16, 16), interpolation=cv2.INTER_AREA)
    # What is left when a change from side to side and another from top to bottom are taken away.
    rest = tones - tones.mean(axis=0) - tones.mean(axis=1)[:, None] + tones.mean(axis=(0, 1))
    return bool(np.abs(rest).max() < 4)


def _is_empty_frame(sight: Sight) -> bool:
    ink, rim = sight.ink, min(sight.ink.shape) // 12
    if rim < 4 or ink[rim:-rim, rim:-rim].any():
        return False
    sides = ink[:rim, rim:-rim], ink[-rim:, rim:-rim], ink[rim:-rim, :rim].T, ink[rim:-rim, -rim:].T
    # A tick or a numeral on one side would make it the axes of a chart, or the outline of a part.
    return all(side.any() and np.ptp(side[:, rim:-rim].sum(axis=0)) <= 1 for side in sides)


def as_barcode(sight: Sight, picture: Image.Image) -> Ornament | None:
    """Return a barcode ornament if the picture is one barcode, with at most some print above or below it.

    The code must decode, which rules out hatching, and fill the picture, which rules out a drawing of one.
    """
    if sight.ink.mean() < _MIN_BARCODE_INK_SHARE:
        return None
    import zxingcpp

    linear_formats = zxingcpp.barcode_formats_list(zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.AllLinear))
    grey = ImageOps.autocontrast(picture.crop(sight.box).convert("L"))
    # The decoder measures bars in whole pixels, so it reads a coarse scan better when that is enlarged.
    zoom = min(_MAX_DECODING_ZOOM, _MAX_DECODED_SIDE_PX / max(grey.size))
    grey = grey.resize(
        (math.ceil(zoom * grey.width), math.ceil(zoom * grey.height)), Image.Resampling.LANCZOS
    )
    padded = ImageOps.expand(grey, _QUIET_ZONE_PX, "white")
    # With the default, local threshold, fewer rows decode, and the bars seem shorter than they are.
    for code in zxingcpp.read_barcodes(padded, binarizer=zxingcpp.Binarizer.FixedThreshold):
        at = code.position
        corners = [
            (point.x, point.y) for point in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        ]
        shorter, longer = sorted((np.ptp(corners, axis=0) + 1) / grey.size)
        is_linear = code.format in linear_formats
        if longer > _MIN_CODE_SPAN and shorter > (_MIN_BAR_HEIGHT if is_linear else _MIN_MATRIX_CODE_HEIGHT):
            return Ornament(OrnamentKind.BARCODE, sure=bool(shorter > _MIN_SURE_BAR_HEIGHT))
    return None


def as_logo(sight: Sight) -> Ornament | None:
    """A few bold shapes in flat colours. A drawing has fine lines, and a photograph has shading."""
    ink = sight.ink
    if min(ink.shape) < 8 or sight.side > 1200 or ink.mean() < 0.15:
        return None
    if _fine_share(ink) > 0.25 or _detail(sight) > 16:
        return None
    is_coloured = (_strongest(sight.colours) + _strongest(-sight.colours) > _PLAIN)[ink].mean() > 0.3
    if _flatness(sight) > 0.85:
        return Ornament(OrnamentKind.LOGO, sure=bool(is_coloured and sight.side <= _ICON_PIXELS))
    # Small lettering is nearly all edge, and an icon may be shaded. Unlike photographs, they stand on paper.
    is_small = sight.side <= _ICON_PIXELS or (sight.side <= 4 * _ICON_PIXELS and sight.elongation > 1.8)
    return Ornament(OrnamentKind.LOGO, sure=False) if is_small and is_coloured and ink.mean() < 0.85 else None


def _flatness(sight: Sight) -> float:
    """The share of the ink, away from edges, that is of its four commonest colours."""
    inner = sight.ink & ~_edges(sight)
    if inner.sum() < 0.25 * sight.ink.sum():
        return 0.0
    counts = np.bincount((sight.colours[inner] // 16) @ np.array([256, 16, 1]))
    return float(np.sort(counts)[-4:].sum() / counts.sum())


def _fine_share(ink: Mask) -> float:
    """The share of the outline that belongs to strokes under a thirtieth of the picture's shorter side."""
    marks, pen = np.pad(ink, 1).astype(np.uint8), max(min(ink.shape) // 30, 2) | 1
    bold = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((pen, pen), np.uint8))
    outline = marks > cv2.erode(marks, np.ones((3, 3), np.uint8))
    return float((cv2.dilate(bold, np.ones((3, 3), np.uint8))[outline] == 0).mean())


def _detail(sight: Sight) -> float:
    """How many edges a line across the shorter side meets."""
    edges = _edges(sight)
    edges = edges if edges.shape[0] < edges.shape[1] else edges.T
    return float(np.percentile((edges[1:] & ~edges[:-1]).sum(axis=0), 90))


def _edges(sight: Sight) -> Mask:
    spread = cv2.morphologyEx(sight.colours, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return _strongest(np.asarray(spread, np.int16)) > _PLAIN / 2


def _strongest(colours: NDArray[np.int16]) -> NDArray[np.int16]:
    """Of the three channels. Many times faster than `max(axis=2)`."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
