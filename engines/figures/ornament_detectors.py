"""Detectors for the three kinds of decorative picture: borders, barcodes and logos.

A picture that is marked `sure` is ignored without a person being asked. So a detector sets that only if no
technical figure could look the same.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from domain.figures.ornaments import Ornament, OrnamentKind
from engines.layout.boxes import Mask

_MAX_MEASURED_PIXELS = 400_000
"""The number of pixels to which a larger picture is reduced before it is measured."""
_MIN_VISIBLE_CONTRAST = 12
"""The smallest difference in tone that is not noise, out of 255."""
_MIN_INK_CONTRAST = 40
_MAX_ICON_SIDE_PX = 96

# Most line drawings have less ink than this, so they need not be decoded.
_MIN_BARCODE_INK_SHARE = 0.15
_MAX_DECODING_ZOOM = 3
_MAX_DECODED_SIDE_PX = 1600
_QUIET_ZONE_PX = 16
# As shares of the content: a code spans nearly all of it one way, and may leave room for text the other way.
_MIN_CODE_WIDTH_SHARE = 0.85
_MIN_BAR_HEIGHT_SHARE = 0.45
_MIN_SURE_BAR_HEIGHT_SHARE = 0.55
_MIN_MATRIX_CODE_HEIGHT_SHARE = 0.7

_MIN_FILL_AREA_SHARE = 0.7
_MIN_FRAME_AREA_SHARE = 0.85
_MIN_RULE_ASPECT_RATIO = 8
_MAX_HAIRLINE_WIDTH_PX = 4
_MIN_HAIRLINE_ASPECT_RATIO = 40
_MAX_GRADIENT_RESIDUAL = 4
"""How far a fill may depart from a smooth gradient, in levels of tone out of 255."""

_MAX_LOGO_SIDE_PX = 1200
_MIN_LOGO_INK_SHARE = 0.15
_MAX_LOGO_THIN_STROKE_SHARE = 0.25
_MAX_LOGO_EDGE_CROSSINGS = 16
_MIN_COLOURED_INK_SHARE = 0.3
_MIN_LOGO_FLAT_COLOUR_SHARE = 0.85
_MIN_WORDMARK_ASPECT_RATIO = 1.8
_MAX_ICON_INK_SHARE = 0.85


@dataclass(frozen=True)
class Content:
    """The part of a picture inside its white margins, scaled down if the picture is large."""

    colours: NDArray[np.int16]
    ink: Mask
    """The pixels that stand out from the paper."""
    box: tuple[int, int, int, int]
    """The content's left, top, right and bottom in the original picture, in pixels."""
    longer_side_px: int
    """The length of the content's longer side, in pixels of the original picture."""
    area_share: float
    """The share of the picture's area that the content's box covers."""

    @property
    def aspect_ratio(self) -> float:
        return float(max(self.ink.shape) / min(self.ink.shape))


def crop_to_content(picture: Image.Image) -> Content | None:
    """Return the picture without its white margins, or None if it is blank."""
    reduction = math.ceil(math.sqrt(picture.width * picture.height / _MAX_MEASURED_PIXELS))
    colours = np.asarray(picture.reduce(reduction), dtype=np.int16)
    darkness = _max_channel(255 - colours)
    if darkness.max() < _MIN_VISIBLE_CONTRAST:
        return None
    ink = darkness >= min(_MIN_INK_CONTRAST, darkness.max() / 2)
    x, y, width, height = cv2.boundingRect(ink.astype(np.uint8))
    inside = np.s_[y : y + height, x : x + width]
    right, bottom = min((x + width) * reduction, picture.width), min((y + height) * reduction, picture.height)
    return Content(
        colours=colours[inside],
        ink=ink[inside],
        box=(x * reduction, y * reduction, right, bottom),
        longer_side_px=max(width, height) * reduction,
        area_share=width * height / darkness.size,
    )


def detect_border(content: Content) -> Ornament | None:
    """Return a border ornament if the picture is a straight line, a plain fill or an empty frame.

    The line must be horizontal or vertical. Return None for any other picture.
    """
    is_border = (
        _is_rule(content)
        or (content.area_share > _MIN_FILL_AREA_SHARE and _is_fill(content))
        or (content.area_share > _MIN_FRAME_AREA_SHARE and _is_empty_frame(content))
    )
    return Ornament(OrnamentKind.BORDER, sure=True) if is_border else None


def _is_rule(content: Content) -> bool:
    """Return whether the content is long, thin and uniform along its length."""
    colours = (
        content.colours if content.ink.shape[1] > content.ink.shape[0] else content.colours.swapaxes(0, 1)
    )
    if content.aspect_ratio < _MIN_RULE_ASPECT_RATIO:
        return False
    if len(colours) <= _MAX_HAIRLINE_WIDTH_PX and content.aspect_ratio > _MIN_HAIRLINE_ASPECT_RATIO:
        return True
    ends = min(len(colours), colours.shape[1] // 20)
    return bool(np.abs(np.diff(colours[:, ends:-ends:2], axis=1)).max(initial=0) < _MIN_VISIBLE_CONTRAST)


def _is_fill(content: Content) -> bool:
    """Return whether the content is one colour or a smooth gradient. A blurred photograph is neither."""
    if min(content.ink.shape) < 8:
        return bool(np.ptp(content.colours, axis=(0, 1)).max() < _MIN_VISIBLE_CONTRAST)
    inner = content.colours[2:-2, 2:-2].astype(np.float32)
    if max(np.abs(np.diff(inner, axis=axis)).max() for axis in (0, 1)) > _MIN_VISIBLE_CONTRAST:
        return False
    tones = cv2.resize(inner, (16, 16), interpolation=cv2.INTER_AREA)
    # Subtracting the row means and the column means leaves nothing of a linear gradient.
    residual = tones - tones.mean(axis=0) - tones.mean(axis=1)[:, None] + tones.mean(axis=(0, 1))
    return bool(np.abs(residual).max() < _MAX_GRADIENT_RESIDUAL)


def _is_empty_frame(content: Content) -> bool:
    """Return whether the content is an empty rectangle, each of whose sides has a constant thickness."""
    ink, margin = content.ink, min(content.ink.shape) // 12
    if margin < 4 or ink[margin:-margin, margin:-margin].any():
        return False
    sides = (
        ink[:margin, margin:-margin],
        ink[-margin:, margin:-margin],
        ink[margin:-margin, :margin].T,
        ink[margin:-margin, -margin:].T,
    )
    # A tick or a numeral on one side would make it the axes of a chart, or the outline of a part.
    return all(strip.any() and np.ptp(strip[:, margin:-margin].sum(axis=0)) <= 1 for strip in sides)


def detect_barcode(content: Content, picture: Image.Image) -> Ornament | None:
    """Return a barcode ornament if the picture is one barcode, with at most some text above or below it.

    The code must decode, which rules out hatching, and must fill the picture, which rules out a drawing that
    contains one.
    """
    if content.ink.mean() < _MIN_BARCODE_INK_SHARE:
        return None
    import zxingcpp

    linear_formats = zxingcpp.barcode_formats_list(zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.AllLinear))
    grey = ImageOps.autocontrast(picture.crop(content.box).convert("L"))
    # The decoder measures bars in whole pixels, so it reads a coarse scan better when that is enlarged.
    zoom = min(_MAX_DECODING_ZOOM, _MAX_DECODED_SIDE_PX / max(grey.size))
    size = math.ceil(zoom * grey.width), math.ceil(zoom * grey.height)
    grey = grey.resize(size, Image.Resampling.LANCZOS)
    padded = ImageOps.expand(grey, _QUIET_ZONE_PX, "white")
    # With the default, local threshold, fewer rows decode, and the bars seem shorter than they are.
    for code in zxingcpp.read_barcodes(padded, binarizer=zxingcpp.Binarizer.FixedThreshold):
        position = code.position
        corners = position.top_left, position.top_right, position.bottom_right, position.bottom_left
        sides = np.ptp([(corner.x, corner.y) for corner in corners], axis=0) + 1
        # The code may lie on its side, so its width is taken to be the way in which it fills more.
        height_share, width_share = sorted(sides / size)
        min_height = _MIN_BAR_HEIGHT_SHARE if code.format in linear_formats else _MIN_MATRIX_CODE_HEIGHT_SHARE
        if width_share > _MIN_CODE_WIDTH_SHARE and height_share > min_height:
            return Ornament(OrnamentKind.BARCODE, sure=bool(height_share > _MIN_SURE_BAR_HEIGHT_SHARE))
    return None


def detect_logo(content: Content) -> Ornament | None:
    """Return a logo ornament if the picture is a few bold shapes in flat colours.

    A drawing, by contrast, has fine lines, and a photograph has shading.
    """
    ink, side = content.ink, content.longer_side_px
    if min(ink.shape) < 8 or side > _MAX_LOGO_SIDE_PX or ink.mean() < _MIN_LOGO_INK_SHARE:
        return None
    if _thin_stroke_share(ink) > _MAX_LOGO_THIN_STROKE_SHARE:
        return None
    if _edge_crossings(content) > _MAX_LOGO_EDGE_CROSSINGS:
        return None
    chroma = _max_channel(content.colours) + _max_channel(-content.colours)
    is_coloured = (chroma > _MIN_INK_CONTRAST)[ink].mean() > _MIN_COLOURED_INK_SHARE
    is_icon_sized = side <= _MAX_ICON_SIDE_PX
    if _flat_colour_share(content) > _MIN_LOGO_FLAT_COLOUR_SHARE:
        return Ornament(OrnamentKind.LOGO, sure=bool(is_coloured and is_icon_sized))
    # A small wordmark is nearly all edge, and an icon may be shaded. Unlike a photograph, both show paper.
    is_wordmark_sized = side <= 4 * _MAX_ICON_SIDE_PX and content.aspect_ratio > _MIN_WORDMARK_ASPECT_RATIO
    if (is_icon_sized or is_wordmark_sized) and is_coloured and ink.mean() < _MAX_ICON_INK_SHARE:
        return Ornament(OrnamentKind.LOGO, sure=False)
    return None


def _flat_colour_share(content: Content) -> float:
    """Return the share of the ink, away from edges, that is in its four commonest colours."""
    inner = content.ink & ~_edge_mask(content)
    if inner.sum() < 0.25 * content.ink.sum():
        return 0.0
    counts = np.bincount((content.colours[inner] // 16) @ np.array([256, 16, 1]))
    return float(np.sort(counts)[-4:].sum() / counts.sum())


def _thin_stroke_share(ink: Mask) -> float:
    """Return the share of the ink's outline that belongs to thin strokes.

    A stroke is thin if its width is under about a thirtieth of the content's shorter side.
    """
    padded, kernel_side = np.pad(ink, 1).astype(np.uint8), max(min(ink.shape) // 30, 2) | 1
    bold = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((kernel_side, kernel_side), np.uint8))
    outline = padded > cv2.erode(padded, np.ones((3, 3), np.uint8))
    return float((cv2.dilate(bold, np.ones((3, 3), np.uint8))[outline] == 0).mean())


def _edge_crossings(content: Content) -> float:
    """Return how detailed the content is, as the number of edges that a line across it meets.

    Every line parallel to the shorter side is counted, and the result is the 90th percentile.
    """
    edges = _edge_mask(content)
    edges = edges if edges.shape[0] < edges.shape[1] else edges.T
    return float(np.percentile((edges[1:] & ~edges[:-1]).sum(axis=0), 90))


def _edge_mask(content: Content) -> Mask:
    """Return the pixels at which the colour changes sharply."""
    spread = cv2.morphologyEx(content.colours, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return _max_channel(np.asarray(spread, np.int16)) > _MIN_INK_CONTRAST / 2


def _max_channel(colours: NDArray[np.int16]) -> NDArray[np.int16]:
    """Return each pixel's largest channel. This is many times faster than `max(axis=2)`."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
