# mypy: allow-untyped-calls
"""The rules (horizontal and vertical lines) on a typeset page, and the text that is struck out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pymupdf
from pymupdf import mupdf

from engines.layout.boxes import Boxes, as_boxes, centre_xs, centre_ys, cluster_intervals, heights, widths
from engines.ocr.tokens import Rectangle
from engines.pdf.content.paths import MAX_RULE_THICKNESS_POINTS, Drawing, is_visible, to_displayed
from engines.pdf.content.text_layer import TextLayer

# How far a strikethrough may be from the middle of the lowercase letters.
_MAX_STRIKE_OFFSET_EMS = 0.18
# How long a strikethrough may be, relative to the letters that it crosses.
_MAX_STRIKE_LENGTH_RATIO = 1.6
# A wider stroke is a highlighter's or a marker's.
_MAX_PEN_WIDTH_POINTS = 6


def find_rules(page: pymupdf.Page, drawings: Sequence[Drawing]) -> Boxes:
    """Return the page's rules as boxes of no thickness, in points. A rule drawn in pieces is joined."""
    boxes = to_displayed(
        page, as_boxes(side for path in drawings if is_visible(path) for side in _straight_segments(path))
    )
    horizontal = boxes[(heights(boxes) <= MAX_RULE_THICKNESS_POINTS) & (widths(boxes) > heights(boxes))]
    vertical = boxes[(widths(boxes) <= MAX_RULE_THICKNESS_POINTS) & (heights(boxes) > widths(boxes))]
    swap = [1, 0, 3, 2]
    return np.vstack([_join_collinear(horizontal), _join_collinear(vertical[:, swap])[:, swap]])


def _straight_segments(path: Drawing) -> Iterator[Rectangle]:
    """Yield a path's straight lines: stroked lines, thin rectangles and the sides of outlined rectangles."""
    x0, y0, x1, y1 = path["rect"]
    if path["type"] == "f" and min(x1 - x0, y1 - y0) <= MAX_RULE_THICKNESS_POINTS:
        yield path["rect"]
        return
    if (path.get("width") or 0) > _MAX_PEN_WIDTH_POINTS:
        return
    for kind, *points in path["items"]:
        if kind == "l" and path["type"] != "f":
            yield (*points[0], *points[1])
        elif kind == "re":
            x0, y0, x1, y1 = points[0]
            if min(abs(x1 - x0), abs(y1 - y0)) <= MAX_RULE_THICKNESS_POINTS:
                yield points[0]
            elif path["type"] != "f":
                yield from ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))


def _join_collinear(horizontal: Boxes) -> Boxes:
    """Merge the horizontal segments that continue one another."""
    joined = []
    for band in cluster_intervals(centre_ys(horizontal), centre_ys(horizontal), 0.4):
        for run in cluster_intervals(horizontal[band, 0], horizontal[band, 2], 1.5):
            pieces = horizontal[band[run]]
            y = float(centre_ys(pieces).mean())
            joined.append((pieces[:, 0].min(), y, pieces[:, 2].max(), y))
    return as_boxes(joined)


def find_strikeout_annotations(page: pymupdf.Page) -> Boxes:
    """Return the boxes that the page's StrikeOut annotations cover."""
    annotated = []
    for annotation in page.annots([mupdf.PDF_ANNOT_STRIKE_OUT]):
        if is_displayed(annotation):
            annotated += marked_areas(page, annotation).tolist()
    return as_boxes(annotated)


def is_displayed(annotation: pymupdf.Annot) -> bool:
    """Return whether an annotation's flags let a viewer show it."""
    return not annotation.flags & (pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW)


def marked_areas(page: pymupdf.Page, annotation: pymupdf.Annot) -> Boxes:
    """Return the box of each stretch of text that an annotation marks, or else its own box."""
    quads = (annotation.vertices or []) if mupdf.pdf_annot_has_quad_points(annotation.this) else []
    areas = [pymupdf.Quad(quads[n : n + 4]).rect for n in range(0, len(quads) - 3, 4)]
    return to_displayed(page, as_boxes(areas or [annotation.rect]))


def mark_struck_glyphs(layer: TextLayer, rules: Boxes, annotated: Boxes) -> None:
    """Set `struck` on each glyph that is in an `annotated` box, or has a rule through its middle.

    A rule that is much longer than the text that it crosses, as in a chart or a form, does not count.
    """
    horizontal = rules[heights(rules) == 0]
    if not len(horizontal) and not len(annotated):
        return
    glyphs = [glyph for word in layer.glyphs for glyph in word]
    boxes = as_boxes(glyph.box for glyph in glyphs)
    baselines, sizes = np.array([(glyph.baseline, glyph.size) for glyph in glyphs]).reshape(-1, 2).T
    xs, midlines = centre_xs(boxes), baselines - 0.3 * sizes
    is_sideways = np.repeat(layer.directions != 0, [len(word) for word in layer.glyphs])
    ys = np.where(is_sideways, centre_ys(boxes), midlines)
    struck = np.zeros(len(glyphs), dtype=bool)
    for x0, y0, x1, y1 in annotated:
        struck |= (x0 <= xs) & (xs <= x1) & (y0 <= ys) & (ys <= y1)
    for x0, y, x1, _ in horizontal:
        crossed = (x0 <= xs) & (xs <= x1) & (np.abs(midlines - y) < _MAX_STRIKE_OFFSET_EMS * sizes)
        crossed &= ~is_sideways
        # A line in a chart or a form extends far beyond the words that it happens to cross.
        if (
            crossed.any()
            and x1 - x0 < _MAX_STRIKE_LENGTH_RATIO * widths(boxes[crossed]).sum() + sizes[crossed].max()
        ):
            struck |= crossed
    for n in np.flatnonzero(struck):
        glyphs[n].struck = True
