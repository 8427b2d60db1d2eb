"""Removal of a pale watermark that runs diagonally across a scanned page, once or in tiles."""

import cv2
import numpy as np

from engines.layout.boxes import Boxes, Numbers, heights, widths
from engines.layout.stamps import find_legend
from engines.ocr import OcrEngine, Reading
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import Grey, closed, crop, dilated

# A watermark is sought in every third row and column of pixels.
_STEP = 3
# How much darker than the paper it is: at least this many greys, and at most this share of the print.
_MIN_CONTRAST = 14
_MAX_CONTRAST_SHARE = 0.62
_MIN_PAGE_SHARE = 0.001
_MIN_ANGLE_DEGREES = 12
# How many times as sharp its lines are at their own angle as when level or upright.
_MIN_SHARPNESS_GAIN = 1.25
_MIN_CONFIDENCE = 0.8
_MIN_LETTERS = 4

# Limits on the work for one page.
_MAX_POINTS = 3000
_MAX_LINES_READ = 8


def remove_watermark(ink: Ink, engine: OcrEngine) -> tuple[Ink, tuple[str, ...]]:
    """Return the ink without its watermark, and the watermark's confidentiality legends.

    Nothing is removed unless it reads as text, since a pale slanting shape may be part of a figure.
    """
    small = np.ascontiguousarray(ink.picture[::_STEP, ::_STEP])
    lightest = ink.paper - _MIN_CONTRAST
    darkest = ink.paper - _MAX_CONTRAST_SHARE * (ink.paper - float(small.min()))
    # The edges of the print are pale too.
    is_clear = 1 - dilated((small < darkest).view(np.uint8), 3, 3)
    pale = (small < lightest).view(np.uint8) & is_clear
    if np.count_nonzero(pale) < _MIN_PAGE_SHARE * pale.size or (angle := _find_slant(pale)) is None:
        return ink, ()
    shade = float(np.percentile(small[pale > 0], 25))
    transform, size = _levelling_transform(small.shape, angle)
    shown = _fill_in((small < (shade + ink.paper) / 2).view(np.uint8) & is_clear, is_clear)
    level = np.asarray(cv2.warpAffine(shown, transform, size, borderValue=(255,)), np.uint8)
    lines = engine.find_text(level)
    lines = lines[widths(lines) > heights(lines)]
    texts = _read_lines(level, lines, engine)
    if not texts:
        return ink, ()
    bands = np.zeros_like(level)
    for _, top, _, bottom in lines.tolist():
        crop(bands, (0, top, size[0], bottom), 0.3 * (bottom - top))[:] = 1
    # Each band is extended across the page, over the tiles that the page's edge cuts off.
    back = np.asarray(cv2.invertAffineTransform(transform), np.float64) * _STEP
    is_marked = cv2.warpAffine(bands, back, ink.picture.shape[::-1], flags=cv2.INTER_NEAREST) > 0
    white = max(shade - 0.2 * (ink.paper - shade) - 5, 1)
    lightened = np.minimum(np.arange(256) * ink.paper / white, ink.paper).astype(np.uint8)
    picture = np.where(is_marked, lightened[ink.picture], ink.picture)
    return ink.remeasured(picture), tuple(dict.fromkeys(filter(None, map(find_legend, texts))))


def _find_slant(pale: Grey) -> float | None:
    """Return the angle of the pale lines, in degrees clockwise, or None if they do not slant."""
    ys, xs = np.nonzero(pale)
    sample = np.random.default_rng(0).integers(len(xs), size=_MAX_POINTS)
    ys, xs = ys[sample], xs[sample]

    def sharpness(angle: float) -> float:
        offsets = ys * np.cos(np.radians(angle)) - xs * np.sin(np.radians(angle))
        return float((np.bincount(((offsets - offsets.min()) / 4).astype(int)) ** 2).sum())

    best = max(range(-90, 90), key=sharpness)
    is_slanted = _MIN_ANGLE_DEGREES <= abs(best) <= 90 - _MIN_ANGLE_DEGREES
    is_sharp = sharpness(best) > _MIN_SHARPNESS_GAIN * max(sharpness(0), sharpness(90))
    return float(best) if is_slanted and is_sharp else None


def _levelling_transform(shape: tuple[int, ...], angle: float) -> tuple[Numbers, tuple[int, int]]:
    """Return the rotation that levels a slant, and the size of a picture that holds the whole result."""
    height, width = shape
    transform = np.asarray(cv2.getRotationMatrix2D((0, 0), angle, 1), np.float64)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ transform[:, :2].T
    transform[:, 2] = -corners.min(axis=0)
    across, down = np.ptp(corners, axis=0)
    return transform, (int(across) + 1, int(down) + 1)


def _fill_in(pale: Grey, is_clear: Grey) -> Grey:
    """Return a black-on-white picture of the pale pixels, continued under the print that crosses them."""
    near, known = (cv2.GaussianBlur(it.astype(np.float32), (0, 0), 2) for it in (pale, is_clear))
    share = np.where(is_clear > 0, pale, near / np.maximum(known, 1e-4))
    return np.asarray(255 * (1 - share.clip(0, 1)), np.uint8)


def _read_lines(picture: Grey, lines: Boxes, engine: OcrEngine) -> list[str]:
    """Return the legible texts among the largest lines."""
    largest = lines[np.argsort(-widths(lines) * heights(lines), kind="stable")][:_MAX_LINES_READ]
    readings = [_read_line(crop(picture, line), engine) for line in largest]
    texts = [
        it.text
        for it in readings
        if it.confidence >= _MIN_CONFIDENCE and sum(map(str.isalnum, it.text)) >= _MIN_LETTERS
    ]
    # A tile at the edge of the page is a part of the others.
    return [text for text in texts if not any(text != other and text in other for other in texts)]


def _read_line(patch: Grey, engine: OcrEngine) -> Reading:
    """Read a line as it is and with the nicks in its letters closed. Prefer a reading that is a legend."""
    nick = len(patch) / 12
    readings = map(engine.read_line, (patch, 255 - closed(255 - patch, nick, nick)))
    return max(readings, key=lambda it: (bool(find_legend(it.text)), it.confidence))
