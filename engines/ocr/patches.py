"""Cuts the picture of a line or a word for the recogniser, without specks or parts of the lines around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from domain.text.exponents import ScriptLevel
from engines.layout.boxes import Boxes, Numbers, enclosing_box, heights, widths
from engines.ocr.pixels import Grey, connected_components, crop, dilated, padded, resize

_MIN_PADDING_LINE_HEIGHTS = 0.12
# Wider spaces are narrowed to this, because the recogniser takes as long over blank paper as over print.
_MAX_SPACE_X_HEIGHTS = 0.9

_MIN_LETTER_X_HEIGHTS = 0.7
_MAX_BASELINE_ERROR_X_HEIGHTS = 0.2
_MIN_LEVEL_SHARE = 0.6
# Above the baseline and below it: the reach of ordinary letters, and that of exponents and accents.
_MIN_REACH_X_HEIGHTS = (1.4, 0.45)
_MAX_REACH_X_HEIGHTS = (2.0, 0.75)

# The side of a square of the same area. The dot of an i is larger.
_MAX_SPECK_X_HEIGHTS = 0.15
_MAX_DASH_X_HEIGHTS = 0.17
_MIN_UNDERSCORE_X_HEIGHTS = 0.7


@dataclass(frozen=True)
class Band:
    """The strip of a page's picture that holds one row of text. `x_height` is that of the page."""

    picture: Grey
    threshold: float
    x_height: float
    top: float
    bottom: float
    baseline: float
    own_x_height: float | None = None
    """The row's own x-height. None unless the row is plain enough to tell stray marks from its own."""

    def fitted_to(self, glyphs: Boxes) -> "Band":
        """Return the band narrowed to a row's letters. One of Chinese, a formula or a curved line is not."""
        letters = glyphs[heights(glyphs) >= _MIN_LETTER_X_HEIGHTS * self.x_height]
        level = letters[np.abs(letters[:, 3] - self.baseline) < _MAX_BASELINE_ERROR_X_HEIGHTS * self.x_height]
        if len(level) <= max(_MIN_LEVEL_SHARE * len(letters), 3) or look_like_cjk(glyphs, self.x_height):
            return self
        x_height = _small_letter_height(level)
        # A glyph that reaches too far is joined to a speck, or to a letter of the next line.
        above, below = (
            reach[reach < most * x_height].max(initial=least * x_height)
            for reach, least, most in zip(
                (self.baseline - glyphs[:, 1], glyphs[:, 3] - self.baseline),
                _MIN_REACH_X_HEIGHTS,
                _MAX_REACH_X_HEIGHTS,
                strict=True,
            )
        )
        top, bottom = max(self.top, self.baseline - above), min(self.bottom, self.baseline + below)
        return replace(self, top=top, bottom=bottom, own_x_height=x_height)

    def make_patch(self, glyphs: Boxes, levels: Sequence[ScriptLevel] = ()) -> tuple[Grey, Numbers]:
        """Crop and pad a picture of the glyphs for the recogniser.

        Return the picture and, for each of its pixel columns, the x on the page that it came from. Wide
        spaces are narrowed. Glyphs that `levels` marks as raised or lowered are enlarged and moved to the
        baseline.
        """
        x0, _, x1, _ = enclosing_box(glyphs)
        x_height, left = self.x_height, max(round(x0 - 1), 0)
        patch = crop(self.picture, (x0, self.top, x1, self.bottom), margin=1)
        if self.own_x_height:
            baseline = self.baseline - self.top + 1
            patch = without_strays(
                patch, self.threshold, baseline, self.own_x_height, min(x_height, self.own_x_height)
            )
        above = round(max(_MIN_PADDING_LINE_HEIGHTS * len(patch), (2.5 * x_height - len(patch)) / 2))
        side = round(0.7 * x_height)
        patch = padded(patch, above, 0)
        # How often each column is copied: 0 inside a wide space, and 2 to widen an enlarged glyph.
        repeats = np.zeros(patch.shape[1], dtype=np.intp)
        reach = _MAX_SPACE_X_HEIGHTS * max(x_height, _small_letter_height(glyphs)) / 2
        for start, _, end, _ in (glyphs - left).tolist():
            repeats[max(round(start - reach), 0) : round(end + reach)] = 1
        for glyph, level in zip(glyphs, levels, strict=False):
            if level is not ScriptLevel.BASELINE:
                start = round(glyph[0]) - left
                self._move_to_baseline(patch, glyph, start, round(self.baseline - self.top) + 1 + above)
                repeats[start : round(glyph[2]) - left : 3] = 2
        kept = np.repeat(np.arange(len(repeats)), repeats)
        columns = (kept + left).take(np.arange(-side, len(kept) + side), mode="clip").astype(np.float64)
        return padded(patch.take(kept, axis=1), 0, side), columns

    def _move_to_baseline(self, patch: Grey, glyph: Numbers, start: int, baseline_y: int) -> None:
        """Redraw a superscript or subscript in the picture `patch`, taller and standing on the baseline."""
        small = crop(self.picture, glyph)
        height, width = min(round(1.4 * len(small)), baseline_y), small.shape[1]
        if height > 0 and baseline_y <= len(patch) and start + width <= patch.shape[1]:
            patch[:, start : start + width] = patch.max()
            patch[baseline_y - height : baseline_y, start : start + width] = resize(small, width, height)


def _small_letter_height(glyphs: Boxes) -> float:
    return float(np.sort(heights(glyphs))[len(glyphs) * 35 // 100])


def look_like_cjk(glyphs: Boxes, x_height: float) -> bool:
    """Return whether most glyphs are tall and square, as Chinese and Japanese characters are.

    A line of those is not narrowed before recognition, because that would blur them.
    """
    return bool(((heights(glyphs) > 1.2 * x_height) & (widths(glyphs) > 0.85 * heights(glyphs))).mean() > 0.6)


def without_strays(patch: Grey, threshold: float, baseline: float, x_height: float, smallest: float) -> Grey:
    """Return a copy of a line's picture without the marks that OCR would read as accents or punctuation.

    `baseline` is in pixels from the top of the picture, and `threshold` is the lightest grey of ink. Specks
    are measured by the x-height `smallest`, since that of a row of capitals is too great.
    """
    labels, stats = connected_components((patch <= threshold).view(np.uint8))
    _, top, width, height, area = stats.T
    is_above, is_below = top + height < baseline - x_height, top > baseline + 0.1 * x_height
    is_cut_off = top + height == len(patch)
    is_stray = (
        (area < (_MAX_SPECK_X_HEIGHTS * smallest) ** 2)
        | (is_above & ((top == 0) | (height < _MAX_DASH_X_HEIGHTS * x_height) & (width > 1.5 * height)))
        | (is_below & (is_cut_off | (width < _MIN_UNDERSCORE_X_HEIGHTS * x_height)))
    )
    is_stray[0] = False
    if not is_stray.any():
        return patch
    stray = is_stray[labels]
    cleaned = patch.copy()
    # The grey fringe of a stray goes too.
    cleaned[stray | (dilated(stray.view(np.uint8), 3, 3).view(bool) & (labels == 0))] = patch.max()
    return cleaned
