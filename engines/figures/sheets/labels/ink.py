"""The ink of a hand-lettered label, picked out from the drawing around it. The label must be upright."""

from typing import NamedTuple

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, share_inside
from engines.layout.boxes import (
    Mask,
    Numbers,
    as_boxes,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr.pixels import Grey, resize

# In heights of the word "Fig".
_MAX_GAP_BEFORE_NUMBER = 2.0
_MAX_NUMBER_WIDTH = 3.5
_USUAL_NUMBER_WIDTH = 1.3
_MAX_LETTER_HEIGHT = 1.6
_MIN_LETTER_HEIGHT = 0.14
_MIN_DIGIT_HEIGHT = 0.3
_MAX_WORD_WIDTH = 12
# In heights of the number's first digit.
_MIN_RAISED_LETTER_HEIGHT = 0.25
_MAX_GAP_IN_NUMBER = 0.7
_MIN_FULL_HEIGHT = 0.8
_MIN_RAISE = 0.3
_LOWERED_LETTER_HEIGHT = 0.75
_MIN_RAISED_LETTER_ASPECT_RATIO = 0.6
"""The least ratio of width to height of a raised letter. A narrower mark is a prime."""
_MIN_CLEAN_INK_SHARE = 0.75


class Number(NamedTuple):
    """The characters that follow the word "Fig"."""

    box: Numbers
    components: Mask
    ink: Grey
    """A picture of them, in which a raised letter stands on the line."""
    least_length: int = 1
    """The number of separate characters of full height. There may be more, which touch or are small."""
    has_raised_letter: bool = False


def find_number(components: Components, prefix: Numbers) -> Number:
    """Return the characters that follow the "Fig" in the box `prefix`.

    If there are none, as when they touch the drawing, the result has all the ink where they would be.
    """
    characters = _characters_after(components, prefix)
    height = prefix[3] - prefix[1]
    if not characters:
        right = min(prefix[2] + _USUAL_NUMBER_WIDTH * height, components.ids.shape[1])
        box = np.array([min(prefix[2], right - 1), prefix[1], right, prefix[3]])
        return Number(box, components.empty_mask(), ink_in(components, box))
    boxes = as_boxes(characters.values())
    box = enclosing_box(boxes)
    chosen = components.mask_of(np.array(list(characters)))
    # The loose strokes of a digit, such as the top of a 5, are too flat to count as characters.
    chosen |= share_inside(components.boxes, grown(box, 0.15 * height)) > 0.8
    chosen[0] = False
    raised = next(
        (n for n in range(1, len(boxes)) if _is_raised(enclosing_box(boxes[n:]), enclosing_box(boxes[:n]))), 0
    )
    if not raised:
        full = boxes[heights(boxes) > _MIN_FULL_HEIGHT * (box[3] - box[1])]
        length = len(cluster_intervals(full[:, 0], full[:, 2], 0))
        return Number(box, chosen, ink_in(components, box, chosen), length)
    letter = components.mask_of(np.array(list(characters)[raised:]))
    digits = ink_in(components, enclosing_box(boxes[:raised]), chosen & ~letter)
    ink = _beside(digits, ink_in(components, enclosing_box(boxes[raised:]), letter))
    return Number(box, chosen, ink, has_raised_letter=True)


def prefix_ink(components: Components, box: Numbers) -> Grey:
    """Return the ink of the word at `box`, without the lines of the drawing that stray into the box."""
    height = box[3] - box[1]
    letters = components.within(grown(box, _MAX_NUMBER_WIDTH * height, 0.35 * height), 0.9)
    clean, whole = ink_in(components, box, letters), ink_in(components, box)
    # If much is lost, the word touches the drawing.
    return clean if clean.sum() > _MIN_CLEAN_INK_SHARE * whole.sum() else whole


def fit_to_letters(components: Components, box: Numbers) -> Numbers:
    """Return the box of the word that is roughly in `box`, or else `box` itself, within the sheet."""
    box = np.clip(box, 0, np.tile(components.ids.shape[::-1], 2))
    loose = grown(box, 0.3 * (box[3] - box[1]))
    letters = components.within(box, 0.7) & components.within(loose, 1.0) & components.drawn
    if ink_in(components, box, letters).sum() <= _MIN_CLEAN_INK_SHARE * ink_in(components, box).sum():
        return box
    return enclosing_box(components.boxes[letters])


def on_line(components: Components, box: Numbers) -> Mask:
    """Return the components that could be characters on the same line as the text in `box`."""
    boxes, height = components.boxes, box[3] - box[1]
    return np.asarray(
        (centre_ys(boxes) > box[1] - 0.15 * height)
        & (centre_ys(boxes) < box[3] - 0.12 * height)
        & (heights(boxes) < _MAX_LETTER_HEIGHT * height)
        & (heights(boxes) > _MIN_LETTER_HEIGHT * height)
        & (widths(boxes) < _MAX_WORD_WIDTH * height)
        & (np.arange(len(boxes)) > 0)
    )


def ink_in(components: Components, box: Numbers, chosen: Mask | None = None) -> Grey:
    """Return a picture with 255 for the ink in a box: that of the `chosen` components, or else all of it."""
    ids = components.ids_in(box)
    return ((ids > 0) & (True if chosen is None else chosen[ids])).astype(np.uint8) * np.uint8(255)


def _characters_after(components: Components, prefix: Numbers) -> dict[int, Numbers]:
    """Return the box of each component of the number, from left to right, without any part in the prefix."""
    height, boxes = prefix[3] - prefix[1], components.boxes
    is_level = on_line(components, prefix)
    is_raised = on_line(components, prefix - np.array([0, 0.3, 0, 0.3]) * height)
    after = np.flatnonzero((is_level | is_raised) & (boxes[:, 2] > prefix[2] + 0.1 * height))
    found: dict[int, Numbers] = {}
    end, first = prefix[2], None
    for n in after[np.argsort(boxes[after, 0], kind="stable")].tolist():
        left, top, right, _ = box = np.array([max(boxes[n, 0], prefix[2]), *boxes[n, 1:]])
        size = height if first is None else max(first[3] - first[1], height / 2)
        if left - end > (_MAX_GAP_IN_NUMBER if found else _MAX_GAP_BEFORE_NUMBER) * size:
            break
        rows = np.flatnonzero((components.ids_in(box) == n).any(axis=1))
        if not len(rows):
            continue
        box[1::2] = top + rows[0], top + rows[-1] + 1
        if first is None:
            # What starts inside the prefix is its tail, unless it has a digit's height beyond it.
            is_joined = boxes[n, 0] < prefix[2] - 0.3 * height
            if not is_level[n] or len(rows) < _MIN_DIGIT_HEIGHT * height * (1.5 if is_joined else 1):
                continue
            first = box
        if right - first[0] > _MAX_NUMBER_WIDTH * height:
            break
        # A numeral of the drawing, or a full stop, stands lower.
        if box[1] < first[3] - 0.35 * (first[3] - first[1]):
            found[n], end = box, max(end, right)
    return found


def _is_raised(letter: Numbers, digit: Numbers) -> bool:
    width, height = letter[2:] - letter[:2]
    size = digit[3] - digit[1]
    return bool(
        digit[3] - letter[3] > _MIN_RAISE * size
        and height > _MIN_RAISED_LETTER_HEIGHT * size
        and _MIN_RAISED_LETTER_ASPECT_RATIO < width / height < 2.5
        and letter[0] > digit[2] - 0.2 * size
    )


def _beside(digits: Grey, letter: Grey) -> Grey:
    """Return a picture of digits, followed by a letter that is enlarged and set on their line."""
    height = max(round(_LOWERED_LETTER_HEIGHT * len(digits)), 1)
    letter = resize(letter, max(round(letter.shape[1] * height / len(letter)), 1), height)
    return np.hstack([digits, np.pad(letter, [(len(digits) - height, 0), (height // 6, 0)])])
