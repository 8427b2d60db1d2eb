"""Classification of a typeset page's vector paths, to tell drawings from tables, frames and shading."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    Numbers,
    centred_in,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.pdf.content.paths import Paths, Shape
from engines.pdf.figures.graphics import Graphic, Role
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import areas, gaps, group_hulls, group_touching, overlap_areas, padded, within

_RECTANGLES = Shape.RECTANGLE, Shape.FILLED_RECTANGLE, Shape.BLACK_RECTANGLE
_FREEFORM = Shape.DIAGONAL, Shape.STROKE, Shape.FILL, Shape.PALE_FILL

# Text covers more than this share of a table, and less of a chart.
_MIN_TABLE_TEXT_COVERAGE = 0.07
_MIN_TABLE_PHRASES = 6
_MIN_BACKGROUND_PAGE_SHARE = 0.6
_MIN_PLOT_MARKERS = 8
_MIN_AXIS_NUMBERS = 4
_MIN_CHART_BARS = 3
# A limit on the work for one page.
_MAX_EXAMINED = 300


def classify_paths(paths: Paths, phrases: Phrases) -> list[Graphic]:
    """Group the paths that touch, and return the groups as graphics, each with its role.

    Each bar chart is also returned as a drawing. Backgrounds are ignored.
    """
    paths = paths.select(~_are_backgrounds(paths, phrases))
    edges, owners = _split_into_edges(paths)
    groups = group_touching(padded(edges, 1))
    boxes = group_hulls(edges, groups)
    graphics = [Graphic(box, Role.DRAWING) for box in _find_bar_charts(paths, phrases)]
    for rank, n in enumerate(np.argsort(-widths(boxes) - heights(boxes), kind="stable")):
        if rank < _MAX_EXAMINED and np.ptp(boxes[n].reshape(2, 2), axis=0).max() > phrases.em:
            graphics += _classify_group(
                paths.select(np.unique(owners[groups[n]])), edges[groups[n]], paths, phrases
            )
        else:
            graphics.append(Graphic(boxes[n], Role.FRAGMENT))
    return graphics


def _are_backgrounds(paths: Paths, phrases: Phrases) -> Mask:
    """Return a mask of the rectangles that fill most of the page, and the shapes that prose runs over."""
    size = areas(paths.boxes)
    min_size = _MIN_BACKGROUND_PAGE_SHARE * phrases.width * phrases.height
    is_background: Mask = paths.are(*_RECTANGLES) & (size > min_size)
    large = np.flatnonzero(
        paths.are(Shape.FILL, Shape.PALE_FILL, Shape.DIAGONAL) & (size > 9 * phrases.em**2)
    )
    prose = phrases.boxes[phrases.prose]
    for n in large[np.argsort(-size[large])][:_MAX_EXAMINED]:
        is_background[n] = overlap_areas(prose, paths.boxes[n]).sum() > 0.1 * size[n]
    return is_background


def _split_into_edges(paths: Paths) -> tuple[Boxes, Indices]:
    """Return the paths' boxes, with each rectangle replaced by a box for each of its four sides.

    Also return the index of the path that each box came from. Without the split, a rectangle would seem to
    touch everything inside it.
    """
    is_rectangle = paths.are(*_RECTANGLES)
    sides = paths.boxes[is_rectangle][:, [[0, 1, 2, 1], [0, 3, 2, 3], [0, 1, 0, 3], [2, 1, 2, 3]]]
    owners = np.concatenate([np.flatnonzero(~is_rectangle), np.repeat(np.flatnonzero(is_rectangle), 4)])
    return np.vstack([paths.boxes[~is_rectangle], sides.reshape(-1, 4)]), owners


def _classify_group(group: Paths, edges: Boxes, page: Paths, phrases: Phrases) -> list[Graphic]:
    """Classify one group of touching paths, for example as a drawing, an arrow or a table.

    Most groups give one graphic. One that holds text may give a drawing for each large shape in it.
    """
    box, em = enclosing_box(group.boxes), phrases.em
    width, height = box[2:] - box[:2]
    is_large = _are_large_shapes(group, em)
    if min(width, height) > 0.6 * em and _is_framed(edges, box):
        return _classify_frame(box, group.boxes[is_large], page, phrases)
    is_ruled_text = (phrases.prose_in(box) & ~_are_boxed(group, phrases)).sum() > 2
    if is_ruled_text:
        return [Graphic(shape, Role.DRAWING) for shape in group.boxes[is_large][:_MAX_EXAMINED]]
    has_freeform = group.are(*_FREEFORM).any()
    is_root_sign = height < 4 * em and len(group.boxes) <= 4 and phrases.text_coverage(box) > 0.25
    if (is_large.any() and not is_root_sign) or _links_boxes(group, em) or _is_plot(box, page, phrases):
        return [Graphic(box, Role.DRAWING)]
    if (
        min(width, height) > 3 * em
        and len(edges) >= 8
        and has_freeform
        and phrases.text_coverage(box) < 3 * _MIN_TABLE_TEXT_COVERAGE
    ):
        return [Graphic(box, Role.DRAWING)]
    if has_freeform:
        return [Graphic(box, Role.ARROW if group.are(Shape.LINE, Shape.DIAGONAL).any() else Role.FRAGMENT)]
    return [Graphic(box, Role.RULE if min(width, height) < 3 else Role.FRAGMENT)]


def _classify_frame(box: Numbers, shapes: Boxes, page: Paths, phrases: Phrases) -> list[Graphic]:
    """Classify a group of paths that has a frame around it as a text box, a plain box or a drawing.

    `shapes` are the boxes of the group's large freeform shapes. If the frame is a table or a text box, each
    of them is also returned as a drawing.
    """
    holds_prose = phrases.prose_in(box).sum() > 1 or (phrases.prose_in(box) & phrases.captions).any()
    if len(shapes) and not holds_prose:
        return [Graphic(box, Role.DRAWING)]
    is_table = (
        phrases.text_coverage(box) > _MIN_TABLE_TEXT_COVERAGE
        and centred_in(phrases.boxes, box).sum() >= _MIN_TABLE_PHRASES
    )
    if holds_prose or is_table:
        return [
            Graphic(box, Role.TEXT_BOX),
            *(Graphic(shape, Role.DRAWING) for shape in shapes[:_MAX_EXAMINED]),
        ]
    return [Graphic(box, Role.DRAWING if _is_plot(box, page, phrases) else Role.BOX)]


def _are_large_shapes(paths: Paths, em: float) -> Mask:
    """Return a mask of the freeform shapes too large to be letters, bullets, brackets or arrowheads."""
    shorter, longer = np.sort([widths(paths.boxes), heights(paths.boxes)], axis=0)
    is_stroke = paths.are(Shape.STROKE) & (longer > 2 * em) & (shorter > em)
    return np.asarray(is_stroke | (paths.are(Shape.FILL) & (shorter > 2.5 * em)))


def _is_framed(edges: Boxes, box: Numbers) -> bool:
    """Return whether the lines `edges` form a frame around a box.

    They must run along its top and its bottom. The left and right sides may be open, but not partly drawn.
    """
    horizontal = edges[(heights(edges) < 3) & (widths(edges) > 2)]

    def has_horizontal_side(y: float) -> bool:
        lines = horizontal[np.abs(horizontal[:, 1] - y) < 4]
        runs = cluster_intervals(lines[:, 0], lines[:, 2], 2)
        return bool(widths(group_hulls(lines, runs)).sum() > 0.85 * (box[2] - box[0]))

    def has_vertical_side(x: float) -> bool:
        vertical = edges[(widths(edges) < 3) & (np.abs(edges[:, 0] - x) < 4)]
        length = heights(group_hulls(vertical, cluster_intervals(vertical[:, 1], vertical[:, 3], 2))).sum()
        # A side with gaps in it belongs to a column of boxes joined by arrows, not to a frame.
        return bool(length < 6 or length > 0.93 * (box[3] - box[1]) - 4)

    return (
        has_horizontal_side(box[1])
        and has_horizontal_side(box[3])
        and has_vertical_side(box[0])
        and has_vertical_side(box[2])
    )


def _are_boxed(group: Paths, phrases: Phrases) -> Mask:
    """Return a mask of the phrases that are inside a free-standing box, such as a step of a flowchart."""
    boxed = np.zeros(len(phrases.boxes), dtype=bool)
    for box in _separate_boxes(group, phrases.em):
        boxed |= within(phrases.boxes, padded(box, 2))
    return boxed


def _separate_boxes(group: Paths, em: float) -> Boxes:
    """Return the free-standing boxes in a group of paths: those that, unlike table cells, share no side."""
    boxes = group.boxes[group.are(*_RECTANGLES, Shape.STROKE)]
    boxes = boxes[np.minimum(widths(boxes), heights(boxes)) > em][:_MAX_EXAMINED]
    # A box is often drawn twice, to fill it and to outline it, and may have a shadow.
    return boxes[
        [
            not ((np.abs(gaps(boxes, box)) < 2) & (overlap_areas(boxes, box) < areas(boxes) / 2)).any()
            for box in boxes
        ]
    ]


def _links_boxes(group: Paths, em: float) -> bool:
    """Return whether a line or an arrow leads to one of several boxes, as in a flowchart.

    A line that runs along the boxes, as a form's rules do, does not count.
    """
    boxes = _separate_boxes(group, em)
    # The frame round a set of boxes is not itself linked to them.
    boxes = boxes[[not within(boxes, padded(box, -3)).any() for box in boxes]]
    if not len(boxes) or (overlap_areas(boxes, boxes[0]) > 0).all():
        return False
    for link in group.boxes[group.are(Shape.LINE, *_FREEFORM)][:_MAX_EXAMINED]:
        distance = gaps(boxes, link)
        faces_box = (boxes[:, :2] + 2 < link[:2]) & (link[2:] < boxes[:, 2:] - 2)
        if (faces_box.any(axis=1) & (distance < 2)).any() and (distance > -2).all():
            return True
    return False


def _is_plot(box: Numbers, page: Paths, phrases: Phrases) -> bool:
    """Return whether a box is a plot: many markers and little text inside, and numbers along the outside."""
    if (box[2:] - box[:2]).min() < 4 * phrases.em or phrases.text_coverage(box) > _MIN_TABLE_TEXT_COVERAGE:
        return False
    if (page.are(*_FREEFORM) & within(page.boxes, box)).sum() < _MIN_PLOT_MARKERS:
        return False
    near = np.flatnonzero((gaps(phrases.boxes, box) < 1.5 * phrases.em) & ~centred_in(phrases.boxes, box))
    axis_numbers = sum(len(phrases.texts[n]) < 8 and any(map(str.isdigit, phrases.texts[n])) for n in near)
    return axis_numbers >= _MIN_AXIS_NUMBERS


def _find_bar_charts(paths: Paths, phrases: Phrases) -> Iterator[Numbers]:
    """Yield the box of each bar chart: a set of equally thick bars of varied lengths on a common base."""
    filled = paths.boxes[paths.are(Shape.FILLED_RECTANGLE, Shape.BLACK_RECTANGLE)]
    # Vertical bars, then horizontal ones. Black horizontal bars are left out, as they are redactions.
    for boxes, base, axis in ((filled, 3, 0), (paths.boxes[paths.are(Shape.FILLED_RECTANGLE)], 0, 1)):
        sets = defaultdict(list)
        for box in boxes[: 10 * _MAX_EXAMINED]:
            sets[round(box[base]), round(box[axis + 2] - box[axis])].append(box)
        for bars in (np.array(bars) for bars in sets.values() if len(bars) >= _MIN_CHART_BARS):
            lengths = bars[:, 3 - axis] - bars[:, 1 - axis]
            is_varied = len(np.unique(lengths.round())) >= 3 and lengths.max() > 3 * phrases.em
            has_little_text = np.median([phrases.text_coverage(bar) for bar in bars[:20]]) < 0.25
            if is_varied and has_little_text and not phrases.prose_in(enclosing_box(bars)).any():
                yield enclosing_box(bars)
