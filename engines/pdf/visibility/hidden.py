# mypy: allow-untyped-calls
"""Detection of the glyphs that cannot be seen.

The order, boxes and colours of the paints give the suspects. A suspect is hidden if the page looks the same
without it, which allows for every kind of clip, mask, hole and blend mode.
"""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, centred_in, enclosing_box, heights, widths
from engines.pdf.content.paths import MAX_RULE_THICKNESS_POINTS
from engines.pdf.geometry import areas, overlap_areas, padded
from engines.pdf.visibility.drawn_text import DrawnText
from engines.pdf.visibility.paints import IMAGES, TEXTS, Kind, Paints
from engines.pdf.visibility.selective import Pixels, Region, split_into_bands

MIN_BACKDROP_PAGE_SHARE = 0.6
"""An image that covers this share of the page is a scan, or the page's background."""

_MIN_LEGIBLE_PAGE_SHARE = 1.2 / 792
# Text that differs this much from its background in some colour component needs no rendering.
_MIN_CLEAR_CONTRAST = 0.25
# Differences in levels out of 255. Dark shades, such as two inks' blacks, are harder to tell apart.
_MIN_VISIBLE_DIFFERENCE = 10
_MIN_VISIBLE_DARK_DIFFERENCE = 45
_MAX_DARK_LEVEL = 70
# The share of a glyph's ink that must show. Only the edge of a hollow letter does.
_MIN_VISIBLE_INK_SHARE = 0.4
_MIN_VISIBLE_OUTLINE_SHARE = 0.08
_PIXELS_PER_EM = 24
_MAX_OVERPRINT_DEPTH = 3
_MAX_SCRIBBLED_WORDS = 1000
_MAX_PAIRS_AT_ONCE = 500_000
# With more pairs of text and shape than this, rendering is quicker than comparing them.
_MAX_PAIRS = 5_000_000


def find_hidden(text: DrawnText, among: Mask) -> Mask:
    """Return a mask of the glyphs that cannot be seen, of those in the mask `among`."""
    paints = text.paints
    hidden = _are_too_small(text) | text.drawn_by(paints.are(Kind.UNPAINTED_TEXT))
    for box in paints.unused_text_clips:
        hidden |= centred_in(text.cores, padded(box, 1)) & (text.sources < 0)
    suspects = _find_suspects(text, among & ~hidden & ~text.is_space)
    for band in split_into_bands(text.page, text.cores, suspects) if suspects.any() else ():
        unseen = _with_scribbled_words(text, _confirm(text, band))
        hidden |= unseen & ~_are_lost_in_pictures(text, unseen)
    return np.asarray(hidden & among & ~text.is_space)


def _are_too_small(text: DrawnText) -> Mask:
    limit = _MIN_LEGIBLE_PAGE_SHARE * min(max(text.page.rect[2:]), 792)
    if not (small := text.sizes < limit).any():
        return small
    return np.asarray(small & (np.maximum(widths(text.cores), heights(text.cores)) < 2 * limit))


def _find_suspects(text: DrawnText, among: Mask) -> Mask:
    """Return a mask of the glyphs that may be hidden. Whole paints are screened first, which is quicker."""
    paints, suspects = text.paints, np.zeros(len(among), dtype=bool)
    page_area = text.page.rect.get_area()
    painted = np.flatnonzero(paints.are(Kind.TEXT, Kind.OUTLINE_TEXT) & ~paints.indirect)
    at_risk = np.zeros(len(paints.items), dtype=bool)
    # MuPDF adds a point to each side of a text's box.
    at_risk[painted] = _are_at_risk(paints, painted, padded(paints.whole_boxes[painted], -1), page_area)
    if at_risk.any() and len(chosen := np.flatnonzero(among & text.drawn_by(at_risk))):
        suspects[chosen] = _are_at_risk(paints, text.sources[chosen], text.cores[chosen], page_area)
    return suspects


def _are_at_risk(paints: Paints, sources: Indices, boxes: Boxes, page_area: float) -> Mask:
    """Return a mask of the boxes of text that something may hide. `sources` has the paint of each."""
    is_thick = paints.thicknesses > MAX_RULE_THICKNESS_POINTS
    shapes = np.flatnonzero(~paints.are(*TEXTS) & (is_thick | paints.winding))
    if len(shapes) * len(sources) > _MAX_PAIRS:
        return np.ones(len(sources), dtype=bool)
    clips = paints.clips[sources]
    at_risk = paints.masked[sources] | (clips[:, :2] - boxes[:, :2] > 2).any(axis=1)
    at_risk |= (boxes[:, 2:] - clips[:, 2:] > 2).any(axis=1)
    step = _MAX_PAIRS_AT_ONCE // (len(shapes) + 1) + 1
    for start in range(0, len(sources), step):
        part = slice(start, start + step)
        at_risk[part] |= _meet_shapes(paints, shapes, sources[part], boxes[part], page_area)
    return np.asarray(at_risk)


def _meet_shapes(paints: Paints, shapes: Indices, sources: Indices, boxes: Boxes, page_area: float) -> Mask:
    """Return a mask of the boxes of text that lie under a shape, or on something of about their colour."""
    x0, y0, x1, y1 = paints.boxes[shapes].T
    left, top, right, bottom = (side[:, None] for side in boxes.T)
    reach_x, reach_y = np.minimum((right - left) / 4, 1), np.minimum((bottom - top) / 4, 2)
    meets = (x0 < right - reach_x) & (x1 > left + reach_x) & (y0 < bottom - reach_y) & (y1 > top + reach_y)
    texts, met = np.nonzero(meets)
    met = shapes[met]
    # Nothing that was painted before the last opaque rectangle behind the text matters.
    is_backdrop = paints.are(*IMAGES) & (areas(paints.boxes) > MIN_BACKDROP_PAGE_SHARE * page_area)
    is_solid = paints.are(Kind.RECTANGLE) & (paints.alphas == 1) & ~paints.masked
    holds = met < sources[texts]
    holds &= ((paints.boxes[met] - boxes[texts]) * (1, 1, -1, -1) < 1.5).all(axis=1)
    backing = np.full(len(sources), -1)
    np.maximum.at(backing, texts[holds & is_solid[met]], met[holds & is_solid[met]])

    def is_faint(on: Numbers, drawn: Indices) -> Mask:
        contrast = np.abs(paints.colours[drawn] - on).max(axis=1) * paints.alphas[drawn]
        return np.asarray(~(contrast > _MIN_CLEAR_CONTRAST))  # An unknown colour is NaN.

    at_risk = is_faint(np.where(backing[:, None] < 0, 1, paints.colours[backing]), sources)
    is_alike = is_faint(paints.colours[met], sources[texts])
    is_alike &= paints.thicknesses[met] > MAX_RULE_THICKNESS_POINTS
    threatens = (met > sources[texts]) | ((met > backing[texts]) & is_alike & ~is_backdrop[met])
    at_risk[texts[threatens]] = True
    return at_risk


def _confirm(text: DrawnText, suspects: Mask) -> Mask:
    """Return a mask of the suspects that make no difference to the rendered page."""
    paints = text.paints
    size = float(np.percentile(np.minimum(heights(text.cores), 99)[suspects], 20))
    region = Region.around(
        text.page, text.cores[suspects], float(np.clip(_PIXELS_PER_EM / max(size, 1), 1.5, 5))
    )
    # An earlier printing of the same text, which no glyph stands for, would make the last seem needless.
    drawn = ~paints.are(*TEXTS) | text.paints_of(~text.is_space)
    with_them = region.render(paints, drawn)
    shares = np.ones(len(suspects))
    for layer in _layers_from_top(text, suspects, region):
        chosen = text.paints_of(layer)
        drawn &= ~chosen
        without, ink = region.render(paints, drawn), region.render_ink(chosen)
        boxes = region.to_pixels(text.cores[layer])
        expected, seen = _sums(ink, boxes), _sums(_visible_ink(with_them, without, ink), boxes)
        # A glyph with no ink in its box, such as a combining accent, goes with the one before it.
        judged = np.maximum.accumulate(np.where(expected > 0, np.arange(len(boxes)), 0))
        is_judged = (expected[judged] > 0) & (text.line_numbers[layer][judged] == text.line_numbers[layer])
        shares[layer] = np.where(is_judged, (seen / np.maximum(expected, 1))[judged], 1)
        with_them = without
    is_hollow = text.drawn_by(paints.are(Kind.OUTLINE_TEXT) | np.roll(text.second_strokes, -1))
    needed = np.where(is_hollow, _MIN_VISIBLE_OUTLINE_SHARE, _MIN_VISIBLE_INK_SHARE)
    return np.asarray(suspects & (_with_other_slices(text, suspects, shares) < needed))


def _with_other_slices(text: DrawnText, suspects: Mask, shares: Numbers) -> Numbers:
    """Add up the visible shares of a glyph that is drawn several times, each clipped to a slice of it."""
    slices = defaultdict(list)
    for n in np.flatnonzero(suspects & (shares > _MIN_VISIBLE_OUTLINE_SHARE) & (shares < 1)).tolist():
        glyph = text.glyphs[n]
        slices[glyph.text, round(glyph.origin[0]), round(glyph.origin[1])].append(n)
    totals = shares.copy()
    for same in slices.values():
        if len(same) > 1:
            totals[same] = shares[same].sum()
    return totals


def _with_scribbled_words(text: DrawnText, unseen: Mask) -> Mask:
    """Return the mask of unseen glyphs, with those under a winding stroke judged by their word.

    A letter may show through a scribble that hides the rest, and a chart's curve may hide one thin letter.
    """
    paints, judged = text.paints, unseen.copy()
    if not unseen.any() or not paints.winding.any():
        return judged
    is_thick = ~paints.are(*TEXTS) & (paints.thicknesses > MAX_RULE_THICKNESS_POINTS)
    for number in np.unique(text.word_numbers[unseen])[:_MAX_SCRIBBLED_WORDS]:
        word = np.flatnonzero((text.word_numbers == number) & ~text.is_space)
        lost = word[unseen[word]]
        meets = overlap_areas(paints.boxes, enclosing_box(text.cores[lost])) > 0
        is_later = np.arange(len(meets)) > text.sources[lost].min()
        if not len(strokes := paints.boxes[meets & is_later & paints.winding]):
            continue
        under = word[centred_in(text.cores[word], enclosing_box(strokes))]
        if len(lost) > 1:
            judged[under] |= 2 * len(lost) >= len(under)
        elif len(under) > 1 and not (meets & is_thick & ~paints.winding).any():
            judged[lost] = False
    return judged


def _are_lost_in_pictures(text: DrawnText, unseen: Mask) -> Mask:
    """Return a mask of the unseen glyphs that merely fall on a like shade of a picture, in a legible word."""
    paints, words = text.paints, text.word_numbers
    lost = np.zeros(len(unseen), dtype=bool)
    shapes = np.flatnonzero(~paints.are(*TEXTS) & (paints.thicknesses > MAX_RULE_THICKNESS_POINTS))
    is_picture = paints.are(*IMAGES)
    if unseen.any() and is_picture.any():
        is_legible = np.bincount(words, unseen) <= np.bincount(words, ~text.is_space) / 2
        for n in np.flatnonzero(unseen & is_legible[words]):
            last = shapes[overlap_areas(paints.boxes[shapes], text.cores[n]) > 0].max(initial=-1)
            is_beneath = 0 <= last < text.sources[n] and is_picture[last]
            lost[n] = is_beneath and paints.thicknesses[last] > 3 * text.sizes[n]
    return lost


def _layers_from_top(text: DrawnText, suspects: Mask, region: Region) -> Iterator[Mask]:
    """Divide the suspects into layers, so that a word and one that is printed over it are judged apart."""
    chosen = np.flatnonzero(suspects)
    chosen = chosen[np.argsort(text.sources[chosen], kind="stable")]
    x0, y0, x1, y1 = region.sides
    stacked, depths = np.zeros((y1 - y0 + 1, x1 - x0 + 1), np.uint8), np.zeros(len(suspects), np.intp)
    for group in np.split(chosen, np.flatnonzero(np.diff(text.sources[chosen])) + 1):
        boxes = region.to_pixels(text.cores[group])
        xs, ys = ((boxes[:, :2] + boxes[:, 2:]) // 2).T
        depths[group] = depth = min(int(stacked[ys, xs].max()) + 1, _MAX_OVERPRINT_DEPTH)
        for left, top, right, bottom in boxes.tolist():
            stacked[top:bottom, left:right] = depth
    for depth in range(depths.max(), 0, -1):
        yield depths == depth


def _visible_ink(with_text: Pixels, without: Pixels, ink: Pixels) -> Pixels:
    """Return the ink at the pixels where the text makes a difference that the eye can see."""
    difference = _strongest(cv2.absdiff(with_text, without))
    is_dark = _strongest(cv2.max(with_text, without)) < _MAX_DARK_LEVEL
    needed = np.where(is_dark, np.uint8(_MIN_VISIBLE_DARK_DIFFERENCE), np.uint8(_MIN_VISIBLE_DIFFERENCE))
    return np.asarray(ink * (difference > cv2.multiply(needed, ink, scale=1 / 255)))


def _strongest(picture: np.ndarray) -> Pixels:
    red, green, blue = cv2.split(picture)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _sums(picture: Pixels, boxes: Indices) -> Numbers:
    """Return the sum of a picture's pixels in each box."""
    totals = cv2.integral(picture)
    x0, y0, x1, y1 = boxes.T
    return np.asarray(totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0], dtype=np.float64)
