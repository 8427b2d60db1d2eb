"""Detection of the redactions on a scanned page: dark bars and blocks, marker strokes and labelled boxes."""

import re
from collections.abc import Iterator

import cv2
import numpy as np

from domain.documents.content import REDACTION_MARK
from engines.layout.boxes import (
    Boxes,
    Numbers,
    as_boxes,
    centre_ys,
    centred_in,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr import OcrEngine
from engines.ocr.page.ink import Ink, Mark
from engines.ocr.page.solids import (
    MAX_BAR_X_HEIGHTS,
    STEP,
    Solid,
    erase_solid,
    find_rules_through,
    find_solids,
    sample_greys,
    split_at_rules,
    split_into_rectangles,
)
from engines.ocr.pixels import (
    Grey,
    component_boxes,
    connected_components,
    crop,
    opened,
    padded,
)
from engines.ocr.tokens import as_rectangle

# The word itself, perhaps with a reason, or an exemption of the Freedom of Information Act.
_LABEL = re.compile(
    r"\W*((text|material|information|privileged?|confidential)\W*)*redact(ed|ion)"
    r"(?!.*(version|copy|public|document|exhibit|filing|log|transcript)).{0,40}"
    r"|(\W*b\W{1,3}[1-9]\W{0,3}[A-F]?\W*)+",
    re.IGNORECASE,
)
_FIGURE_LABEL = re.compile(r"\W*(fig(ure|ura)?|photo(graph)?|abb|图|図)\W{0,2}\d", re.IGNORECASE)

# A thinner bar with no words beside it is a rule.
_MIN_LONE_BAR_X_HEIGHTS = 1.4
# The share of its rectangle that a marker's stroke fills, and that a drawn bar does.
_MIN_STROKE_FILL = 0.62
_MIN_RECTANGLE_FILL = 0.92
# Stippling, bar codes and blotted bold type have more white in them.
_MIN_DARK_SHARE = 0.96
# The spread of the greys in a block. A photograph's is wider.
_MAX_GREY_SPREAD = 30
_MAX_TOUCHING_REACH_X_HEIGHTS = 2.5
_MAX_LABEL_LETTERS = 50
_MAX_CAPTION_GAP_X_HEIGHTS = 8
# A short label is a small part of a large block.
_MIN_WHITE_LETTER_SHARE = 0.001

# Limits on the work for one page.
_MAX_BOXES = 300
_MAX_LABELS_READ = 30


def extract_redactions(ink: Ink, engine: OcrEngine) -> Ink:
    """Return the ink with each redaction erased from the picture, and added to `marks` line by line."""
    solids = find_solids(ink)
    areas, labelled = [], list(_find_boxed_labels(ink))
    for solid in solids:
        if (label := _find_white_letters(ink, solid)) is not None:
            labelled.append((solid.box, label))
        elif _is_redaction(solid, ink) and not _is_bar_of_chart(solid, solids, ink):
            areas.append(solid)
    photographs = as_boxes(it.host for it in areas[:_MAX_LABELS_READ] if _has_figure_label(it, ink, engine))
    areas = [solid for solid in areas if not (photographs == solid.host).all(axis=1).any()]
    boxes: list[Numbers] = []
    for box, label in labelled[:_MAX_LABELS_READ]:
        if not centred_in(as_boxes(boxes), box).any() and _is_label(label, engine):
            boxes.append(box)
    if not areas and not boxes:
        return ink
    picture = ink.picture.copy()
    for box in boxes:
        crop(picture, box, 2 * STEP)[:] = ink.paper
    parts = [*boxes, *(part for solid in areas for part in _erase_and_split(picture, solid, ink))]
    cleared = ink.redrawn(picture)
    return ink.redrawn(picture, [mark for part in parts for mark in _place_in_lines(part, cleared)])


def _erase_and_split(picture: Grey, solid: Solid, ink: Ink) -> list[Numbers]:
    """Paint out a redaction, and return the rectangles that it covered."""
    erase_solid(picture, solid, ink)
    rectangles = split_into_rectangles(solid, ink)
    if not _is_in_table(solid, ink):
        return rectangles
    # The rules are drawn again, so that each redaction keeps its cell.
    rules = find_rules_through(solid, ink)
    for rule in (*rules[0], *rules[1]):
        crop(picture, rule)[:] = 0
    return [cell for box in rectangles for cell in split_at_rules(box, rules, ink.writing.unit)]


def _find_white_letters(ink: Ink, solid: Solid) -> Grey | None:
    """Return a negative of the white writing on a dark area, or None if it has none."""
    x_height = ink.writing.unit
    # Letters can cut a dark band into several solids, so the search reaches a little past each.
    area = np.clip(solid.box + np.array([-4, -1, 4, 1]) * x_height, *np.tile(solid.host.reshape(2, 2), 2))
    patch = crop(ink.picture, area)
    _, stats = connected_components(padded((patch > ink.threshold).view(np.uint8), 1, 1))
    holes = component_boxes(stats)[1:] - 1
    is_letter = (heights(holes) > 0.6 * x_height) & (widths(holes) < 4 * heights(holes))
    letters = holes[is_letter & (heights(holes) < 6 * x_height)]
    if len(letters) < 2 or stats[2:, 4].sum() < _MIN_WHITE_LETTER_SHARE * patch.size:
        return None
    # The loops of black letters beside a bar are holes too, but they are not set in solid ink.
    rows = crop(patch, enclosing_box(letters) + np.array([0, -3, 0, 3])) <= ink.threshold
    if rows[[0, -1]].mean() < 0.9:
        return None
    return np.asarray(255 - crop(patch, enclosing_box(letters), 2), np.uint8)


def _is_redaction(solid: Solid, ink: Ink) -> bool:
    """Return whether a solid area is shaped and placed as a redaction is."""
    width, height = (solid.box[2:] - solid.box[:2]) / ink.writing.unit
    before, after = (len(side) > 0 for side in ink.letters_beside(solid.box, 3))
    (_, _), sides, _ = cv2.minAreaRect(cv2.findNonZero(solid.mask))
    fill = solid.mask.sum() / ((sides[0] + 1) * (sides[1] + 1))
    if height > MAX_BAR_X_HEIGHTS:
        is_shaped = width > MAX_BAR_X_HEIGHTS and _is_block(solid, ink, is_in_text=before or after)
    elif width < 2.2 * height:
        # A bullet or a filled check box starts its line.
        is_shaped = fill > _MIN_RECTANGLE_FILL and len(ink.letters_beside(solid.box, 8)[0]) > 3 and before
    else:
        is_thick = height > (1 if before or after else _MIN_LONE_BAR_X_HEIGHTS)
        is_shaped = is_thick and fill > _MIN_STROKE_FILL
    if not is_shaped or _is_in_margin(solid.box, ink):
        return False
    if (sample_greys(solid, ink) <= ink.threshold).mean() < _MIN_DARK_SHARE or ink.is_in_drawing(solid.box):
        return False
    # Letters or rules may touch a redaction, but the heavy strokes of a title or a logo go on into thin ones.
    is_rectangle = fill > _MIN_RECTANGLE_FILL or height > MAX_BAR_X_HEIGHTS
    reach = max(solid.box[1] - solid.host[1], solid.host[3] - solid.box[3]) / ink.writing.unit
    if solid.share > (0.5 if is_rectangle else 0.75) and reach < _MAX_TOUCHING_REACH_X_HEIGHTS:
        return True
    return bool(is_rectangle) and _is_in_table(solid, ink)


def _is_in_table(solid: Solid, ink: Ink) -> bool:
    """Return whether a solid is joined to the grid of a table, which unlike a chart's axes has a top."""
    is_larger = np.abs(solid.host - solid.box).max() > _MAX_TOUCHING_REACH_X_HEIGHTS * ink.writing.unit
    return bool(is_larger) and all(_find_ruled_sides(ink, solid.host)[:2]) and ink.is_ruled(solid.host, 0.7)


def _find_ruled_sides(ink: Ink, box: Numbers) -> list[bool]:
    """Return whether a box has a line along its top, its bottom, its left side and its right side."""
    dark = crop(ink.picture, box) <= ink.line_threshold
    rim = round(0.6 * ink.writing.unit + 0.01 * (box[2] - box[0]))
    return [edge.any(axis=0).mean() > 0.9 for edge in (dark[:rim], dark[-rim:], dark.T[:rim], dark.T[-rim:])]


def _is_in_margin(box: Numbers, ink: Ink) -> bool:
    """Return whether a box is wholly within the strip along an edge of the page where shadows fall."""
    size = np.array(ink.picture.shape[::-1])
    return bool((box[2:] < 0.05 * size).any() or (box[:2] > 0.95 * size).any())


def _is_block(solid: Solid, ink: Ink, is_in_text: bool) -> bool:
    """Return whether a tall solid is evenly dark, and is made of rectangles or of strokes over lines."""
    low, high = np.percentile(sample_greys(solid, ink), (10, 90))
    if high - low > _MAX_GREY_SPREAD and high > ink.threshold / 2:
        return False
    # An outline of level and upright edges is no longer than its steps across and down.
    outline = cv2.findContours(solid.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
    corners = cv2.approxPolyDP(outline, 0.5 * ink.writing.unit / STEP, closed=True)[:, 0]
    across, down = np.abs(corners - np.roll(corners, 1, axis=0)).T
    slanting_share = np.minimum(across, down).sum() / max(np.maximum(across, down).sum(), 1)
    is_wide = solid.mask.shape[1] > 2 * len(solid.mask)
    return bool(slanting_share < (0.15 if is_in_text or is_wide else 0.07))


def _has_figure_label(solid: Solid, ink: Ink, engine: OcrEngine) -> bool:
    """Return whether a block is labelled as a figure. A dark photograph is scanned as solid black."""
    x_height, letters, (x0, y0, x1, y1) = ink.writing.unit, ink.letters, solid.host
    if solid.box[3] - solid.box[1] <= 2 * MAX_BAR_X_HEIGHTS * x_height:
        return False
    reach = _MAX_CAPTION_GAP_X_HEIGHTS * x_height
    for top, bottom in ((y0 - reach, y0), (y1, y1 + reach)):
        near = letters[centred_in(letters, np.array([x0 - reach, top, x1, bottom]))]
        for row in cluster_intervals(near[:, 1], near[:, 3], 0):
            strip = crop(ink.picture, enclosing_box(near[row]), x_height / 3)
            if _FIGURE_LABEL.match(engine.read_line(strip).text):
                return True
    return False


def _is_bar_of_chart(solid: Solid, solids: list[Solid], ink: Ink) -> bool:
    """Return whether a solid is one of several, alike but for their lengths, that stand on one axis."""
    x_height = ink.writing.unit
    boxes = as_boxes(other.box for other in solids if (other.host == solid.host).all())
    for base, thickness, length in ((0, heights, widths), (3, widths, heights)):
        is_alike = np.abs(thickness(boxes) - thickness(solid.box[None])) < x_height / 2
        bars = boxes[is_alike & (np.abs(boxes[:, base] - solid.box[base]) < x_height / 2)]
        if len(bars) > 1 and np.ptp(length(bars)) > x_height:
            return True
    return False


def _find_boxed_labels(ink: Ink) -> Iterator[tuple[Numbers, Grey]]:
    """Yield each outlined or shaded box that holds a few words, and a picture of them."""
    x_height, boxes = ink.writing.unit, np.vstack([ink.writing.boxes, ink.graphics])
    boxes = boxes[(widths(boxes) > 5 * x_height) & (heights(boxes) > 1.6 * x_height)][:_MAX_BOXES]
    small = ink.picture[:: 2 * STEP, :: 2 * STEP]
    shade = opened((small < ink.paper - 20).view(np.uint8), 0.8 * x_height / STEP, 2.5 * x_height / STEP)
    shaded = component_boxes(connected_components(shade)[1])[:_MAX_BOXES] * 2 * STEP
    for n, box in enumerate([*shaded, *boxes]):
        letters = ink.letters[centred_in(ink.letters, box) & (widths(ink.letters) < 0.9 * (box[2] - box[0]))]
        if 3 <= len(letters) <= _MAX_LABEL_LETTERS and (n < len(shaded) or all(_find_ruled_sides(ink, box))):
            yield box, crop(ink.picture, enclosing_box(letters), 1)


def _is_label(writing: Grey, engine: OcrEngine) -> bool:
    """Return whether a picture of up to three lines of writing says that something was redacted."""
    rows = np.flatnonzero((writing < (int(writing.min()) + int(writing.max())) / 2).any(axis=1))
    lines = [line for line in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(line) > 5]
    strips = (padded(writing[line[0] : line[-1] + 1], len(line) // 4, len(line) // 2) for line in lines)
    return len(lines) <= 3 and bool(_LABEL.fullmatch(" ".join(engine.read_line(it).text for it in strips)))


def _place_in_lines(area: Numbers, ink: Ink) -> list[Mark]:
    """Return a mark for each line of text that runs into a redacted area, or one mark if none does."""
    x_height = ink.writing.unit
    beside: Boxes = np.vstack([_up_to_gap(side, area, x_height) for side in ink.letters_beside(area, 12)])
    ys = centre_ys(beside)
    levels = [float(np.median(ys[line])) for line in cluster_intervals(ys, ys, 0.6 * x_height)]
    if area[3] - area[1] < MAX_BAR_X_HEIGHTS * x_height and len(levels) > 1:
        levels = [min(levels, key=lambda y: abs(y - (area[1] + area[3]) / 2))]
    x0, y0, x1, y1 = as_rectangle(area)
    return [
        Mark(REDACTION_MARK, (x0, y - 0.6 * x_height, x1, y + 0.6 * x_height), (x0, y0, x1, y1))
        for y in levels or [min((y0 + y1) / 2, y0 + 1.5 * x_height)]
    ]


def _up_to_gap(letters: Boxes, area: Numbers, x_height: float) -> Boxes:
    """Return the letters on one side of an area, or none if a gutter parts them from a block."""
    distances = np.maximum(letters[:, 0] - area[2], area[0] - letters[:, 2])
    is_block = area[3] - area[1] > MAX_BAR_X_HEIGHTS * x_height
    return letters[:0] if is_block and distances.min(initial=np.inf) > 2 * x_height else letters
