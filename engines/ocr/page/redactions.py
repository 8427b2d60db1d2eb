"""Detection of the redactions on a scanned page: dark bars and blocks, marker strokes and labelled boxes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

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
from engines.ocr.pixels import (
    Grey,
    closed,
    component_boxes,
    connected_components,
    crop,
    dilated,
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

# Solid areas are sought in every third row and column of pixels.
_STEP = 3
# No stroke of a letter is as thick as this, and nothing thinner can hide a word.
_MIN_THICKNESS_X_HEIGHTS = 0.8
_MIN_LENGTH_X_HEIGHTS = 1.8
# A thinner bar with no words beside it is a rule.
_MIN_LONE_BAR_X_HEIGHTS = 1.4
_MAX_BAR_X_HEIGHTS = 4
# The share of its rectangle that a marker's stroke fills, and that a drawn bar does.
_MIN_STROKE_FILL = 0.62
_MIN_RECTANGLE_FILL = 0.92
# Stippling, bar codes and blotted bold type have more white in them.
_MIN_DARK_SHARE = 0.96
# The spread of the greys in a block. A photograph's is wider.
_MAX_GREY_SPREAD = 30
_MAX_TOUCHING_REACH_X_HEIGHTS = 2.5
_MIN_EDGE_DISTANCE_PAGE_SHARE = 0.02
_MAX_LABEL_LETTERS = 50

# Limits on the work for one page.
_MAX_SOLIDS = 300
_MAX_LABELS_READ = 30


class _Solid(NamedTuple):
    """An area of solid ink."""

    box: Numbers
    mask: Grey
    """Its shape within `box`, at reduced size, with any holes filled."""
    host: Numbers
    """The box of all the ink that is connected to it."""
    share: float
    """The share of that ink which is solid."""


def extract_redactions(ink: Ink, engine: OcrEngine) -> Ink:
    """Return the ink with each redaction erased from the picture, and added to `marks` line by line."""
    solids = _find_solids(ink)
    areas, labelled = [], list(_find_outlined_labels(ink))
    for solid in solids:
        if (label := _find_white_letters(ink, solid)) is not None:
            labelled.append((solid.box, label))
        elif _is_redaction(solid, ink) and not _is_bar_of_chart(solid, solids, ink):
            areas.append(solid)
    boxes = [box for box, label in labelled[:_MAX_LABELS_READ] if _is_label(label, engine)]
    if not areas and not boxes:
        return ink
    picture = ink.picture.copy()
    for box in boxes:
        crop(picture, box, _STEP)[:] = ink.paper
    for solid in areas:
        _erase(picture, solid, ink)
    cleared = ink.redrawn(picture)
    parts = [*boxes, *(part for solid in areas for part in _split_into_rectangles(solid, ink))]
    return ink.redrawn(picture, [mark for part in parts for mark in _place_in_lines(part, cleared)])


def _find_solids(ink: Ink) -> list[_Solid]:
    """Return the areas of solid ink that are large enough to hide a word, and clear of the page's edges."""
    x_height, (height, width) = ink.writing.unit / _STEP, ink.picture.shape
    dark = (ink.picture[::_STEP, ::_STEP] <= ink.threshold).view(np.uint8)
    thickness = max(_MIN_THICKNESS_X_HEIGHTS * x_height, 3)
    # The median removes the white specks that a copier leaves in black.
    speckless = np.asarray(cv2.medianBlur(dark, 3), np.uint8)
    if not opened(speckless, thickness, _MIN_LENGTH_X_HEIGHTS * x_height - 1).any():
        return []
    hosts, host_stats = connected_components(dark | speckless)
    solid = opened(speckless, thickness, thickness)
    solid_areas = np.bincount(hosts[solid > 0], minlength=len(host_stats))
    host_boxes = component_boxes(host_stats) * _STEP
    outlines, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    margin = _MIN_EDGE_DISTANCE_PAGE_SHARE * min(width, height)
    solids = []
    # The outlines of holes run the other way round.
    for outline in (it for it in outlines if cv2.contourArea(it, oriented=True) < 0):
        x, y, w, h = cv2.boundingRect(outline)
        box = np.array([x, y, x + w, y + h], dtype=np.float64) * _STEP
        is_inside = box[:2].min() > margin and (box[2:] < (width - margin, height - margin)).all()
        if is_inside and w >= _MIN_LENGTH_X_HEIGHTS * x_height:
            mask = np.zeros((h, w), np.uint8)
            cv2.drawContours(mask, [outline], 0, (1,), cv2.FILLED, offset=(-x, -y))
            host = hosts[outline[0, 0, 1], outline[0, 0, 0]]
            solids.append(_Solid(box, mask, host_boxes[host - 1], solid_areas[host] / host_stats[host, 4]))
    return solids[:_MAX_SOLIDS]


def _find_white_letters(ink: Ink, solid: _Solid) -> Grey | None:
    """Return a negative of the white writing on a dark area, or None if it has none."""
    x_height = ink.writing.unit
    # Letters can cut a dark band into several solids, so the search reaches a little past each.
    area = np.clip(solid.box + np.array([-4, -1, 4, 1]) * x_height, *np.tile(solid.host.reshape(2, 2), 2))
    patch = crop(ink.picture, area)
    _, stats = connected_components(padded((patch > ink.threshold).view(np.uint8), 1, 1))
    holes = component_boxes(stats)[1:] - 1
    is_letter = (heights(holes) > 0.6 * x_height) & (widths(holes) < 4 * heights(holes))
    letters = holes[is_letter & (heights(holes) < 6 * x_height)]
    dark_share = (crop(patch, enclosing_box(letters), 3) <= ink.threshold).mean() if len(letters) > 1 else 0
    # The loops of letters that touch a bar are holes too, but they are not set in solid ink.
    if len(letters) < 2 or dark_share < 0.45 or stats[2:, 4].sum() < 0.004 * patch.size:
        return None
    return np.asarray(255 - crop(patch, enclosing_box(letters), 2), np.uint8)


def _is_redaction(solid: _Solid, ink: Ink) -> bool:
    """Return whether a solid area is shaped and placed as a redaction is."""
    width, height = (solid.box[2:] - solid.box[:2]) / ink.writing.unit
    before, after = (len(side) > 0 for side in ink.letters_beside(solid.box, 3))
    (_, _), sides, _ = cv2.minAreaRect(cv2.findNonZero(solid.mask))
    fill = solid.mask.sum() / ((sides[0] + 1) * (sides[1] + 1))
    if height > _MAX_BAR_X_HEIGHTS:
        is_shaped = width > _MAX_BAR_X_HEIGHTS and _is_block(solid, ink, is_in_text=before or after)
    elif width < 2.2 * height:
        # A bullet or a filled check box starts its line.
        is_shaped = fill > _MIN_RECTANGLE_FILL and len(ink.letters_beside(solid.box, 8)[0]) > 3 and before
    else:
        is_thick = height > (1 if before or after else _MIN_LONE_BAR_X_HEIGHTS)
        is_shaped = is_thick and fill > _MIN_STROKE_FILL
    if not is_shaped or _is_in_margin(solid.box, ink) or ink.is_in_drawing(solid.box):
        return False
    if (_sample_greys(solid, ink) <= ink.threshold).mean() < _MIN_DARK_SHARE:
        return False
    # Letters or rules may touch a redaction, but the heavy strokes of a title or a logo go on into thin ones.
    is_rectangle = fill > _MIN_RECTANGLE_FILL
    reach = max(solid.box[1] - solid.host[1], solid.host[3] - solid.box[3]) / ink.writing.unit
    if solid.share > (0.5 if is_rectangle else 0.75) and reach < _MAX_TOUCHING_REACH_X_HEIGHTS:
        return True
    return bool(is_rectangle and _is_framed(ink, solid.host) and ink.is_ruled(solid.host, 0.7))


def _is_framed(ink: Ink, box: Numbers) -> bool:
    """Return whether a box has a line along each of its sides, as a table does and a chart's axes do not."""
    dark, rim = crop(ink.picture, box) <= ink.threshold, round(0.6 * ink.writing.unit) + 1
    edges = dark[:rim], dark[-rim:], dark.T[:rim], dark.T[-rim:]
    return all(edge.any(axis=0).mean() > 0.9 for edge in edges)


def _sample_greys(solid: _Solid, ink: Ink) -> Grey:
    """Return the greys well inside a solid, from other pixels than those by which it was found."""
    greys = crop(ink.picture, solid.box)[1::_STEP, 1::_STEP]
    inside = cv2.erode(solid.mask, np.ones((3, 3), np.uint8), borderValue=(0,))
    return greys[inside[: len(greys), : greys.shape[1]] > 0]


def _is_in_margin(box: Numbers, ink: Ink) -> bool:
    """Return whether a box is wholly within the strip along an edge of the page where shadows fall."""
    size = np.array(ink.picture.shape[::-1])
    return bool((box[2:] < 0.05 * size).any() or (box[:2] > 0.95 * size).any())


def _is_block(solid: _Solid, ink: Ink, is_in_text: bool) -> bool:
    """Return whether a tall solid is evenly dark, and is made of rectangles or of strokes over lines."""
    low, high = np.percentile(_sample_greys(solid, ink), (10, 90))
    if high - low > _MAX_GREY_SPREAD and high > ink.threshold / 2:
        return False
    # An outline of level and upright edges is no longer than its steps across and down.
    outline = cv2.findContours(solid.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
    corners = cv2.approxPolyDP(outline, 0.5 * ink.writing.unit / _STEP, closed=True)[:, 0]
    across, down = np.abs(corners - np.roll(corners, 1, axis=0)).T
    slanting_share = np.minimum(across, down).sum() / max(np.maximum(across, down).sum(), 1)
    is_wide = solid.mask.shape[1] > 2 * len(solid.mask)
    return bool(slanting_share < (0.15 if is_in_text or is_wide else 0.07))


def _is_bar_of_chart(solid: _Solid, solids: list[_Solid], ink: Ink) -> bool:
    """Return whether a solid is one of several, alike but for their lengths, that stand on one axis."""
    x_height = ink.writing.unit
    boxes = as_boxes(other.box for other in solids if (other.host == solid.host).all())
    for base, thickness, length in ((0, heights, widths), (3, widths, heights)):
        is_alike = np.abs(thickness(boxes) - thickness(solid.box[None])) < x_height / 2
        bars = boxes[is_alike & (np.abs(boxes[:, base] - solid.box[base]) < x_height / 2)]
        if len(bars) > 1 and np.ptp(length(bars)) > x_height:
            return True
    return False


def _find_outlined_labels(ink: Ink) -> Iterator[tuple[Numbers, Grey]]:
    """Yield each outlined box that holds a few words, and a picture of them."""
    x_height, boxes = ink.writing.unit, np.vstack([ink.writing.boxes, ink.graphics])
    for box in boxes[(widths(boxes) > 5 * x_height) & (heights(boxes) > 1.6 * x_height)][:_MAX_SOLIDS]:
        letters = ink.letters[centred_in(ink.letters, box) & (widths(ink.letters) < 0.9 * (box[2] - box[0]))]
        if 3 <= len(letters) <= _MAX_LABEL_LETTERS and _is_framed(ink, box):
            yield box, crop(ink.picture, enclosing_box(letters), 1)


def _is_label(writing: Grey, engine: OcrEngine) -> bool:
    """Return whether a picture of up to three lines of writing says that something was redacted."""
    rows = np.flatnonzero((writing < (int(writing.min()) + int(writing.max())) / 2).any(axis=1))
    lines = [rows[group] for group in cluster_intervals(rows * 1.0, rows * 1.0, 1) if len(group) > 5]
    strips = (padded(writing[line[0] : line[-1] + 1], len(line) // 4, len(line) // 2) for line in lines)
    return len(lines) <= 3 and bool(_LABEL.fullmatch(" ".join(engine.read_line(it).text for it in strips)))


def _erase(picture: Grey, solid: _Solid, ink: Ink) -> None:
    """Paint out a solid, with its ragged edge and the tips of the letters that stick out from under it."""
    x_height = ink.writing.unit
    margin = _STEP * round(x_height)
    patch = crop(picture, solid.box, margin)
    left, top = np.minimum(solid.box[:2], margin).astype(int)
    shape = np.zeros_like(patch)
    enlarged = solid.mask.repeat(_STEP, axis=0).repeat(_STEP, axis=1)[
        : len(patch) - top, : patch.shape[1] - left
    ]
    shape[top : top + len(enlarged), left : left + enlarged.shape[1]] = enlarged
    shape = dilated(closed(shape, 1, x_height), 2 * _STEP, 2 * _STEP)
    patch[shape > 0] = ink.paper
    labels, stats = connected_components((patch <= ink.threshold).view(np.uint8))
    count = len(stats)
    touches = np.bincount(labels[dilated(shape, 3, 3) > 0], minlength=count) > 0
    is_within = np.bincount(labels[dilated(shape, 1.5 * x_height, 0.5 * x_height) == 0], minlength=count) == 0
    patch[dilated((touches & is_within)[labels].view(np.uint8), 3, 3) > 0] = ink.paper


def _split_into_rectangles(solid: _Solid, ink: Ink) -> list[Numbers]:
    """Split a solid where its ends step in or out, as they do where the bars of several lines have merged."""
    x_height = ink.writing.unit / _STEP
    if len(solid.mask) <= _MAX_BAR_X_HEIGHTS * x_height * 0.8:
        return [solid.box]
    changes = (solid.mask[1:] != solid.mask[:-1]).sum(axis=1)
    cuts = [0]
    for y in np.flatnonzero(changes > 1.5 * x_height).tolist():
        if y - cuts[-1] > 1.2 * x_height and len(solid.mask) - y > 1.2 * x_height:
            cuts.append(y + 1)
    parts = []
    for top, bottom in zip(cuts, [*cuts[1:], len(solid.mask)], strict=True):
        xs = np.flatnonzero(solid.mask[top:bottom].mean(axis=0) > 0.5) * 1.0
        for run in cluster_intervals(xs, xs, x_height):
            part = np.array([xs[run[0]], top, xs[run[-1]] + 1, bottom])
            parts.append(part * _STEP + np.tile(solid.box[:2], 2))
    return parts or [solid.box]


def _place_in_lines(area: Numbers, ink: Ink) -> list[Mark]:
    """Return a mark for each line of text that runs into a redacted area, or one mark if none does."""
    x_height = ink.writing.unit
    beside: Boxes = np.vstack([_up_to_gap(side, area, x_height) for side in ink.letters_beside(area, 12)])
    ys = centre_ys(beside)
    levels = [float(np.median(ys[line])) for line in cluster_intervals(ys, ys, 0.6 * x_height)]
    if area[3] - area[1] < 0.8 * _MAX_BAR_X_HEIGHTS * x_height and len(levels) > 1:
        levels = [min(levels, key=lambda y: abs(y - (area[1] + area[3]) / 2))]
    x0, y0, x1, y1 = as_rectangle(area)
    return [
        Mark(REDACTION_MARK, (x0, y - 0.6 * x_height, x1, y + 0.6 * x_height), (x0, y0, x1, y1))
        for y in levels or [min((y0 + y1) / 2, y0 + 1.5 * x_height)]
    ]


def _up_to_gap(letters: Boxes, area: Numbers, x_height: float) -> Boxes:
    """Return the letters on one side of an area, or none if a gutter parts them from a block."""
    distances = np.maximum(letters[:, 0] - area[2], area[0] - letters[:, 2])
    is_block = area[3] - area[1] > _MAX_BAR_X_HEIGHTS * x_height
    return letters[:0] if is_block and distances.min(initial=np.inf) > 2 * x_height else letters
