"""Detection of a drawing sheet's header, and of the stamps that an office puts on it."""

import re
from collections.abc import Sequence

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, to_frame_fractions
from engines.figures.sheets.labels import Label
from engines.figures.sheets.sheet import Sheet
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Mask, centre_ys, heights, widths

_STAMP = re.compile(
    r"(?:substitute|replacement|rectified|amended|annotated|new) ?sheet|\( ?r[eèu]gl?el? ?(?:26|91)"
    r"|ersatzblatt|feuille de remplacement|替え用紙|替换页|docket ?n"
    r"|u\.? ?s\.? ?patent$|patent application publication|sheet ?\d+ ?of ?\d+|sheets?\W+sheet ?\d"
    r"|说 ?明 ?书 ?附 ?图|(?:lith|graph).{0,12}washington",
    re.IGNORECASE,
)
_RUNNING_HEAD = re.compile(
    r"\W*\d{1,3} ?(?:/|of) ?\d{1,3}\W*|(?:US|EP|WO|CN|JP) ?\d[\d ,/]{6,}\w{0,3}|PCT/.*|\d,\d{3},\d{3}"
)
_DATE = r"[a-z]{3,9}\W{0,3}\w{1,2}\W{1,3}1(?:8\d|9[0-7])\d"
_HEADER_CUES = (
    (
        2,
        re.compile(
            rf"(?:patented|reissued|f\w?led|renewed)\W*{_DATE}|^\W*no model|sh\w\wts?\W+sheet", re.IGNORECASE
        ),
    ),
    (2, re.compile(r"sheet ?\d+ ?of ?\d+|^patent application publication", re.IGNORECASE)),
    (1, re.compile(r"^(?:(?:no|des|re)\W{0,2})?(?:\d[,.] ?)?\d{2,3}[,.] ?\d{3}\W*$", re.IGNORECASE)),
    (1, re.compile(rf"{_DATE}\W*$", re.IGNORECASE)),
    (1, re.compile(r"^(?:patented|(?:appl\w{7}|original) ?f\w?led)\b", re.IGNORECASE)),
)
"""What the lines of a US header say, each with its weight. A later date is more likely in a figure."""
_MIN_HEADER_WEIGHT = 2
# In fractions of the page's height, from its top.
_MAX_RUNNING_HEAD_Y = 0.14
_MAX_HEADER_Y = 0.3
_MIN_RULE_WIDTH_SHARE = 0.7
_MAX_RULE_HEIGHT_SHARE = 0.004
_MAX_MARGIN_IMBALANCE = 0.2
"""A sheet number such as "2/7" is centred: its two margins differ by less than this share of the page."""
_MIN_DRAWING_SIDE_UNITS = 4


def find_header(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], sheet: Sheet, ignored: Mask
) -> Mask:
    """Return the components of a US sheet's header, which until the 1970s had several lines.

    Its number and dates show how far down it reaches. All that is above goes with it: the inventor's name,
    the title, and an examiner's notes. A date below the top of a drawing or of a label is not the header's.
    """
    boxes = to_frame_fractions(components.boxes, sheet.page, -sheet.turns)
    narrow_sides = np.minimum(widths(components.boxes), heights(components.boxes))
    is_drawing = components.drawn & ~ignored & (narrow_sides > _MIN_DRAWING_SIDE_UNITS * components.unit)
    limit = min(
        centre_ys(boxes[is_drawing]).min(initial=_MAX_HEADER_Y),
        min((sheet.to_page_box(label.box).y1 for label in labels), default=1),
    )
    weights, bottom = {}, 0.0
    for run in runs:
        box = sheet.to_page_box(run.box)
        is_framed = ((boxes[is_drawing, :2] < box[:2]) & (boxes[is_drawing, 2:] > box[2:])).all(axis=1).any()
        for weight, cue in _HEADER_CUES if box.y1 < limit and not is_framed else ():
            if cue.search(run.text):
                weights[cue], bottom = weight, max(bottom, box.y1)
    if sum(weights.values()) < _MIN_HEADER_WEIGHT:
        return components.empty_mask()
    return np.asarray((centre_ys(boxes) < bottom) & ~is_drawing & (np.arange(len(boxes)) > 0))


def find_running_head(components: Components, runs: Sequence[TextRun], sheet: Sheet, ignored: Mask) -> Mask:
    """Return the components of a one-line header and its rule, of stamps, and of a printer's imprint."""
    found = _find_rule(components, sheet)
    for run in runs:
        x0, _, x1, y1 = sheet.to_page_box(run.box)
        is_header = (
            y1 < _MAX_RUNNING_HEAD_Y
            and _RUNNING_HEAD.fullmatch(run.text)
            and _is_isolated(run, components, found | ignored)
        )
        is_off_centre_fraction = "/" in run.text[:4] and abs(x0 + x1 - 1) >= _MAX_MARGIN_IMBALANCE
        if (is_header and not is_off_centre_fraction) or _STAMP.search(run.text):
            found |= components.within(grown(run.box, 0.3 * run.height))
    return found


def _find_rule(components: Components, sheet: Sheet) -> Mask:
    """Return the components that form the horizontal rule under a sheet's header."""
    boxes = to_frame_fractions(components.boxes, sheet.page, -sheet.turns)
    is_rule = (
        components.drawn
        & (widths(boxes) > _MIN_RULE_WIDTH_SHARE)
        & (heights(boxes) < _MAX_RULE_HEIGHT_SHARE)
        & (boxes[:, 3] < _MAX_RUNNING_HEAD_Y)
    )
    return np.asarray(is_rule & (boxes[:, 3] < boxes[components.drawn & ~is_rule, 1].min(initial=1)))


def _is_isolated(run: TextRun, components: Components, ignored: Mask) -> bool:
    """Return whether no large component is near a run.

    This tells the sheet number "1/2" from the same text inside a drawing.
    """
    near = components.within(grown(run.box, 1.5 * components.unit), 1e-9) & components.drawn & ~ignored
    return not (near & (components.sizes > _MIN_DRAWING_SIDE_UNITS * components.unit)).any()
