"""Reads the same window of both pictures, to tell a changed character from a blemish."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from engines.figures.comparing.findings import Findings, Spot
from engines.figures.comparing.pair import Pair
from engines.figures.planes import Pixels, Rect, softened
from engines.ocr import OcrEngine, Reading

_MOST_WINDOWS = 40
_MOST_WEAK_WINDOWS = 6
_MOST_WEAK_SEARCHES = 2
_MOST_BLOTS = 12
_SEARCH_REACH = 70
_LARGEST_SIGN = 4
_SURE = 0.9
_FAIRLY_SURE = 0.8
_LEGIBLE = 0.6
# The window's reach along its line, either side of the spot, in heights of the line.
_CONTEXT = 1.5
_TWINS = str.maketrans("OoIl|/’′‘`−–—,ー", "001111''''---.一")
# A point or a dash that does not come before a digit tells nothing that dust would not.
_IDLE = re.compile(r"[^\w'+<>=.-]|_|[.-](?!\d)|^'")
_ACCENT = re.compile("[\u0300-\u0333]")  # Not the overlays that follow them, which make = into ≠.
_SIGN = re.compile(r"(?<=\d)\.(?=\d)|(?<=\w)'|-(?=\d)")


class Wording(NamedTuple):
    place: Rect
    text: str | None
    other_text: str | None


class Reader:
    def __init__(self, pair: Pair, engine: OcrEngine) -> None:
        self._pair, self._engine = pair, engine
        self._views = ~pair.one.view, ~pair.other.view
        self._lines = [
            side.place(line.box) for side in pair.sides for line in side.artwork.specimen.lines or ()
        ]
        self._searched: list[Rect] = []
        self._is_unread = all(side.artwork.specimen.lines is None for side in pair.sides)
        self._turns = 0
        self._read = cache(self._read_afresh)

    def changes(self, findings: Findings) -> list[Spot]:
        """Blots are only worth reading while they are all that differs."""
        if findings.changes or len(findings.blots) > _MOST_BLOTS:
            return findings.changes + findings.blots
        return [blot for blot in findings.blots if not self._reads_the_same(blot.place)]

    def first_rewording(self, findings: Findings) -> Wording | None:
        """A doubt that is borne out by reading, or that there is no time left to read."""
        cleared: list[Rect] = []
        for strength, place in sorted(findings.doubts, reverse=True):
            if any(window.holds(place) for window in cleared):
                continue
            if strength < 1 and len(cleared) >= _MOST_WEAK_WINDOWS:
                break
            if len(cleared) >= _MOST_WINDOWS:
                return Wording(place, None, None)
            window = self._window(place, may_search=strength >= 1 or len(cleared) < _MOST_WEAK_SEARCHES)
            if window and self._differs(window, is_strong=strength >= 1):
                return Wording(window, *map(_legible, self._read(window)))
            cleared.append((window or place).grown(4))
        return self._first_repunctuation(findings.specks)

    def wording(self, place: Rect) -> Wording:
        """What is written at a change, for a reviewer."""
        line = self._line_at(place)
        if line is None or not line.grown(min(line.width, line.height)).holds(place):
            return Wording(place, None, None)
        window = line.joined(place)
        return Wording(window, *map(_legible, self._read(window)))

    def _first_repunctuation(self, specks: list[Spot]) -> Wording | None:
        for _, place in sorted(specks, reverse=True)[:_MOST_BLOTS]:
            window = self._window(place, may_search=self._is_unread)
            if window and _differ_in_signs(*self._read(window)) and self._is_the_cause(place, window):
                return Wording(window, *map(_legible, self._read(window)))
        return None

    def _is_the_cause(self, speck: Rect, window: Rect) -> bool:
        """If the signs differ without the speck too, OCR has only wavered over a lead line."""
        return not _differ_in_signs(*self._read_afresh(window, hiding=speck.grown(_LARGEST_SIGN)))

    def _reads_the_same(self, place: Rect) -> bool:
        if (window := self._window(place, may_search=True)) is None:
            return False
        reading, other = self._read(window)
        is_sure = min(*reading.certainties, *other.certainties, reading.confidence, other.confidence) >= _SURE
        is_inside = any(line.grown(2).holds(place) for line in self._lines)
        return (
            is_sure
            and is_inside
            and len(_gist(reading.text)) > 1
            and _gist(reading.text) == _gist(other.text)
        )

    def _differs(self, window: Rect, is_strong: bool) -> bool:
        """OCR wavers on poor print, and finds letters in line work.

        So a strong doubt stands unless a second reading surely clears it, and a weak one falls unless both
        readings surely bear it out.
        """
        first = self._read(window)
        if _agree(*first):
            return False
        if _is_frayed(*first, only_by_sign=is_strong):
            return False
        if not is_strong and min(reading.confidence for reading in first) < _FAIRLY_SURE:
            return False
        second = self._read(window.grown(min(window.width, window.height) / 8), blur=1)
        if is_strong:
            is_cleared = _agree(*second) and min(reading.confidence for reading in second) >= _SURE
            return not is_cleared and max(reading.confidence for reading in first) >= _FAIRLY_SURE
        return not _agree(*second) and any(map(_agree, first, second))

    def _window(self, place: Rect, may_search: bool) -> Rect | None:
        """The stretch of a line of writing that holds the place, cut between characters."""
        if (line := self._line_at(place) if may_search else _nearest(self._lines, place)) is None:
            return None
        x0, y0, x1, y1 = line = line.joined(place.grown(2)).within(self._views[0])
        darkest = np.minimum(*(view[line.slices] for view in self._views))
        if line.width >= line.height:
            start, end = _stretch(darkest, place.x0 - x0, place.x1 - x0)
            return Rect(x0 + start, y0, x0 + end, y1)
        start, end = _stretch(darkest.T, place.y0 - y0, place.y1 - y0)
        return Rect(x0, y0 + start, x1, y0 + end)

    def _line_at(self, place: Rect) -> Rect | None:
        if (line := _nearest(self._lines, place)) or any(area.holds(place) for area in self._searched):
            return line
        area = place.grown(_SEARCH_REACH).within(self._views[0])
        if min(area.width, area.height) < 8 or area.extent > 6 * _SEARCH_REACH:
            return None
        self._searched.append(area.grown(-_SEARCH_REACH / 2))
        boxes = self._engine.find_text(np.minimum(*(view[area.slices] for view in self._views)))
        found = _nearest([Rect(*box).shifted(area.x0, area.y0) for box in boxes.tolist()], place)
        self._lines += [found] if found else []
        return found

    def _read_afresh(
        self, window: Rect, blur: float = 0, hiding: Rect | None = None
    ) -> tuple[Reading, Reading]:
        patch, other = (view[window.within(view).slices] for view in self._views)
        if not patch.size:
            return Reading("", 0), Reading("", 0)
        if hiding:
            corner = window.within(self._views[0])
            place = hiding.shifted(-corner.x0, -corner.y0).within(patch).slices
            patch, other = patch.copy(), other.copy()
            patch[place] = other[place] = np.maximum(patch[place], other[place])
        if blur:
            patch, other = softened(patch, blur), softened(other, blur)
        turns, reading = self._upright(patch)
        return reading, self._engine.read_line(np.rot90(other, turns))

    def _upright(self, patch: Pixels) -> tuple[int, Reading]:
        """Tries first the turn that served last."""
        height, width = patch.shape
        ways = (0, 2) if width > 1.5 * height else (3, 1, 0) if height > 1.5 * width else (0, 3, 1, 2)
        tried = []
        for turns in sorted(ways, key=lambda turns: turns != self._turns):
            reading = self._engine.read_line(np.rot90(patch, turns))
            if reading.confidence >= _SURE and len(reading.text) > 1:
                self._turns = turns
                return turns, reading
            tried.append((turns, reading))
        return max(tried, key=lambda each: each[1].confidence * min(len(each[1].text), 3) ** 0.3)


def _nearest(lines: list[Rect], place: Rect) -> Rect | None:
    """The line that has to grow least to hold the place, of those that it lies in or just beside."""
    near = [line for line in lines if line.grown(min(line.width, line.height) / 5).meets(place)]
    return min(near, key=lambda line: (line.joined(place).area - line.area, line.area), default=None)


def _stretch(line: Pixels, start: float, end: float) -> tuple[int, int]:
    """Columns of a level line that reach well past both ends, and stop where there is least ink."""
    height, width = line.shape
    roughness, reach = np.ptp(line, axis=0) + line.std(axis=0), round(_CONTEXT * height)
    left, right = round(start) - reach, round(end) + reach
    return (
        0 if left < height else left - int(roughness[left - height : left][::-1].argmin()) - 1,
        width if right + height > width else right + int(roughness[right : right + height].argmin()) + 1,
    )


def _agree(reading: Reading, other: Reading) -> bool:
    return _gist(reading.text) == _gist(other.text)


def _is_frayed(reading: Reading, other: Reading, only_by_sign: bool) -> bool:
    """One has a character more at an end. A real one would show as ink that the other lacks."""
    short, long = sorted((_gist(reading.text), _gist(other.text)), key=len)
    ends = (long[0], long[1:]), (long[-1], long[:-1])
    return len(short) > 1 and any(
        rest == short and not (only_by_sign and end.isalnum()) for end, rest in ends
    )


def _differ_in_signs(reading: Reading, other: Reading) -> bool:
    return _signs(reading) != _signs(other)


def _gist(text: str) -> str:
    """Without the distinctions that OCR makes by chance."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _IDLE.sub("", plain.replace(" ", "").translate(_TWINS)).casefold()


def _signs(reading: Reading) -> list[str]:
    return _SIGN.findall(_gist(reading.text)) if reading.confidence >= _FAIRLY_SURE else []


def _legible(reading: Reading) -> str | None:
    return reading.text if reading.confidence >= _LEGIBLE and any(map(str.isalnum, reading.text)) else None
