"""Compares line art: finds ink that one side has and the other has not, however heavily each was printed.

Lengths are in pixels of the pair's view, where a stroke is about three wide. A mass is an area of full ink.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.comparing.findings import Findings, Spot, gathered, peaks, usual_peak
from engines.figures.comparing.pair import Pair, stroke_width
from engines.figures.comparing.weight import as_if_printed_alike
from engines.figures.planes import Pixels, Rect, above, dilated, patches, softened

_FAINT = 30
_FIRM = 100
_LEAST_MASS = 15
_LEAST_HOLE = 40
_LARGEST_SPECK = 14
_LEAST_DOT = 6
_ROW = 3
_FEW_SPECKS = 8
_SHADING = 80
# A changed digit's contrast is seldom below _SUSPECT, and noise seldom reaches _CERTAIN.
_NOTICEABLE, _SUSPECT, _CERTAIN = 35, 90, 140


class Strays(NamedTuple):
    marks: list[Spot]
    specks: list[Spot]
    """Small, and clear of all other ink."""
    gaps: list[Spot]
    """Short breaks in the other's strokes."""


def compare_strokes(pair: Pair) -> Findings:
    light, heavy, clogged = as_if_printed_alike(pair.one.view, pair.other.view)
    speck = min(3.5 * stroke_width(heavy), pair.extent / 70, _LARGEST_SPECK)
    light, heavy, clogged = (softened(view, 1) for view in (light, heavy, clogged))
    lost, gained = _beyond(light, heavy), _beyond(heavy, clogged)
    sides = _sort_out(lost, light, heavy, speck), _sort_out(gained, heavy, clogged, speck)
    marks = [group for side in sides for group in _massive(side.marks, heavy, _LEAST_MASS)]
    specks = [spot for side in sides for spot in side.specks]
    gaps = [spot for side in sides for spot in side.gaps]

    content = above(np.maximum(light, heavy), 2 * _FAINT)
    contrast = _contrast(light, heavy, specks)
    noise = usual_peak(contrast, content)
    spots = peaks(contrast, float(np.clip(1.5 * noise, _NOTICEABLE, _SUSPECT)))
    blots = [mark for mark in marks if mark.place.extent <= speck]
    blots += [Spot(_LEAST_MASS, spot.place) for spot in spots if _stands_out(spot, gaps, clogged, heavy)]
    return Findings(
        changes=[
            *(mark for mark in marks if mark.place.extent > speck),
            *(row for side in sides for row in _rows(side, heavy)),
            *_holes(clogged, heavy, speck),
            *_shading(clogged, heavy),
        ],
        blots=blots,
        doubts=[Spot(spot.strength / _SUSPECT, spot.place) for spot in spots],
        specks=[dot for dot in _telling(specks) if _has_company(dot, light, heavy)],
        content=content,
        unshared=above(np.maximum(lost, gained), _FAINT),
        noise=min(noise / _CERTAIN, 1),
    )


def _beyond(ink: Pixels, other: Pixels) -> Pixels:
    """Ink is answered by anything half as dark within a pixel of it."""
    return np.asarray(cv2.addWeighted(ink, 1, dilated(other, 1), -2, 0), dtype=np.uint8)


def _sort_out(stray: Pixels, ink: Pixels, other: Pixels, largest_speck: float) -> Strays:
    found = Strays([], [], [])
    for place, _ in patches(above(stray, _FAINT)):
        piece = stray[place.slices]
        if (mass := cv2.sumElems(piece)[0] / 255) < 1:
            continue
        if _is_speck(place, ink, largest_speck):
            found.specks.append(Spot(mass, place))
        elif place.extent <= largest_speck and _is_gap(place, ink, other):
            found.gaps.append(Spot(mass, place))
        elif piece.max() >= _FIRM or not _is_rescreened(place, ink, other):
            found.marks.append(Spot(mass, place))
    return found


def _is_speck(place: Rect, ink: Pixels, largest: float) -> bool:
    """Whether the whole mark that the place lies on is small."""
    if place.extent > largest + 2:
        return False
    around = place.grown(largest + 2).within(ink)
    window, inner = ink[around.slices], place.shifted(-around.x0, -around.y0)
    _, _, _, (x, y) = cv2.minMaxLoc(window[inner.slices])
    x, y = x + int(inner.x0), y + int(inner.y0)
    width, height = cv2.floodFill(above(window, window[y, x] / 2), None, (x, y), [1], flags=8)[3][2:]
    return max(width, height) <= largest


def _is_gap(place: Rect, ink: Pixels, other: Pixels) -> bool:
    """Whether the place is on a plain stroke, which the other has on both sides of it."""
    angles = np.arange(24) * np.pi / 12
    reach = place.extent / 2 + 4
    xs = np.clip((place.x0 + place.x1) / 2 + reach * np.cos(angles), 0, ink.shape[1] - 1).astype(int)
    ys = np.clip((place.y0 + place.y1) / 2 + reach * np.sin(angles), 0, ink.shape[0] - 1).astype(int)
    goes_on, is_clear = other[ys, xs] >= _FIRM, ink[ys, xs] < _FIRM
    return bool((goes_on & np.roll(goes_on, 12) & np.roll(is_clear, 6) & np.roll(is_clear, 18)).any())


def _is_rescreened(place: Rect, ink: Pixels, other: Pixels) -> bool:
    """The dots of a halftone fall differently in every copy, but as thickly."""
    around = place.grown(3).slices
    return cv2.sumElems(other[around])[0] > 0.4 * cv2.sumElems(ink[around])[0]


def _massive(marks: list[Spot], ink: Pixels, least: float) -> Iterator[Spot]:
    """Marks are taken together, as the two barbs of an arrowhead must be."""
    return (group for group, _ in gathered(marks, ink.shape, 8) if group.strength >= least)


def _rows(strays: Strays, ink: Pixels) -> Iterator[Spot]:
    """Specks side by side are a dotted line, and gaps a dashed one."""
    for spots, reach in ((strays.specks, 16), (strays.gaps, 40)):
        plain = (spot for spot in spots if spot.strength >= _LEAST_DOT)
        yield from (group for group, count in gathered(plain, ink.shape, reach) if count >= _ROW)


def _holes(ink: Pixels, other: Pixels, largest_speck: float) -> Iterator[Spot]:
    """Marks in white on black."""
    for paper, other_paper in ((~ink, ~other), (~other, ~ink)):
        strays = _sort_out(_beyond(paper, other_paper), paper, other_paper, largest_speck)
        yield from _massive(strays.marks, ink, _LEAST_HOLE)


def _shading(ink: Pixels, other: Pixels) -> Iterator[Spot]:
    """Areas that are lighter or darker, as a hatched one is than a solid one."""
    small, other_small = (
        softened(np.asarray(cv2.pyrDown(cv2.pyrDown(view)), np.uint8), 1.2) for view in (ink, other)
    )
    for _, place in peaks(np.asarray(cv2.absdiff(small, other_small), dtype=np.uint8), _SHADING):
        yield Spot(place.width * place.height, Rect(*(4 * side for side in place)))


def _contrast(ink: Pixels, other: Pixels, specks: list[Spot]) -> Pixels:
    """How unlike they are at the scale of a stroke, with no tolerance. This is what sees a 6 become an 8."""
    contrast = np.asarray(cv2.absdiff(softened(ink, 1.1), softened(other, 1.1)), dtype=np.uint8)
    for speck in specks:
        contrast[speck.place.grown(2).slices] = 0
    return softened(contrast, 1)


def _stands_out(spot: Spot, gaps: list[Spot], clogged: Pixels, heavy: Pixels) -> bool:
    if spot.strength < _CERTAIN or any(gap.place.grown(6).holds(spot.place) for gap in gaps):
        return False
    around = spot.place.grown(6).slices
    return bool(_contrast(clogged[around], heavy[around], []).max() >= _CERTAIN)


def _telling(specks: list[Spot]) -> list[Spot]:
    """On a clean page, even the least of them may mean something."""
    return specks if len(specks) <= _FEW_SPECKS else [dot for dot in specks if dot.strength >= _LEAST_DOT]


def _has_company(speck: Spot, ink: Pixels, other: Pixels) -> bool:
    """A speck beside writing may be a decimal point, a minus or a prime."""
    around = speck.place.grown(_LARGEST_SPECK).slices
    return bool(np.minimum(ink[around], other[around]).max() >= _FIRM)
