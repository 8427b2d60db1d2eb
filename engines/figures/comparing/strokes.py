"""Comparison of line art: finding ink that only one picture has, however heavily each was printed.

Lengths are in pixels of the pair's view, where a stroke is about three wide. Darkness and contrast run from 0
to 255. A mass is an amount of ink, in pixels of full darkness.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.comparing.findings import Findings, Spot, find_peaks, group_spots, noise_level
from engines.figures.comparing.pair import Pair, stroke_width
from engines.figures.comparing.shapes import Shape, classify_difference
from engines.figures.comparing.stroke_weight import MatchedViews, match_stroke_weight
from engines.figures.pixels import Pixels, Rect, blur_to_bytes, dilated, find_components, threshold

_MIN_FAINT_DARKNESS = 30
_MIN_FIRM_DARKNESS = 100
_MIN_MARK_MASS = 15
_MIN_HOLE_MASS = 40
_MAX_SPECK_SIDE_PX = 14
_MIN_DOT_MASS = 6
_MIN_DOTS_IN_LINE = 3
_MAX_SPECKS_ON_CLEAN_PAGE = 8
_MIN_SHADING_CONTRAST = 80
_MIN_NOTICEABLE_CONTRAST = 35
_MIN_SUSPECT_CONTRAST = 90
"""The contrast from which a difference must be checked by OCR. A changed digit seldom has less."""
_MIN_CERTAIN_CONTRAST = 140
"""The minimum contrast of a real change, unless a broken stroke or bleeding ink explains the difference."""
_MIN_FADED_LINE_SHARE = 0.9
_MIN_HALFTONE_INK_RATIO = 0.4
_MAX_DOT_SPACING_PX = 16
_MAX_DASH_SPACING_PX = 40
_MAX_MARK_SPACING_PX = 8
_MIN_RESHAPED_CONTRAST = 85
_MAX_CHANGES_TO_EXAMINE = 24
"""The most changes that two copies of one drawing could seem to have. With more, no shape is examined."""


class UnmatchedInk(NamedTuple):
    """The ink that one view has and the other lacks, sorted by kind."""

    marks: list[Spot]
    """Strokes, or parts of strokes, that the other view lacks."""
    specks: list[Spot]
    """Small dots that touch no other ink."""
    gaps: list[Spot]
    """Short stretches of a stroke that is unbroken in this view and broken in the other."""


def compare_strokes(pair: Pair) -> Findings:
    """Return the differences between two aligned line drawings."""
    light, heavy, bled = match_stroke_weight(pair.one.view, pair.other.view)
    max_speck_side = min(3.5 * stroke_width(heavy), max(pair.longer_side / 70, 10), _MAX_SPECK_SIDE_PX)
    light, heavy, bled = (blur_to_bytes(view, 1) for view in (light, heavy, bled))
    lost, gained = _subtract_ink(light, heavy), _subtract_ink(heavy, bled)
    sides = (
        _classify_unmatched(lost, light, heavy, max_speck_side),
        _classify_unmatched(gained, heavy, bled, max_speck_side),
    )
    marks = [group for side in sides for group in _heavy_groups(side.marks, heavy, _MIN_MARK_MASS)]
    specks = [spot for side in sides for spot in side.specks]
    gaps = np.zeros_like(heavy)
    for gap in (spot for side in sides for spot in side.gaps):
        gaps[gap.region.grown(6).slices] = 1

    content = threshold(np.maximum(light, heavy), 2 * _MIN_FAINT_DARKNESS)
    contrast = _local_contrast(light, heavy, specks)
    noise = noise_level(contrast, content)
    spots = find_peaks(contrast, float(np.clip(1.5 * noise, _MIN_NOTICEABLE_CONTRAST, _MIN_SUSPECT_CONTRAST)))
    changes = [
        *(mark for mark in marks if mark.region.longer_side > max_speck_side),
        *(row for side in sides for row in _find_broken_lines(side, heavy)),
        *_find_holes(bled, heavy, max_speck_side),
        *_find_shading_changes(bled, heavy),
    ]
    small = [mark for mark in marks if mark.region.longer_side <= max_speck_side]
    small += [
        Spot(_MIN_MARK_MASS, spot.region) for spot in spots if _is_certain_change(spot, gaps, bled, heavy)
    ]
    specks = [dot for dot in _specks_worth_reading(specks) if _is_near_shared_ink(dot, light, heavy)]
    findings = Findings(
        changes=changes,
        small_changes=small,
        suspects=[Spot(spot.strength / _MIN_SUSPECT_CONTRAST, spot.region) for spot in spots],
        specks=specks,
        content=content,
        unshared=threshold(np.maximum(lost, gained), _MIN_FAINT_DARKNESS),
        noise=min(noise / _MIN_CERTAIN_CONTRAST, 1),
    )
    if len(changes) + len(small) > _MAX_CHANGES_TO_EXAMINE:
        return findings
    return _sort_by_shape(findings, pair, MatchedViews(light, heavy, bled))


def _sort_by_shape(findings: Findings, pair: Pair, views: MatchedViews) -> Findings:
    """Return the findings with faint differences that look drawn promoted, and blemishes set apart."""

    @cache
    def shape(region: Rect) -> Shape:
        return classify_difference(region, pair.one.view, pair.other.view)

    strong = [region for strength, region in findings.suspects if strength >= 1]
    drawn = [
        region
        for region in strong
        if shape(region) in (Shape.TICK, Shape.SWELLING)
        or (shape(region) is not Shape.TEXTURE and _is_reshaped(region, views))
    ]
    blemishes = [
        spot
        for spot in findings.small_changes
        if shape(spot.region) in (Shape.BLEMISH, Shape.FILLED_HOLE) and not any(map(spot.region.meets, drawn))
    ]
    small = [spot for spot in findings.small_changes if spot not in blemishes]
    small += [
        Spot(_MIN_MARK_MASS, region) for region in drawn if not any(region == each.region for each in small)
    ]
    lone = [*strong, *(region for mass, region in findings.specks if mass >= _MIN_DOT_MASS)]
    dashes = [Spot(_MIN_MARK_MASS, region) for region in lone if shape(region) is Shape.DASH]
    suspects = [
        spot for spot in findings.suspects if spot.strength < 1 or shape(spot.region) is not Shape.FILLED_HOLE
    ]
    return replace(findings, suspects=suspects, small_changes=small, blemishes=blemishes, dashes=dashes)


def _is_reshaped(region: Rect, views: MatchedViews) -> bool:
    """Return whether each view has ink near a region that the other lacks, as when a 9 has become a 0.

    Dirt and bleeding only add ink to a stroke, and wear only takes it away.
    """
    light, heavy, bled = (view[region.grown(_MAX_MARK_SPACING_PX).slices] for view in views)
    excesses = cv2.subtract(light, heavy), cv2.subtract(heavy, bled)
    return all(blur_to_bytes(np.asarray(each), 1.1).max() >= _MIN_RESHAPED_CONTRAST for each in excesses)


def _subtract_ink(ink: Pixels, other: Pixels) -> Pixels:
    """Return the ink that `other` lacks.

    A pixel is matched if `other` has ink at least half as dark within one pixel of it.
    """
    return np.asarray(cv2.addWeighted(ink, 1, dilated(other, 1), -2, 0), dtype=np.uint8)


def _classify_unmatched(unmatched: Pixels, ink: Pixels, other: Pixels, max_speck_side: float) -> UnmatchedInk:
    """Sort the components of unmatched ink into marks, specks and gaps, dropping halftone noise."""
    found = UnmatchedInk([], [], [])
    for region, _ in find_components(threshold(unmatched, _MIN_FAINT_DARKNESS)):
        piece = unmatched[region.slices]
        if (mass := cv2.sumElems(piece)[0] / 255) < 1:
            continue
        if _is_speck(region, ink, max_speck_side):
            found.specks.append(Spot(mass, region))
        elif region.longer_side <= max_speck_side and _is_gap(region, ink, other):
            found.gaps.append(Spot(mass, region))
        elif region.longer_side > 2 * max_speck_side and _is_faded_line(region, unmatched, other):
            continue
        elif piece.max() >= _MIN_FIRM_DARKNESS or not _is_halftone_noise(region, ink, other):
            found.marks.append(Spot(mass, region))
    return found


def _is_speck(region: Rect, ink: Pixels, max_side: float) -> bool:
    """Return whether the region is on an isolated dot: a connected component no larger than `max_side`."""
    if region.longer_side > max_side + 2:
        return False
    around = region.grown(max_side + 2).clipped_to(ink)
    window, inner = ink[around.slices], region.shifted(-around.x0, -around.y0)
    _, _, _, (x, y) = cv2.minMaxLoc(window[inner.slices])
    x, y = x + int(inner.x0), y + int(inner.y0)
    width, height = cv2.floodFill(threshold(window, window[y, x] / 2), None, (x, y), [1], flags=8)[3][2:]
    return max(width, height) <= max_side


def _is_gap(region: Rect, ink: Pixels, other: Pixels) -> bool:
    """Return whether the region is a short break in a stroke of `other`.

    The stroke must continue on both sides of the region in `other`, and no stroke may cross it there in
    `ink`.
    """
    angles = np.arange(24) * np.pi / 12
    distance = region.longer_side / 2 + 4
    xs = np.clip((region.x0 + region.x1) / 2 + distance * np.cos(angles), 0, ink.shape[1] - 1).astype(int)
    ys = np.clip((region.y0 + region.y1) / 2 + distance * np.sin(angles), 0, ink.shape[0] - 1).astype(int)
    continues, is_clear = other[ys, xs] >= _MIN_FIRM_DARKNESS, ink[ys, xs] < _MIN_FIRM_DARKNESS
    return bool((continues & np.roll(continues, 12) & np.roll(is_clear, 6) & np.roll(is_clear, 18)).any())


def _is_faded_line(region: Rect, unmatched: Pixels, other: Pixels) -> bool:
    """Return whether the other view has the same thin line all along, but too pale to count as a match."""
    around = region.grown(6).slices
    line = threshold(unmatched[around], _MIN_FAINT_DARKNESS)
    beside = other[around][dilated(line, 4) > dilated(line, 2)]
    level = _MIN_FAINT_DARKNESS + 2 * (np.median(beside) if beside.size else 255)
    return bool(np.mean(dilated(other[around], 1)[line > 0] >= level) >= _MIN_FADED_LINE_SHARE)


def _is_halftone_noise(region: Rect, ink: Pixels, other: Pixels) -> bool:
    """Return whether the other view has a comparable amount of ink around the region.

    The dots of a halftone fall differently in every copy, but at the same density.
    """
    around = region.grown(3).slices
    return cv2.sumElems(other[around])[0] > _MIN_HALFTONE_INK_RATIO * cv2.sumElems(ink[around])[0]


def _heavy_groups(marks: list[Spot], ink: Pixels, min_mass: float) -> Iterator[Spot]:
    """Yield the groups of nearby marks that have at least `min_mass` of ink.

    Marks are grouped so that, for example, the two barbs of an arrowhead count together.
    """
    return (
        group
        for group, _ in group_spots(marks, ink.shape, _MAX_MARK_SPACING_PX)
        if group.strength >= min_mass
    )


def _find_broken_lines(unmatched: UnmatchedInk, ink: Pixels) -> Iterator[Spot]:
    """Yield the dotted and dashed lines that only one view has.

    A dotted line shows as a row of unmatched specks. A line that is solid in one view and dashed in the other
    shows as a row of gaps.
    """
    for spots, distance in ((unmatched.specks, _MAX_DOT_SPACING_PX), (unmatched.gaps, _MAX_DASH_SPACING_PX)):
        large = (spot for spot in spots if spot.strength >= _MIN_DOT_MASS)
        yield from (
            group for group, count in group_spots(large, ink.shape, distance) if count >= _MIN_DOTS_IN_LINE
        )


def _find_holes(ink: Pixels, other: Pixels, max_speck_side: float) -> Iterator[Spot]:
    """Yield the white-on-black marks that only one view has."""
    for paper, other_paper in ((~ink, ~other), (~other, ~ink)):
        unmatched = _classify_unmatched(_subtract_ink(paper, other_paper), paper, other_paper, max_speck_side)
        yield from _heavy_groups(unmatched.marks, ink, _MIN_HOLE_MASS)


def _find_shading_changes(ink: Pixels, other: Pixels) -> Iterator[Spot]:
    """Yield the areas that are lighter in one view, such as hatching where the other has a solid fill."""
    small, other_small = (
        blur_to_bytes(np.asarray(cv2.pyrDown(cv2.pyrDown(view)), np.uint8), 1.2) for view in (ink, other)
    )
    for _, region in find_peaks(
        np.asarray(cv2.absdiff(small, other_small), dtype=np.uint8), _MIN_SHADING_CONTRAST
    ):
        yield Spot(region.width * region.height, Rect(*(4 * side for side in region)))


def _local_contrast(ink: Pixels, other: Pixels, specks: list[Spot]) -> Pixels:
    """Return how much the views differ at each pixel, blurred to the scale of a stroke and ignoring specks.

    Unlike `_subtract_ink`, this does not let nearby ink count as a match, so it detects a 6 that has become
    an 8.
    """
    contrast = np.asarray(cv2.absdiff(blur_to_bytes(ink, 1.1), blur_to_bytes(other, 1.1)), dtype=np.uint8)
    for speck in specks:
        contrast[speck.region.grown(2).slices] = 0
    return blur_to_bytes(contrast, 1)


def _is_certain_change(spot: Spot, gaps: Pixels, bled: Pixels, heavy: Pixels) -> bool:
    """Return whether a spot has high contrast that neither a broken stroke nor bleeding ink explains.

    `gaps` is a mask of the breaks in strokes and their surroundings.
    """
    if spot.strength < _MIN_CERTAIN_CONTRAST or gaps[spot.region.slices].all():
        return False
    around = spot.region.grown(6).slices
    return bool(_local_contrast(bled[around], heavy[around], []).max() >= _MIN_CERTAIN_CONTRAST)


def _specks_worth_reading(specks: list[Spot]) -> list[Spot]:
    """Return the specks to check by OCR: all of them if there are few, and otherwise only the larger ones."""
    return (
        specks
        if len(specks) <= _MAX_SPECKS_ON_CLEAN_PAGE
        else [dot for dot in specks if dot.strength >= _MIN_DOT_MASS]
    )


def _is_near_shared_ink(speck: Spot, ink: Pixels, other: Pixels) -> bool:
    """Return whether a speck is near ink that both views have.

    Only there can it be a number's decimal point, minus sign or prime.
    """
    around = speck.region.grown(_MAX_SPECK_SIDE_PX).slices
    return bool(np.minimum(ink[around], other[around]).max() >= _MIN_FIRM_DARKNESS)
