"""Detection of the ink that the paper and its scan add to a sheet: borders, punch holes and stray marks."""

from collections.abc import Sequence

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import gaps, grown, share_inside
from engines.figures.sheets.labels import Label
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Boxes, Mask, Numbers, heights, widths

_MIN_SPANNING_SHARE = 0.7
"""The share of the page's width or height that a border must span."""
_MIN_HOLE_FILL = 0.55
"""The share of its box that a punch hole's ink fills at least. A solid disc fills 0.79."""

# Lengths are in hundredths of the page's longer side.
_EDGE = 2.5
_MARGIN = 7
_MIN_HOLE_SIDE, _MAX_HOLE_SIDE = 2.2, 6
_MAX_HOLE_INSET = 12
_MAX_SPECK_SIDE = 0.9
_MIN_DOTTED_LINE_LENGTH = 3
_MIN_DASH_LENGTH = 0.25
_MAX_GAP_IN_BROKEN_LINE = 1.2
_MAX_GAP_IN_DRAWING = 2.5
_MAX_GAP_IN_ANNOTATED_DRAWING = 5
_MIN_SIGN_SIDE = 0.5
_MAX_SIGN_DISTANCE = 6
_MAX_BLOT_SIDE = 2.5
_MAX_STREAK_WIDTH = 1.5
_MAX_NOTE_HEIGHT = 4
_MAX_LABEL_DISTANCE = 8


def find_border(components: Components, labels: Sequence[Label], page: Numbers) -> Mask:
    """Return the components that are a thin frame around the figures, or a scanner's shadow along an edge."""
    width, height = page[2:] - page[:2]
    wide, tall = (
        widths(components.boxes) > _MIN_SPANNING_SHARE * width,
        heights(components.boxes) > _MIN_SPANNING_SHARE * height,
    )
    is_at_edge = share_inside(components.boxes, grown(page, -_EDGE * components.unit)) == 0
    found = is_at_edge & (wide | tall)
    for component in np.flatnonzero(wide & tall)[1:] if wide[0] and tall[0] else np.flatnonzero(wide & tall):
        box = components.boxes[component]
        is_hollow = not (components.ids_in(grown(box, -1.5 * components.unit)) == component).any()
        found[component] = is_hollow and any(share_inside(label.box, box) == 1 for label in labels)
    found[0] = False
    return np.asarray(found)


def find_punch_holes(components: Components, page: Numbers) -> Mask:
    """Return the components of the dark discs that stand alone near an edge of the page."""
    unit, boxes = components.unit, components.boxes
    is_disc = (
        (np.minimum(widths(boxes), heights(boxes)) > _MIN_HOLE_SIDE * unit)
        & (components.sizes < _MAX_HOLE_SIDE * unit)
        & (components.areas > _MIN_HOLE_FILL * widths(boxes) * heights(boxes))
        & (_insets(boxes, page) < _MAX_HOLE_INSET * unit)
    )
    found = components.empty_mask()
    for disc in np.flatnonzero(is_disc):
        near = components.within(grown(boxes[disc], unit), 1e-9)
        if not (near & (share_inside(boxes, grown(boxes[disc], 2 * unit)) < 1)).any():
            found |= near
    return found


def find_stray_marks(
    components: Components,
    runs: Sequence[TextRun],
    labels: Sequence[Label],
    page: Numbers,
    ignored: Mask,
    *,
    is_annotated: bool = False,
) -> Mask:
    """Return the specks, blots and streaks that lie away from every drawing, label and word.

    `is_annotated` says that the sheet is from an examiner's paper file, where such a mark may also be a note.
    """
    unit, ink = components.unit, components.drawn & ~ignored
    lines, line_boxes = components.group(ink, 0.5 * unit)
    is_dotted = np.maximum(widths(line_boxes), heights(line_boxes)) > _MIN_DOTTED_LINE_LENGTH * unit
    written = components.empty_mask()
    for run in runs:
        if sum(map(str.isalnum, run.text)) > 1 or run.reading.confidence > 0.9:
            written[components.ids_in(run.box)] = True
    solid = ink & ((components.sizes > _MAX_SPECK_SIDE * unit) | is_dotted[lines] | written)
    groups, boxes = components.group(solid, _MAX_GAP_IN_DRAWING * unit)
    narrow, long = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1).T / unit
    is_labelled = np.zeros(len(boxes), np.bool_)
    for label in labels:
        is_labelled |= gaps(boxes, label.box) < _MAX_LABEL_DISTANCE * unit
    centres = np.tile((boxes[:, :2] + boxes[:, 2:]) / 2, 2)
    is_in_margin = (_insets(boxes, page) < _EDGE * unit) & (_insets(centres, page) < _MARGIN * unit)
    is_blank = np.bincount(groups, written & solid, len(boxes)) == 0
    is_stray = (is_blank | is_annotated & is_in_margin) & (
        (long < _MAX_BLOT_SIDE) | (~is_labelled & (is_in_margin | (narrow < _MAX_STREAK_WIDTH)))
    )
    kept = solid & ~is_stray[groups]
    notes = _find_notes(components, kept, labels) if is_annotated else components.empty_mask()
    kept &= ~notes
    if not kept.any():
        return components.empty_mask()
    kept = ink & components.near(kept, _MAX_GAP_IN_DRAWING * unit)
    if (ink & ~kept).any():
        # A sign or a short word that OCR missed stands further out than dust is allowed to.
        is_sign = ink & (components.sizes > _MIN_SIGN_SIDE * unit) & ~(solid & is_in_margin[groups])
        kept |= is_sign & ~notes & components.near(kept, _MAX_SIGN_DISTANCE * unit)
        # A broken line or an ellipsis may lead away from its drawing.
        dashes = ink & (components.sizes > _MIN_DASH_LENGTH * unit)
        chains, _ = components.group(dashes, _MAX_GAP_IN_BROKEN_LINE * unit)
        kept |= dashes & np.isin(chains, chains[dashes & kept])
    return ink & ~kept


def _find_notes(components: Components, ink: Mask, labels: Sequence[Label]) -> Mask:
    """Return the writing that is far from every drawing and label, such as a class number in a corner."""
    unit, boxes = components.unit, components.boxes
    groups, group_boxes = components.group(ink, _MAX_GAP_IN_ANNOTATED_DRAWING * unit)
    is_drawing = ink & (np.minimum(widths(boxes), heights(boxes)) > _MAX_NOTE_HEIGHT * unit)
    is_note = np.bincount(groups, is_drawing, len(group_boxes)) == 0
    for label in labels:
        is_note &= gaps(group_boxes, label.box) > _MAX_LABEL_DISTANCE * unit
    return np.asarray(ink & is_note[groups] & is_drawing.any())


def _insets(boxes: Boxes, page: Numbers) -> Numbers:
    """Return the distance from each box to the nearest edge of the page."""
    return np.asarray(np.hstack([boxes[:, :2] - page[:2], page[2:] - boxes[:, 2:]]).min(axis=1))
