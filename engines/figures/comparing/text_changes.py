"""OCR of the places where two pictures differ, to tell a changed character from a blemish.

A "window" is the stretch of a text line around such a place. The same window is read in both pictures.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from engines.figures.comparing.findings import Findings, Spot
from engines.figures.comparing.pair import Pair
from engines.figures.comparing.shapes import is_beside_character
from engines.figures.comparing.vocabulary import (
    MIN_FAIR_CONFIDENCE,
    agree,
    differ_in_signs,
    differ_only_at_end,
    normalise,
)
from engines.figures.pixels import Pixels, Rect, blur_to_bytes, dilated, find_components, threshold
from engines.ocr import OcrEngine, Reading

# Limits on the OCR spent on one pair. A weak suspect is one whose strength is below 1.
_MAX_WINDOWS = 40
_MAX_WEAK_WINDOWS = 6
_MAX_WEAK_SEARCHES = 2
_MAX_SMALL_CHANGES_READ = 12

_SEARCH_RADIUS_PX = 70
_SPECK_MARGIN_PX = 4
_CHARACTER_REACH = 0.25
"""How far the rest of a character may reach beyond a spot on it, in line heights."""
_MIN_SIGN_DEPTH = 0.05
_MAX_SIGN_DEPTH = 0.7
"""How far below the top of a line's box the middle of a prime or a minus sign can be, in line heights."""
_MIN_GRAFT_CONTRAST = 70
_MIN_SURE_CONFIDENCE = 0.9
_MIN_LEGIBLE_CONFIDENCE = 0.6
_CONTEXT_LINE_HEIGHTS = 1.5
"""How far a window reaches along its line on each side of a spot, in line heights."""
_MIN_LINE_ASPECT_RATIO = 1.5
_MIN_SEARCH_SIDE_PX = 8


class TextChange(NamedTuple):
    """A region that differs, with the text that each picture has there if it is legible."""

    region: Rect
    text: str | None
    other_text: str | None


class PairReader:
    """An OCR reader for the two views of a pair. It caches the text lines that it finds and what it reads."""

    def __init__(self, pair: Pair, engine: OcrEngine) -> None:
        self._pair, self._engine = pair, engine
        self._views = ~pair.one.view, ~pair.other.view
        self._known_lines = [
            side.to_view(line.box) for side in pair.sides for line in side.artwork.specimen.lines or ()
        ]
        self._lines = list(self._known_lines)
        self._searched: list[Rect] = []
        self._is_unread = all(side.artwork.specimen.lines is None for side in pair.sides)
        self._turns = 0
        self._read = cache(self._read_uncached)

    def confirm_changes(self, findings: Findings) -> list[Spot]:
        """Return the definite changes, and the small ones except where OCR reads the same text in both views.

        If there is a definite change, or there are many small ones, all are returned without any OCR.
        """
        if findings.changes or len(findings.small_changes) > _MAX_SMALL_CHANGES_READ:
            return findings.changes + findings.small_changes
        return [
            *(spot for spot in findings.small_changes if not self._reads_the_same(spot.region)),
            *(spot for spot in findings.blemishes if self._is_in_unlike_text(spot.region)),
            *(spot for spot in findings.dashes if self._stands_as_sign(spot.region)),
        ]

    def find_text_change(self, findings: Findings) -> TextChange | None:
        """Check the faint differences and the specks by OCR, and return the first at which the text differs.

        Return None if it differs at none. If there are too many strong suspects to read, the first unread one
        is returned as a change, without text.
        """
        cleared: list[Rect] = []
        windows = 0
        for strength, region in sorted(findings.suspects, reverse=True):
            if any(window.holds(region) for window in cleared):
                continue
            if strength < 1 and (windows >= _MAX_WEAK_WINDOWS or len(cleared) >= _MAX_WINDOWS):
                break
            if len(cleared) >= _MAX_WINDOWS:
                return TextChange(region, None, None)
            window = self._find_window(region, may_search=strength >= 1 or len(cleared) < _MAX_WEAK_SEARCHES)
            windows += window is not None
            if not window or not self._differs(window, is_strong=strength >= 1):
                cleared.append((window or region).grown(4))
                continue
            character = region.grown(_CHARACTER_REACH * min(window.width, window.height))
            if self._is_on_character(region, window) and self._graft_changes_reading(character, window):
                return TextChange(window, *map(_legible_text, self._read(window)))
            cleared.append(character)
        return self._find_sign_change(findings.specks)

    def read_change(self, region: Rect) -> TextChange:
        """Return what each picture has written at a change, to quote to a reviewer."""
        line = self._find_line(region)
        if line is None or not line.grown(min(line.width, line.height)).holds(region):
            return TextChange(region, None, None)
        window = line.union(region)
        return TextChange(window, *map(_legible_text, self._read(window)))

    def _find_sign_change(self, specks: list[Spot]) -> TextChange | None:
        """Return the first speck that adds or removes a decimal point, a prime or a minus sign."""
        for _, region in sorted(specks, reverse=True)[:_MAX_SMALL_CHANGES_READ]:
            window = self._find_window(region, may_search=self._is_unread)
            if window and differ_in_signs(*self._read(window)) and self._speck_explains_signs(region, window):
                return TextChange(window, *map(_legible_text, self._read(window)))
        return None

    def _graft_changes_reading(self, region: Rect, window: Rect) -> bool:
        """Return whether either view reads otherwise once it has the other's ink in a region.

        A changed character carries its reading with it. If neither reading changes, OCR was swayed by
        something else, such as the weight of the print.
        """
        window = window.clipped_to(self._views[0])
        patch, other = (view[window.slices] for view in self._views)
        differing = np.zeros_like(patch)
        inside = region.shifted(-window.x0, -window.y0).slices
        differing[inside] = blur_to_bytes(np.maximum(patch, other) - np.minimum(patch, other), 1)[inside]
        mask = dilated(differing, 1) > min(_MIN_GRAFT_CONTRAST, differing.max() / 2)
        turns, _ = self._read_best_turn(patch)
        return any(
            not agree(*(self._engine.read_line(np.rot90(each, turns)) for each in (own, grafted)))
            for own, grafted in ((patch, np.where(mask, other, patch)), (other, np.where(mask, patch, other)))
        )

    def _speck_explains_signs(self, speck: Rect, window: Rect) -> bool:
        """Return whether OCR reads the same punctuation in both pictures once this speck of ink is hidden.

        That punctuation is decimal points, primes and minus signs. If it still differs, OCR misread something
        else, such as a lead line.
        """
        return not differ_in_signs(*self._read_uncached(window, hiding=speck.grown(_SPECK_MARGIN_PX)))

    def _reads_the_same(self, region: Rect) -> bool:
        """Return whether the region lies inside text that OCR confidently reads the same in both views."""
        if (window := self._find_window(region, may_search=True)) is None:
            return False
        reading, other = self._read(window)
        is_sure = (
            min(*reading.certainties, *other.certainties, reading.confidence, other.confidence)
            >= _MIN_SURE_CONFIDENCE
        )
        is_inside = any(line.grown(2).holds(region) for line in self._lines)
        return (
            is_sure
            and is_inside
            and len(normalise(reading.text)) > 1
            and normalise(reading.text) == normalise(other.text)
        )

    def _is_in_unlike_text(self, region: Rect) -> bool:
        """Return whether the region lies inside text that OCR does not read fairly well and alike in both."""
        window = self._find_window(region, may_search=self._is_unread)
        if window is None or not any(line.grown(2).holds(region) for line in self._lines):
            return False
        readings = self._read(window)
        return not agree(*readings) or min(each.confidence for each in readings) < MIN_FAIR_CONFIDENCE

    def _stands_as_sign(self, dash: Rect) -> bool:
        """Return whether a dash is placed in text as a sign is: not at its foot, nor upright before it.

        OCR often passes over a prime, so this does not ask whether it was read.
        """
        reach = dash.grown(dash.longer_side / 2)
        is_beside = is_beside_character(dash, self._pair.one.view, self._pair.other.view)
        # A character that touches a lead line is known only by its line of text.
        line = self._find_line(reach) if is_beside else _nearest_line(self._known_lines, reach)
        if line is None or not (line := line.clipped_to(self._views[0])).area:
            return is_beside
        turns, reading = self._read_best_turn(np.maximum(*(view[line.slices] for view in self._views)))
        if reading.confidence < MIN_FAIR_CONFIDENCE or len(reading.text) < 2:
            return True
        x, y = (np.add(dash[:2], dash[2:]) / 2 - line[:2]) / (line.width, line.height)
        along, depth = ((x, y), (y, 1 - x), (1 - x, 1 - y), (1 - y, x))[turns]
        is_flat = (dash.width > dash.height) == (turns % 2 == 0)
        return bool(_MIN_SIGN_DEPTH <= depth <= _MAX_SIGN_DEPTH and (is_flat or along > 0))

    def _differs(self, window: Rect, is_strong: bool) -> bool:
        """Return whether the text in a window differs between the views.

        OCR is unreliable on poor print, so a mismatch is read again, blurred and with a wider margin.
        `is_strong` says that the pixels differ clearly. The mismatch then counts if either view was read
        fairly well, unless the second readings confidently agree. Otherwise it counts only if both views were
        read fairly well and the second readings confirm it.
        """
        first = self._read(window)
        if agree(*first):
            return False
        if differ_only_at_end(*first, punctuation_only=is_strong):
            return False
        if not is_strong and min(reading.confidence for reading in first) < MIN_FAIR_CONFIDENCE:
            return False
        second = self._read(window.grown(min(window.width, window.height) / 8), blur=1)
        if is_strong:
            is_cleared = (
                agree(*second) and min(reading.confidence for reading in second) >= _MIN_SURE_CONFIDENCE
            )
            return not is_cleared and max(reading.confidence for reading in first) >= MIN_FAIR_CONFIDENCE
        return not agree(*second) and any(map(agree, first, second))

    def _is_on_character(self, region: Rect, window: Rect) -> bool:
        """Return whether a region is on a character, and not on line work that OCR may read as anything.

        A character lies wholly in its window, unless it touches a line. Then it shows as one character that
        is read in place of another.
        """
        readings = self._read(window)
        text, other_text = (normalise(reading.text) for reading in readings)
        is_fair = min(reading.confidence for reading in readings) >= MIN_FAIR_CONFIDENCE
        if (is_fair and len(text) == len(other_text)) or any(map(str.isdigit, set(text) ^ set(other_text))):
            return True
        around = window.grown(_SPECK_MARGIN_PX).clipped_to(self._views[0])
        ink = ~np.minimum(*(view[around.slices] for view in self._views))
        marks = (mark.shifted(around.x0, around.y0) for mark, _ in find_components(threshold(ink, 64)))
        return any(around.grown(-1).holds(mark) and mark.meets(region) for mark in marks)

    def _find_window(self, region: Rect, may_search: bool) -> Rect | None:
        """Return the stretch of a text line around a region, cut between characters.

        Return None if the region is on no line. Text detection is run to find one only if `may_search`.
        """
        if (line := self._find_line(region) if may_search else _nearest_line(self._lines, region)) is None:
            return None
        x0, y0, x1, y1 = line = line.union(region.grown(2)).clipped_to(self._views[0])
        darkest = np.minimum(*(view[line.slices] for view in self._views))
        if line.width >= line.height:
            start, end = _widen_to_gaps(darkest, region.x0 - x0, region.x1 - x0)
            return Rect(x0 + start, y0, x0 + end, y1)
        start, end = _widen_to_gaps(darkest.T, region.y0 - y0, region.y1 - y0)
        return Rect(x0, y0 + start, x1, y0 + end)

    def _find_line(self, region: Rect) -> Rect | None:
        """Return the text line at a region, running text detection nearby if no known line is there."""
        if (line := _nearest_line(self._lines, region)) or any(area.holds(region) for area in self._searched):
            return line
        area = region.grown(_SEARCH_RADIUS_PX).clipped_to(self._views[0])
        if min(area.width, area.height) < _MIN_SEARCH_SIDE_PX or area.longer_side > 6 * _SEARCH_RADIUS_PX:
            return None
        self._searched.append(area.grown(-_SEARCH_RADIUS_PX / 2))
        boxes = self._engine.find_text(np.minimum(*(view[area.slices] for view in self._views)))
        found = _nearest_line([Rect(*box).shifted(area.x0, area.y0) for box in boxes.tolist()], region)
        self._lines += [found] if found else []
        return found

    def _read_uncached(
        self, window: Rect, blur: float = 0, hiding: Rect | None = None
    ) -> tuple[Reading, Reading]:
        """Read a window in both views, bypassing the cache.

        Inside the rectangle `hiding`, any ink that only one view has is erased first.
        """
        patch, other = (view[window.clipped_to(view).slices] for view in self._views)
        if not patch.size:
            return Reading("", 0), Reading("", 0)
        if hiding:
            corner = window.clipped_to(self._views[0])
            region = hiding.shifted(-corner.x0, -corner.y0).clipped_to(patch).slices
            patch, other = patch.copy(), other.copy()
            patch[region] = other[region] = np.maximum(patch[region], other[region])
        if blur:
            patch, other = blur_to_bytes(patch, blur), blur_to_bytes(other, blur)
        turns, reading = self._read_best_turn(patch)
        return reading, self._engine.read_line(np.rot90(other, turns))

    def _read_best_turn(self, patch: Pixels) -> tuple[int, Reading]:
        """Return the quarter turns at which a patch of text reads best, and the reading at that rotation.

        The orientation that last succeeded is tried first, and a confident reading ends the search.
        """
        height, width = patch.shape
        is_wide, is_tall = width > _MIN_LINE_ASPECT_RATIO * height, height > _MIN_LINE_ASPECT_RATIO * width
        rotations = (0, 2) if is_wide else (3, 1, 0) if is_tall else (0, 3, 1, 2)
        tried = []
        for turns in sorted(rotations, key=lambda turns: turns != self._turns):
            reading = self._engine.read_line(np.rot90(patch, turns))
            if reading.confidence >= _MIN_SURE_CONFIDENCE and len(reading.text) > 1:
                self._turns = turns
                return turns, reading
            tried.append((turns, reading))
        return max(tried, key=lambda each: each[1].confidence * min(len(each[1].text), 3) ** 0.3)


def _nearest_line(lines: list[Rect], region: Rect) -> Rect | None:
    """Return the text line that best fits a region, or None if no line is at or beside it.

    The best is the one whose box would have to grow least to contain the region.
    """
    near = [line for line in lines if line.grown(min(line.width, line.height) / 5).meets(region)]
    return min(near, key=lambda line: (line.union(region).area - line.area, line.area), default=None)


def _widen_to_gaps(line: Pixels, start: float, end: float) -> tuple[int, int]:
    """Widen a range of columns in a horizontal text line to include the neighbouring characters.

    Each end is placed in a gap between characters, or at the end of the line.
    """
    height, width = line.shape
    roughness, context = np.ptp(line, axis=0) + line.std(axis=0), round(_CONTEXT_LINE_HEIGHTS * height)
    left, right = round(start) - context, round(end) + context
    return (
        0 if left < height else left - int(roughness[left - height : left][::-1].argmin()) - 1,
        width if right + height > width else right + int(roughness[right : right + height].argmin()) + 1,
    )


def _legible_text(reading: Reading) -> str | None:
    """Return the text of a reading, or None if it is doubtful or has no letter or digit."""
    return (
        reading.text
        if reading.confidence >= _MIN_LEGIBLE_CONFIDENCE and any(map(str.isalnum, reading.text))
        else None
    )
