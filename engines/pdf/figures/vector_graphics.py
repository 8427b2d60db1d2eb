"""Tells, among a typeset page's paths, those that draw something from those that rule or shade its text."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, centred_in, clusters, heights, hull, widths
from engines.pdf.content.paths import Form, Paths
from engines.pdf.figures.graphics import Mark, Role
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import gaps, hulls, overlaps, padded, sizes, touching, within

_RECTANGLES = Form.OUTLINE, Form.PANEL, Form.BLACK_PANEL
_SHAPES = Form.SLANT, Form.STROKE, Form.BLOT, Form.TINT
# The share of a table that is written on is more than this, and that of a chart less.
_WRITTEN = 0.07
_MOST_JUDGED = 300


def find_marks(paths: Paths, phrases: Phrases) -> list[Mark]:
    """One for each set of paths that touch, leaving out tables, text boxes and backgrounds."""
    paths = paths.only(~_are_backgrounds(paths, phrases))
    edges, owners = _edges(paths)
    groups = touching(padded(edges, 1))
    boxes = hulls(edges, groups)
    marks = [Mark(box, Role.DRAWING) for box in _bar_charts(paths, phrases)]
    for rank, n in enumerate(np.argsort(-widths(boxes) - heights(boxes), kind="stable")):
        if rank < _MOST_JUDGED and np.ptp(boxes[n].reshape(2, 2), axis=0).max() > phrases.em:
            marks += _judge(paths.only(np.unique(owners[groups[n]])), edges[groups[n]], paths, phrases)
        else:
            marks.append(Mark(boxes[n], Role.PART))
    return marks


def _are_backgrounds(paths: Paths, phrases: Phrases) -> Mask:
    """What is as large as the page, and shapes that paragraphs run over."""
    size = sizes(paths.boxes)
    behind: Mask = paths.are(*_RECTANGLES) & (size > 0.6 * phrases.width * phrases.height)
    large = np.flatnonzero(paths.are(Form.BLOT, Form.TINT, Form.SLANT) & (size > 9 * phrases.em**2))
    prose = phrases.boxes[phrases.prose]
    for n in large[np.argsort(-size[large])][:_MOST_JUDGED]:
        behind[n] = overlaps(prose, paths.boxes[n]).sum() > 0.1 * size[n]
    return behind


def _edges(paths: Paths) -> tuple[Boxes, Indices]:
    """Rectangles as their four sides, since they do not touch all that they hold; and whose each edge is."""
    is_rectangle = paths.are(*_RECTANGLES)
    sides = paths.boxes[is_rectangle][:, [[0, 1, 2, 1], [0, 3, 2, 3], [0, 1, 0, 3], [2, 1, 2, 3]]]
    owners = np.concatenate([np.flatnonzero(~is_rectangle), np.repeat(np.flatnonzero(is_rectangle), 4)])
    return np.vstack([paths.boxes[~is_rectangle], sides.reshape(-1, 4)]), owners


def _judge(group: Paths, edges: Boxes, page: Paths, phrases: Phrases) -> list[Mark]:
    box, em = hull(group.boxes), phrases.em
    width, height = box[2:] - box[:2]
    bold = _are_bold(group, em)
    if min(width, height) > 0.6 * em and _is_framed(edges, box):
        return _judge_frame(box, group.boxes[bold], page, phrases)
    is_ruling = (phrases.prose_in(box) & ~_are_boxed(group, phrases)).sum() > 2
    if is_ruling:
        return [Mark(shape, Role.DRAWING) for shape in group.boxes[bold][:_MOST_JUDGED]]
    has_shapes = group.are(*_SHAPES).any()
    is_radical = height < 4 * em and len(group.boxes) <= 4 and phrases.cover(box) > 0.25
    if (bold.any() and not is_radical) or _links_boxes(group, em) or _is_plot(box, page, phrases):
        return [Mark(box, Role.DRAWING)]
    if min(width, height) > 3 * em and len(edges) >= 8 and has_shapes and phrases.cover(box) < 3 * _WRITTEN:
        return [Mark(box, Role.DRAWING)]
    if has_shapes:
        return [Mark(box, Role.ARROW if group.are(Form.LINE, Form.SLANT).any() else Role.PART)]
    return [Mark(box, Role.RULE if min(width, height) < 3 else Role.PART)]


def _judge_frame(box: Numbers, shapes: Boxes, page: Paths, phrases: Phrases) -> list[Mark]:
    """A table, a text box, a box of a diagram, or the frame of a chart."""
    holds_prose = phrases.prose_in(box).sum() > 1 or (phrases.prose_in(box) & phrases.captions).any()
    if len(shapes) and not holds_prose:
        return [Mark(box, Role.DRAWING)]
    is_written = phrases.cover(box) > _WRITTEN and centred_in(phrases.boxes, box).sum() >= 6
    if holds_prose or is_written:
        return [Mark(box, Role.TEXT), *(Mark(shape, Role.DRAWING) for shape in shapes[:_MOST_JUDGED])]
    return [Mark(box, Role.DRAWING if _is_plot(box, page, phrases) else Role.BOX)]


def _are_bold(paths: Paths, em: float) -> Mask:
    """The shapes that are too large for letters, bullets, ticks, brackets and arrowheads."""
    shorter, longer = np.sort([widths(paths.boxes), heights(paths.boxes)], axis=0)
    is_stroke = paths.are(Form.STROKE) & (longer > 2 * em) & (shorter > em)
    return np.asarray(is_stroke | (paths.are(Form.BLOT) & (shorter > 2.5 * em)))


def _is_framed(edges: Boxes, box: Numbers) -> bool:
    """Whether straight lines run along most of the top and the bottom."""
    level = edges[(heights(edges) < 3) & (widths(edges) > 2)]

    def is_ruled(y: float) -> bool:
        lines = level[np.abs(level[:, 1] - y) < 4]
        runs = clusters(lines[:, 0], lines[:, 2], 2)
        return bool(widths(hulls(lines, runs)).sum() > 0.85 * (box[2] - box[0]))

    def is_walled(x: float) -> bool:
        walls = edges[(widths(edges) < 3) & (np.abs(edges[:, 0] - x) < 4)]
        length = heights(hulls(walls, clusters(walls[:, 1], walls[:, 3], 2))).sum()
        # A column of boxes joined by arrows has a wall with gaps in it.
        return bool(length < 6 or length > 0.93 * (box[3] - box[1]) - 4)

    return is_ruled(box[1]) and is_ruled(box[3]) and is_walled(box[0]) and is_walled(box[2])


def _are_boxed(group: Paths, phrases: Phrases) -> Mask:
    """Which phrases stand in a box that shares no side with another, as the steps of a flowchart do."""
    boxed = np.zeros(len(phrases.boxes), dtype=bool)
    for box in _lone_boxes(group, phrases.em):
        boxed |= within(phrases.boxes, padded(box, 2))
    return boxed


def _lone_boxes(group: Paths, em: float) -> Boxes:
    boxes = group.boxes[group.are(*_RECTANGLES, Form.STROKE)]
    boxes = boxes[np.minimum(widths(boxes), heights(boxes)) > em][:_MOST_JUDGED]
    # A box is often drawn twice, to fill it and to outline it, and may have a shadow.
    return boxes[
        [
            not ((np.abs(gaps(boxes, box)) < 2) & (overlaps(boxes, box) < sizes(boxes) / 2)).any()
            for box in boxes
        ]
    ]


def _links_boxes(group: Paths, em: float) -> bool:
    """Whether a line or an arrow runs from one box to another, and not along them as a form's rules do."""
    boxes = _lone_boxes(group, em)
    # The frame round a set of boxes is not itself linked to them.
    boxes = boxes[[not within(boxes, padded(box, -3)).any() for box in boxes]]
    if not len(boxes) or (overlaps(boxes, boxes[0]) > 0).all():
        return False
    for link in group.boxes[group.are(Form.LINE, *_SHAPES)][:_MOST_JUDGED]:
        distance = gaps(boxes, link)
        aims = (boxes[:, :2] + 2 < link[:2]) & (link[2:] < boxes[:, 2:] - 2)
        if (aims.any(axis=1) & (distance < 2)).any() and (distance > -2).all():
            return True
    return False


def _is_plot(box: Numbers, page: Paths, phrases: Phrases) -> bool:
    """Whether there are many dots or dashes within, few words, and numbers along the outside."""
    if (box[2:] - box[:2]).min() < 4 * phrases.em or phrases.cover(box) > _WRITTEN:
        return False
    if (page.are(*_SHAPES) & within(page.boxes, box)).sum() < 8:
        return False
    near = np.flatnonzero((gaps(phrases.boxes, box) < 1.5 * phrases.em) & ~centred_in(phrases.boxes, box))
    return sum(len(phrases.texts[n]) < 8 and any(map(str.isdigit, phrases.texts[n])) for n in near) >= 4


def _bar_charts(paths: Paths, phrases: Phrases) -> Iterator[Numbers]:
    """Bars of one thickness and several lengths, on one base. Black ones that lie flat are redactions."""
    standing = paths.boxes[paths.are(Form.PANEL, Form.BLACK_PANEL)]
    for boxes, base, axis in ((standing, 3, 0), (paths.boxes[paths.are(Form.PANEL)], 0, 1)):
        sets = defaultdict(list)
        for box in boxes[: 10 * _MOST_JUDGED]:
            sets[round(box[base]), round(box[axis + 2] - box[axis])].append(box)
        for bars in (np.array(bars) for bars in sets.values() if len(bars) >= 3):
            lengths = bars[:, 3 - axis] - bars[:, 1 - axis]
            is_varied = len(np.unique(lengths.round())) >= 3 and lengths.max() > 3 * phrases.em
            is_bare = np.median([phrases.cover(bar) for bar in bars[:20]]) < 0.25
            if is_varied and is_bare and not phrases.prose_in(hull(bars)).any():
                yield hull(bars)
