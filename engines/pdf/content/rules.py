# mypy: allow-untyped-calls
"""The straight lines drawn on a typeset page, and the words that they strike out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, as_boxes, centres, clusters, heights, middles, widths
from engines.ocr.tokens import Rectangle
from engines.pdf.content.glyphs import Glyphs
from engines.pdf.content.paths import Drawing, displayed, shows

_THICKEST = 2.5


def find_rules(page: pymupdf.Page, drawings: Sequence[Drawing]) -> Boxes:
    """Level and upright lines, in points of the page as displayed. Those drawn in pieces are joined."""
    boxes = displayed(page, as_boxes(side for path in drawings if shows(path) for side in _sides(path)))
    level = boxes[(heights(boxes) <= _THICKEST) & (widths(boxes) > heights(boxes))]
    upright = boxes[(widths(boxes) <= _THICKEST) & (heights(boxes) > widths(boxes))]
    swap = [1, 0, 3, 2]
    return np.vstack([_joined(level), _joined(upright[:, swap])[:, swap]])


def _sides(path: Drawing) -> Iterator[Rectangle]:
    x0, y0, x1, y1 = path["rect"]
    if path["type"] == "f" and min(x1 - x0, y1 - y0) <= _THICKEST:
        yield path["rect"]
        return
    for kind, *points in path["items"]:
        if kind == "l" and path["type"] != "f":
            yield (*points[0], *points[1])
        elif kind == "re":
            x0, y0, x1, y1 = points[0]
            if min(abs(x1 - x0), abs(y1 - y0)) <= _THICKEST:
                yield points[0]
            elif path["type"] != "f":
                yield from ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))


def _joined(level: Boxes) -> Boxes:
    joined = []
    for band in clusters(middles(level), middles(level), 0.4):
        for run in clusters(level[band, 0], level[band, 2], 1.5):
            pieces = level[band[run]]
            y = float(middles(pieces).mean())
            joined.append((pieces[:, 0].min(), y, pieces[:, 2].max(), y))
    return as_boxes(joined)


def annotated_strikes(page: pymupdf.Page) -> Boxes:
    """The areas that StrikeOut annotations cover."""
    areas = []
    for annotation in page.annots([pymupdf.mupdf.PDF_ANNOT_STRIKE_OUT]):
        points = annotation.vertices or []
        quads = [pymupdf.Quad(points[n : n + 4]).rect for n in range(0, len(points) - 3, 4)]
        areas += [area * page.rotation_matrix for area in quads or [annotation.rect]]
    return as_boxes(areas)


def strike_out(words: Sequence[Glyphs], rules: Boxes, areas: Boxes) -> None:
    """Marks the glyphs that lie in the areas, or have a rule through the middle of their small letters."""
    level = rules[heights(rules) == 0]
    if not len(level) and not len(areas):
        return
    glyphs = [glyph for word in words for glyph in word]
    boxes = as_boxes(glyph.box for glyph in glyphs)
    baselines, sizes = np.array([(glyph.baseline, glyph.size) for glyph in glyphs]).reshape(-1, 2).T
    across, waists = centres(boxes), baselines - 0.3 * sizes
    struck = np.zeros(len(glyphs), dtype=bool)
    for x0, y0, x1, y1 in areas:
        struck |= (x0 <= across) & (across <= x1) & (y0 <= waists) & (waists <= y1)
    for x0, y, x1, _ in level:
        crossed = (x0 <= across) & (across <= x1) & (np.abs(waists - y) < 0.18 * sizes)
        # A line of a chart or a form runs on far past the words that it happens to cross.
        if crossed.any() and x1 - x0 < 1.6 * widths(boxes[crossed]).sum() + sizes[crossed].max():
            struck |= crossed
    for n in np.flatnonzero(struck):
        glyphs[n].struck = True
