"""Removes from the picture of a line what is not its own type: specks, and parts of the lines around it."""

import numpy as np

from engines.ocr.pixels import Grey, connected_components, dilated

# The side of a square of the same area. The dot of an i is larger.
_MAX_SPECK_X_HEIGHTS = 0.15
_MAX_DASH_X_HEIGHTS = 0.17
_MIN_UNDERSCORE_X_HEIGHTS = 0.7


def without_strays(patch: Grey, threshold: float, baseline: float, x_height: float) -> Grey:
    """Return a copy of a line's picture without the marks that OCR would read as accents or punctuation.

    `baseline` is in pixels from the top of the picture, and `threshold` is the lightest grey of ink.
    """
    labels, stats = connected_components((patch <= threshold).view(np.uint8))
    _, top, width, height, area = stats.T
    is_above, is_below = top + height < baseline - x_height, top > baseline + 0.1 * x_height
    is_cut_off = top + height == len(patch)
    is_stray = (
        (area < (_MAX_SPECK_X_HEIGHTS * x_height) ** 2)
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
